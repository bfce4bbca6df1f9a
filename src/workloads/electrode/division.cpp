#include "workloads/electrode/division.hpp"

#include "workloads/electrode/direct_sums.hpp"

namespace wavelane::electrode {
namespace {

/// The atoms within the cut-off of one, on average over a few.
double count_neighbours(const Cell& cell, double cutoff) {
    constexpr int probes = 24;
    double pairs = 0;
    for (int probe = 0; probe < probes; ++probe) {
        const Site& target = cell.atoms[kernels::scramble(probe + 1) % cell.atoms.size()];
        for (const Site& source : cell.atoms) {
            pairs += cell.periods.square_distance(target, source) < cutoff * cutoff ? 1 : 0;
        }
    }
    return pairs / probes;
}

/// The operations of each kernel for one atom, in the order of Division::kernel_ranks.
std::array<double, 3> count_operations(const Cell& cell, const Ewald& ewald) {
    constexpr double distance = 14;
    constexpr double screened_pair = 130;
    constexpr double smoothed_pair = 80;
    constexpr double mode = 44;
    return {distance * cell.size() + screened_pair * count_neighbours(cell, ewald.cutoff),
            cell.periods.slab() ? smoothed_pair * cell.size() : 0,
            mode * static_cast<double>(ewald.modes.size())};
}

}  // namespace

Division divide_evenly(const comm::Communicator& comm, const Cell& cell, const Ewald& ewald) {
    const Share atoms = Share::of_atoms(cell.size(), comm);
    return {atoms, cell.periods.slab() ? atoms : Share{},
            Share::of(static_cast<Index>(ewald.modes.size()), comm.rank(), comm.size())};
}

Division divide_by_kernel(const comm::Communicator& comm, const Cell& cell, const Ewald& ewald) {
    const std::array<double, 3> work = count_operations(cell, ewald);
    std::array ranks{1, cell.periods.slab() ? 1 : 0, 1};
    // Giving each further rank to the kernel that would finish last makes that time least.
    while (std::reduce(ranks.begin(), ranks.end()) < comm.size()) {
        std::array<double, 3> times{};
        std::ranges::transform(work, ranks, times.begin(),
                               [](double all, int given) { return all / std::max(given, 1); });
        ++ranks[std::ranges::max_element(times) - times.begin()];
    }
    const auto share = [&](int kernel, Index items, int block) {
        const int place = comm.rank() - std::reduce(ranks.begin(), ranks.begin() + kernel);
        return place >= 0 && place < ranks[kernel] ? Share::of(items, place, ranks[kernel], block)
                                                   : Share{};
    };
    return {share(0, cell.size(), cluster), share(1, cell.size(), cluster),
            share(2, static_cast<Index>(ewald.modes.size()), 1), ranks};
}

}  // namespace wavelane::electrode
