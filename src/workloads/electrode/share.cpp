#include "workloads/electrode/share.hpp"

namespace wavelane::electrode {
namespace {

comm::Exchange plan_gathering(const Context& context, Index atoms) {
    const comm::Communicator& comm = context.comm;
    const comm::Ownership owners = comm::Ownership::even(atoms, comm.size(), cluster);
    std::vector<comm::Run> sends;
    std::vector<comm::Run> receives;
    for (int rank = 0; rank < comm.size(); ++rank) {
        sends.push_back({rank, 0, owners.count(comm.rank())});
        receives.push_back({rank, owners.first(rank), owners.count(rank)});
    }
    return {context.device, comm, std::move(sends), std::move(receives)};
}

}  // namespace

OwnRows::OwnRows(const Context& context, Index atoms)
    : context_(context),
      atoms_(atoms),
      share_(Share::of_atoms(atoms, context.comm)),
      exchange_(plan_gathering(context, atoms)),
      gathered_(context.device, context.comm.alone() ? 0 : atoms),
      sum_(Buffer<double>::zeros(
          context.device, atoms + 1 + sizeof(kernels::electrode::Moments) / sizeof(double))) {}

Vector OwnRows::part_of(const Vector& whole) const {
    Vector part(count());
    std::copy_n(whole.begin() + share_.first, share_.count, part.begin());
    return part;
}

const double* OwnRows::gather(const double* own) {
    if (context_.comm.alone()) {
        return own;
    }
    exchange_.start(own, gathered_.data());
    exchange_.finish();
    return gathered_.data();
}

double* OwnRows::add_up() {
    context_.sum(sum_.data(), sum_.size());
    return sum_.data() + (share_.count > 0 ? share_.first : atoms_);
}

}  // namespace wavelane::electrode
