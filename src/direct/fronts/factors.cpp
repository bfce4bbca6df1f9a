// The multifrontal method (Duff and Reid, 1983; Liu, 1992).

#include "direct/fronts/factors.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

#include "direct/fronts/extend_add.hpp"
#include "direct/fronts/parallel.hpp"
#include "direct/fronts/substitution.hpp"

namespace wavelane::direct {
namespace {

/// A pivot under this share of its row's size has about three digits left.
constexpr double least_pivot_share = 1e-13;
/// A front of fewer strips is done before other threads have started.
constexpr Index least_strips_to_share = 24;

Offset longest_row(std::span<const Offset> offsets) {
    Offset longest = 0;
    for (std::size_t row = 1; row < offsets.size(); ++row) {
        longest = std::max(longest, offsets[row] - offsets[row - 1]);
    }
    return longest;
}

}  // namespace

template <class Scalar>
struct FrontalFactors<Scalar>::Job {
    /// The rows of Aᵀ go to L, and those of A to Uᵀ.
    std::array<ScalarRows<Scalar>, 2> sources;
    double scale;
    std::span<const double> sizes;
    LineArray<Scalar> workspace;
    std::atomic<bool> failed = false;
};

template <class Scalar>
class FrontalFactors<Scalar>::Worker {
public:
    Worker(FrontalFactors& factors, Job& job)
        : factors_(factors),
          structure_(factors.structure_),
          job_(job),
          local_rows_(structure_.order.size()),
          listed_(
              std::max(longest_row(job.sources[0].offsets), longest_row(job.sources[1].offsets))),
          extend_add_(structure_.most_strips, factors.vector_width_) {}

    void run(std::span<const Index> fronts, int threads) {
        for (const Index number : fronts) {
            if (job_.failed.load(std::memory_order_relaxed)) {
                return;
            }
            const bool shares = structure_.nodes[number].shape.strips() >= least_strips_to_share;
            factor_front(number, shares ? threads : 1);
        }
    }

private:
    using Node = FrontStructure::Node;
    static constexpr Index tile = tile_of<Scalar>;

    [[nodiscard]] Front<Scalar> front_at(Index number) const {
        const Node& node = structure_.nodes[number];
        const int sides = structure_.arithmetic.sides();
        Line<Scalar>* update = job_.workspace.data() + factors_.schedule_.update_starts[number];
        return {
            node.shape,
            sides,
            {factors_.panels(0) + node.panel_start, factors_.panels(sides - 1) + node.panel_start},
            {update, update + (sides - 1) * node.shape.update_lines()},
            factors_.pivots_.data() + node.first_pivot,
            factors_.reciprocals_.data() + node.first_pivot};
    }

    /// The children's share of the update matrix is added last, so that it need not be cleared.
    void factor_front(Index number, int threads) {
        const Node& node = structure_.nodes[number];
        const Front<Scalar> front = front_at(number);
        number_rows(node);
        for (int side = 0; side < front.sides; ++side) {
            clear(front.panels[side], node.shape.panel_lines(), threads);
            add_entries(node, job_.sources[side], front.panels[side]);
        }
        const auto for_each_child = [&](const auto& add) {
            for (Index child = node.first_child; child >= 0;
                 child = structure_.nodes[child].next_sibling) {
                extend_add_.aim(node.shape, structure_.border_of(structure_.nodes[child]),
                                local_rows_.data());
                add(front_at(child));
            }
        };
        for_each_child(
            [&](const Front<Scalar>& child) { extend_add_.add_to_panels(child, front, threads); });
        eliminate(front, factors_.vector_width_, threads);
        for_each_child(
            [&](const Front<Scalar>& child) { extend_add_.add_to_updates(child, front, threads); });
        if (!has_sound_pivots(node)) {
            job_.failed = true;
        }
    }

    void number_rows(const Node& node) {
        for (Index j = 0; j < node.shape.pivots; ++j) {
            local_rows_[node.first_pivot + j] = j;
        }
        Index local = node.shape.pivot_strips * tile;
        for (const Index row : structure_.border_of(node)) {
            local_rows_[row] = local++;
        }
    }

    static void clear(Line<Scalar>* lines, Offset count, int threads) {
        for_each_task(threads, threads, [&](Index part) {
            const Offset first = count * part / threads;
            const Offset end = count * (part + 1) / threads;
            std::memset(static_cast<void*>(lines + first), 0, (end - first) * line_bytes);
        });
    }

    void add_entries(const Node& node, const ScalarRows<Scalar>& source, Line<Scalar>* panel) {
        const Index* places = structure_.places.data();
        const double scale = job_.scale;
        for (Index j = 0; j < node.shape.pivots; ++j) {
            const Index place = node.first_pivot + j;
            const Index row = structure_.order[place];
            prefetch_rows(structure_.order, place, source.offsets.data(), source.columns.data(),
                          source.values);
            // The entries on and below the diagonal are listed without a branch, which would be
            // hard to predict.
            const std::span<const Index> columns = source.columns_of(row);
            Index count = 0;
            for (Index k = 0; k < std::ssize(columns); ++k) {
                listed_[count] = k;
                count += places[columns[k]] >= place ? 1 : 0;
            }
            const Scalar* values = source.values + source.offsets[row];
            for (const Index k : std::span(listed_.data(), count)) {
                const unsigned local = local_rows_[places[columns[k]]];
                panel[node.shape.strip_start(local / tile) + j].rows[local % tile] +=
                    scale * values[k];
            }
        }
    }

    [[nodiscard]] bool has_sound_pivots(const Node& node) const {
        const double least = least_pivot_share * std::fabs(job_.scale);
        bool sound = true;
        for (Index place = node.first_pivot; place < node.first_pivot + node.shape.pivots;
             ++place) {
            const double size = magnitude(factors_.pivots_[place]);
            sound &= size > least * job_.sizes[structure_.order[place]] && std::isnormal(size);
        }
        return sound;
    }

    FrontalFactors& factors_;
    const FrontStructure& structure_;
    Job& job_;
    std::vector<Index> local_rows_;  ///< In the present front, by place.
    std::vector<Index> listed_;
    ExtendAdd<Scalar> extend_add_;
};

template <class Scalar>
FrontalFactors<Scalar>::FrontalFactors(FrontStructure structure, Schedule schedule,
                                       int vector_width)
    : structure_(std::move(structure)),
      schedule_(std::move(schedule)),
      vector_width_(vector_width),
      panels_(structure_.arithmetic.sides() * structure_.panel_lines, schedule_.threads),
      pivots_(structure_.order.size()),
      reciprocals_(pivots_.size()),
      permuted_(pivots_.size() + tile_of<Scalar>),
      scratch_((tile_of<Scalar> + 1) * Offset{structure_.most_strips}) {}

template <class Scalar>
bool FrontalFactors<Scalar>::factor(const ScalarRows<Scalar>& matrix, double scale,
                                    std::span<const double> sizes) {
    const WithoutTraps quiet;
    const bool symmetric = structure_.arithmetic.symmetric;
    const OwnedRows<Scalar> transpose = symmetric ? OwnedRows<Scalar>() : transpose_of(matrix);
    Job job{{symmetric ? matrix : transpose.view(), matrix},
            scale,
            sizes,
            LineArray<Scalar>(schedule_.workspace_lines, schedule_.threads)};
    std::vector<Worker> workers(schedule_.threads, Worker(*this, job));
    for_each_task(schedule_.threads, schedule_.threads,
                  [&](Index thread) { workers[thread].run(schedule_.lists[thread], 1); });
    workers.front().run(schedule_.lists.back(), schedule_.threads);
    return !job.failed;
}

template <class Scalar>
bool FrontalFactors<Scalar>::is_definite() const {
    const auto positive =
        std::ranges::count_if(pivots_, [](Scalar pivot) { return std::real(pivot) > 0; });
    return structure_.arithmetic == Arithmetic{.symmetric = true} &&
           (positive == 0 || positive == std::ssize(pivots_));
}

template <class Scalar>
void FrontalFactors<Scalar>::solve(const Scalar* b, Scalar* x, bool transposed) {
    const WithoutTraps quiet;
    const auto triangle = [&](bool upper) {
        const int side = upper ? structure_.arithmetic.sides() - 1 : 0;
        return FrontalTriangle<Scalar>{structure_, panels(side), vector_width_, scratch_.data()};
    };
    const auto spare = std::ranges::transform(structure_.order, permuted_.begin(), [&](Index row) {
                           return b[row];
                       }).out;
    std::fill(spare, permuted_.end(), 0);
    triangle(transposed).solve(permuted_.data());
    std::ranges::transform(reciprocals_, permuted_, permuted_.begin(), std::multiplies());
    triangle(!transposed).solve_transposed(permuted_.data());
    std::ranges::transform(structure_.places, x, [&](Index place) { return permuted_[place]; });
}

template class FrontalFactors<double>;
template class FrontalFactors<Complex>;

}  // namespace wavelane::direct
