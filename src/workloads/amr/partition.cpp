#include "workloads/amr/partition.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

namespace wavelane::amr {
namespace {

using Point = std::array<std::uint32_t, 3>;

struct Item {
    Point point;
    Index block;
};

/// A point's distance along the Hilbert curve, with its bits dealt out to the three numbers in turn
/// (Skilling, 2004).
Point hilbert_distance(Point point, int bits) {
    for (std::uint32_t bit = 1U << (bits - 1); bit > 1; bit >>= 1U) {
        for (std::uint32_t& coordinate : point) {
            const bool inverts = (coordinate & bit) != 0;
            const std::uint32_t swapped = inverts ? 0 : (point[0] ^ coordinate) & (bit - 1);
            point[0] ^= inverts ? bit - 1 : swapped;
            coordinate ^= swapped;
        }
    }
    point[1] ^= point[0];
    point[2] ^= point[1];
    std::uint32_t flips = 0;
    for (std::uint32_t higher = point[2] >> 1U; higher != 0; higher >>= 1U) {
        flips ^= higher;
    }
    return {point[0] ^ flips, point[1] ^ flips, point[2] ^ flips};
}

/// Compares the numbers that interleaving the bits would give (Chan, 2002).
struct Interleaved {
    bool operator()(const Point& a, const Point& b) const {
        int axis = 0;
        for (int other = 1; other < 3; ++other) {
            const std::uint32_t best = a[axis] ^ b[axis];
            const std::uint32_t rival = a[other] ^ b[other];
            axis = best < rival && best < (best ^ rival) ? other : axis;
        }
        return a[axis] < b[axis];
    }
};

/// The other axes break ties, so a cut through a plane of blocks leaves two compact pieces.
struct Along {
    int axis;

    bool operator()(const Point& a, const Point& b) const {
        const int second = (axis + 1) % 3;
        const int third = (axis + 2) % 3;
        return std::tie(a[axis], a[second], a[third]) < std::tie(b[axis], b[second], b[third]);
    }
};

/// The largest first.
std::vector<int> prime_factors(int number) {
    std::vector<int> factors;
    for (int factor = 2; number > 1; ++factor) {
        for (; number % factor == 0; number /= factor) {
            factors.insert(factors.begin(), factor);
        }
    }
    return factors;
}

struct Cut {
    int axis;
    int parts;
};

/// The axes do not depend on the mesh, so a small change of it moves few blocks.
std::vector<Cut> plan_cuts(const AmrOptions& options, int ranks) {
    std::vector<Cut> cuts;
    if (grid_matches(options, ranks)) {
        for (int axis = 2; axis >= 0; --axis) {
            for (const int parts : prime_factors(options.ranks[axis])) {
                cuts.push_back({axis, parts});
            }
        }
        return cuts;
    }
    std::array<double, 3> lengths{};
    for (int axis = 0; axis < 3; ++axis) {
        lengths[axis] = 1.0 * options.ranks[axis] * options.roots[axis] * options.cells[axis];
    }
    for (const int parts : prime_factors(ranks)) {
        const auto longest = std::ranges::max_element(lengths);
        *longest /= parts;
        cuts.push_back({static_cast<int>(longest - lengths.begin()), parts});
    }
    return cuts;
}

/// Reorders the blocks until each rank's are a run.
class Cutter {
public:
    Cutter(std::vector<Item> items, int ranks) : items_(std::move(items)), ranks_(ranks) {}

    /// Gives `parts` groups of `size` ranks, from rank `first` on, their runs of an order.
    template <class Less>
    void cut(int first, int parts, int size, Less less) {
        if (parts > 1) {
            const int middle = first + parts / 2 * size;
            std::ranges::nth_element(start(first), start(middle), start(first + parts * size), less,
                                     &Item::point);
            cut(first, parts / 2, size, less);
            cut(middle, parts - parts / 2, size, less);
        }
    }

    /// Recursive coordinate bisection (Berger and Bokhari, 1987), with a cut for each prime factor.
    void bisect(std::span<const Cut> cuts, bool across_longest) {
        int size = ranks_;
        for (const auto [axis, parts] : cuts) {
            for (int first = 0; first < ranks_; first += size) {
                cut(first, parts, size / parts,
                    Along{across_longest ? longest_axis(first, size) : axis});
            }
            size /= parts;
        }
    }

    Owners owners() {
        Owners owners(items_.size());
        for (int rank = 0; rank < ranks_; ++rank) {
            for (const Item& item : std::span(start(rank), start(rank + 1))) {
                owners[item.block] = rank;
            }
        }
        return owners;
    }

private:
    std::vector<Item>::iterator start(int rank) {
        return items_.begin() + (std::ssize(items_) * rank + ranks_ - 1) / ranks_;
    }

    int longest_axis(int first, int size) {
        const std::span group(start(first), start(first + size));
        Point lengths{};
        for (int axis = 0; axis < 3 && !group.empty(); ++axis) {
            const auto [low, high] = std::ranges::minmax(
                group, {}, [axis](const Item& item) { return item.point[axis]; });
            lengths[axis] = high.point[axis] - low.point[axis];
        }
        return static_cast<int>(std::ranges::max_element(lengths) - lengths.begin());
    }

    std::vector<Item> items_;
    int ranks_;
};

}  // namespace

Owners partition(std::span<const AmrBlock> blocks, const AmrOptions& options, int ranks) {
    // The curves fill the least cube of 2^k roots that holds the mesh, and skip what is empty.
    std::uint32_t roots_across = 1;
    for (int axis = 0; axis < 3; ++axis) {
        roots_across =
            std::max<std::uint32_t>(roots_across, options.ranks[axis] * options.roots[axis]);
    }
    const int bits = static_cast<int>(std::bit_width(roots_across - 1)) + options.num_refine + 1;
    std::vector<Item> items(blocks.size());
    for (Index block = 0; block < std::ssize(blocks); ++block) {
        Point centre{};
        for (int axis = 0; axis < 3; ++axis) {
            centre[axis] =
                static_cast<std::uint32_t>(blocks[block].centre(axis, options.num_refine));
        }
        items[block] = {
            options.balancer == AmrBalancer::hilbert ? hilbert_distance(centre, bits) : centre,
            block};
    }

    Cutter cutter(std::move(items), ranks);
    if (options.balancer == AmrBalancer::bisection) {
        cutter.bisect(plan_cuts(options, ranks), options.change_dir);
    } else {
        cutter.cut(0, ranks, 1, Interleaved{});
    }
    return cutter.owners();
}

/// The flow between each pair of ranks shrinks by the same factor, so every rank comes that much
/// nearer to its share. The first blocks of a flow go, which are neighbours in the mesh.
Owners approach(Owners present, const Owners& wanted, std::int64_t budget) {
    std::map<std::pair<int, int>, std::int64_t> flows;
    std::int64_t total = 0;
    for (std::size_t block = 0; block < present.size(); ++block) {
        if (present[block] != wanted[block]) {
            ++flows[{present[block], wanted[block]}];
            ++total;
        }
    }
    if (total <= budget) {
        return wanted;
    }
    std::int64_t so_far = 0;
    for (auto& [pair, flow] : flows) {
        const std::int64_t before = std::exchange(so_far, so_far + flow);
        flow = so_far * budget / total - before * budget / total;
    }
    for (std::size_t block = 0; block < present.size(); ++block) {
        if (present[block] != wanted[block] && flows[{present[block], wanted[block]}]-- > 0) {
            present[block] = wanted[block];
        }
    }
    return present;
}

}  // namespace wavelane::amr
