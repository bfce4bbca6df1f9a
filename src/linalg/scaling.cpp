#include "linalg/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "linalg/ghost_values.hpp"
#include "linalg/spanning_forest.hpp"

namespace wavelane::linalg {
namespace {

using Power = kernels::ScaleByPowers::Power;

// These limits were chosen on diffusion, convection and elasticity in many units.

/// Rows whose sizes differ by less than this weigh alike enough in a residual.
constexpr double harmless_range = 1e4;
/// Convection can be made symmetric too, but by weights that grow exponentially with the flow.
constexpr double widest_symmetric_range = 1e12;
/// The mean of |A v| / (|A| v) under which v is as good as annihilated.
constexpr double harmless_imbalance = 0.05;

double spread(const kernels::Range& range) {
    return range.high >= range.low ? range.high / range.low : 1;
}

/// SystemMatrix judges symmetry by the large entries. Where others are far smaller, and may still
/// decide the solution, they must agree with their mirrors too.
bool is_surely_symmetric(const SystemMatrix& matrix) {
    const kernels::WholeFindings& found = matrix.findings();
    const bool has_small_entries =
        found.largest_diagonal > harmless_range * found.weakest_link * found.smallest_diagonal;
    return matrix.symmetric() && (found.asymmetry_hash == 0 || !has_small_entries);
}

/// The a_ji of the ghost entries a_ij, which their owners send.
std::vector<double> trade_mirrors(const IndexMap& map, const std::vector<Entry>& entries) {
    std::vector<Entry> arrived = send_to_owners(
        map.comm, map.ownership, entries,
        [&](const Entry& entry) { return map.global(entry.column); },
        [&](const Entry& entry) { return map.first() + entry.row; });
    const auto place = [](const Entry& entry) { return std::pair(entry.row, entry.column); };
    std::ranges::sort(arrived, {}, place);
    std::vector<double> mirrors;
    mirrors.reserve(entries.size());
    for (const Entry& entry : entries) {
        const std::pair wanted(entry.row, map.global(entry.column));
        const auto found = std::ranges::lower_bound(arrived, wanted, {}, place);
        mirrors.push_back(found != arrived.end() && place(*found) == wanted ? found->value : 0);
    }
    return mirrors;
}

/// Whether a sample shows a flow that the search would leave as it is: no row fixes a value, the
/// rows have one sign and like sizes, and neither weights nor units would bring it nearer to
/// symmetry.
bool is_plain_flow(const Context& context, const SystemMatrix& matrix) {
    constexpr Index most_samples = 500;
    // Couplings that add up to more than this many diagonals may be in other units.
    constexpr double widest_row = 4;
    // The search equilibrates if that halves the lopsided pairs. A sample keeps clear of that.
    constexpr double kept_lopsided = 0.7;
    const kernels::WholeFindings& found = matrix.findings();
    if (matrix.symmetric() || found.lone_rows > 0 ||
        found.positive_diagonals < matrix.total_rows() || found.largest_ratio > widest_row ||
        widest_row * found.largest_diagonal > harmless_range * found.smallest_diagonal) {
        return false;
    }
    const Index samples = std::min(matrix.rows(), most_samples);
    const kernels::FlowSample sample =
        context.builder().reduce(samples, kernels::SampleFlow{matrix.for_setup()});
    return sample.broken_cycles > 0 &&
           sample.imbalance <= harmless_imbalance / 2 * context.comm.sum(samples) &&
           sample.lopsided_if_scaled >= kept_lopsided * sample.lopsided;
}

class ScalingSearch {
public:
    ScalingSearch(const Context& context, const SystemMatrix& matrix, const ScalingOptions& options)
        : context_(context.builder()),
          matrix_(matrix),
          options_(options),
          csr_(matrix.for_setup()),
          diagonal_(vector()),
          remains_(vector()) {
        context_.device.launch(csr_.rows, kernels::ExtractDiagonal{csr_, diagonal_.data()});
        share(diagonal_);
        if (!is_surely_symmetric(matrix)) {
            mirrors_ = find_mirrors(context_.device, csr_, matrix.map());
        }
        scaling_.fixed_rows = static_cast<GlobalIndex>(
            context_.reduce(csr_.rows, kernels::FindFixedRows{mirrored(), {}, remains_.data()}));
        share(remains_);
    }

    Scaling choose() {
        scaling_.units = product({}, {});
        scaling_.weights = product({}, {}, diagonal_.data());
        const kernels::Range signs = diagonal_range(remains_, remains_, true);
        scaling_.flips_signs = signs.low < 0 && signs.high > 0;
        const bool saddle = matrix_.zero_diagonals() > matrix_.findings().empty_rows;

        const kernels::Asymmetry with_one_sign = asymmetry(scaling_.weights);
        if (options_.field == Field::complex_symmetric) {
            scaling_.weights = product({}, {});
            scaling_.flips_signs = false;
            scaling_.beyond_symmetry = asymmetry(remains_).beyond_rounding > 0;
        } else if (!saddle && with_one_sign.beyond_rounding == 0) {
            take_symmetric(std::move(scaling_.weights), HUGE_VAL);
        } else if (saddle || !symmetrize()) {
            // An indefinite matrix keeps its symmetry rather than have one sign.
            if ((saddle || scaling_.flips_signs) && asymmetry(remains_).beyond_rounding == 0) {
                scaling_.weights = product({}, {});
                scaling_.flips_signs = false;
            } else {
                equilibrate(saddle);
            }
        }
        const kernels::Range sizes = diagonal_range(scaling_.weights, scaling_.units);
        if (sizes.high >= sizes.low) {
            scaling_.fixed_diagonal = std::sqrt(sizes.low) * std::sqrt(sizes.high);
        }
        return std::move(scaling_);
    }

private:
    [[nodiscard]] Buffer<double> vector() const { return {context_.device, csr_.width()}; }
    void share(const Buffer<double>& x) const {
        fetch_ghosts(context_.device, matrix_.map(), x.data());
    }
    [[nodiscard]] kernels::MirroredCsr mirrored() const {
        return {csr_, is_surely_symmetric(matrix_) ? csr_.values : mirrors_.data(),
                diagonal_.data()};
    }
    /// In the rows that remain. The factors need not go on over the ghosts.
    [[nodiscard]] Buffer<double> product(Power first, Power second,
                                         const double* sign = nullptr) const {
        Buffer<double> y = vector();
        context_.device.launch(
            csr_.rows, kernels::ScaleByPowers{remains_.data(), sign, first, second, y.data()});
        share(y);
        return y;
    }
    [[nodiscard]] kernels::Asymmetry asymmetry(const Buffer<double>& weights) const {
        return context_.reduce(csr_.rows, kernels::CountAsymmetry{mirrored(), weights.data()});
    }
    [[nodiscard]] kernels::Range diagonal_range(const Buffer<double>& weights,
                                                const Buffer<double>& units,
                                                bool with_signs = false) const {
        return context_.reduce(csr_.rows,
                               kernels::ScaledDiagonalRange{
                                   {}, diagonal_.data(), weights.data(), units.data(), with_signs});
    }
    [[nodiscard]] double imbalance(const Buffer<double>& units) const {
        return context_.reduce(csr_.rows, kernels::MeasureImbalance{{}, csr_, units.data()}) /
               static_cast<double>(matrix_.total_rows());
    }

    /// The candidate that the matrix comes nearest to annihilating, if that is at least twice as
    /// near as for the constant. Otherwise it is empty.
    [[nodiscard]] Buffer<double> best_units(
        std::initializer_list<std::pair<Power, Power>> candidates) const {
        Buffer<double> best;
        double bar = options_.may_scale_columns ? imbalance(remains_) / 2 : 0;
        for (const auto& [first, second] : candidates) {
            if (2 * bar <= harmless_imbalance && best.size() == 0) {
                break;
            }
            Buffer<double> units = product(first, second);
            if (const double found = imbalance(units); found < bar) {
                bar = found;
                best = std::move(units);
            }
        }
        return best;
    }

    /// Takes weights that make the matrix symmetric, unless they spread its diagonal too widely.
    /// A = S × diag(c) has the weights c, and annihilates 1/c if S does the constant. With both
    /// sides scaled, only the diagonal hints at the units.
    bool take_symmetric(Buffer<double> weights, double widest_range) {
        Buffer<double> units = best_units(
            {{{weights.data(), -1}, {}}, {{weights.data(), -0.5}, {diagonal_.data(), -0.5}}});
        if (units.size() > 0) {
            weights = product({weights.data()}, {units.data()}, diagonal_.data());
        }
        if (!(spread(diagonal_range(weights, units.size() > 0 ? units : remains_)) <=
              widest_range)) {
            return false;
        }
        scaling_.weights = std::move(weights);
        take_units(std::move(units));
        return true;
    }

    void take_units(Buffer<double> units) {
        if (units.size() > 0) {
            scaling_.units = std::move(units);
            scaling_.scales_columns = true;
        }
    }

    /// w_i a_ij = w_j a_ji along a spanning tree settles the weights, and the other entries then
    /// tell whether they hold (Parter and Youngs, 1962).
    bool symmetrize() {
        scaling_.beyond_symmetry = true;
        if (!options_.seeks_symmetry || is_surely_symmetric(matrix_)) {
            return false;
        }
        const SpanningForest forest(context_.device, matrix_.map(), {mirrored(), remains_.data()});
        Buffer<double> weights =
            product({forest.ratios.data()}, {diagonal_.data(), -1}, diagonal_.data());
        const double as_given = spread(diagonal_range(remains_, remains_));
        scaling_.scales_rows =
            asymmetry(weights).beyond_rounding == 0 &&
            take_symmetric(std::move(weights),
                           std::max(widest_symmetric_range, harmless_range * as_given));
        scaling_.beyond_symmetry = !scaling_.scales_rows;
        return scaling_.scales_rows;
    }

    /// Rows of one size suit GMRES. But where sizes differ by the material, multigrid does better
    /// with them as they are, and that shows in pairs of entries that scaling would set apart.
    void equilibrate(bool saddle) {
        if (!saddle) {
            take_units(best_units({{{diagonal_.data(), -1}, {}}}));
        }
        Buffer<double> weights = vector();
        const double range = spread(context_.reduce(
            csr_.rows, kernels::EquilibrateRows{
                           {}, csr_, diagonal_.data(), scaling_.units.data(), weights.data()}));
        const auto lopsided = [this](const Buffer<double>& rows) {
            return asymmetry(product({rows.data()}, {scaling_.units.data(), -1}, diagonal_.data()))
                .lopsided;
        };
        const double before = lopsided(scaling_.weights);
        const double after = lopsided(weights);
        const bool finite = std::isfinite(
            context_.reduce(csr_.rows, kernels::LargestMagnitude{{}, weights.data()}));
        if (finite && (range > harmless_range ? saddle || after <= before : 2 * after < before)) {
            if (options_.field != Field::real) {
                context_.device.launch(csr_.rows / 2, kernels::EqualizePairs{weights.data()});
            }
            scaling_.weights = std::move(weights);
            scaling_.scales_rows = true;
        }
    }

    Context context_;
    const SystemMatrix& matrix_;
    ScalingOptions options_;
    kernels::Csr csr_;
    Buffer<double> diagonal_;
    Buffer<double> remains_;  ///< Zero for the rows that fix a value, and one for the others.
    Buffer<double> mirrors_;  ///< Empty if the matrix is its own mirror.
    Scaling scaling_;
};

}  // namespace

Buffer<double> find_mirrors(device::Executor& device, const kernels::Csr& matrix,
                            const IndexMap& map) {
    Buffer<Offset> ghost_starts;
    Buffer<double> ghost_mirrors;
    if (!map.comm.alone()) {
        GhostEntries ghosts = ghost_entries_of(device, matrix);
        ghost_starts = std::move(ghosts.starts);
        ghost_mirrors = {device, trade_mirrors(map, ghosts.entries)};
    }
    Buffer<double> mirrors(device, matrix.nonzeros);
    device.launch(matrix.rows, kernels::FindMirrorEntries{matrix, ghost_starts.data(),
                                                          ghost_mirrors.data(), mirrors.data()});
    return mirrors;
}

bool may_need_scaling(const SystemMatrix& matrix) {
    const kernels::WholeFindings& found = matrix.findings();
    const bool both_signs = found.positive_diagonals > 0 && found.negative_diagonals > 0;
    const bool uneven = found.largest_diagonal > harmless_range * found.smallest_diagonal;
    const bool unbalanced = static_cast<double>(found.deficient_rows) >
                            harmless_imbalance * static_cast<double>(matrix.total_rows());
    return found.couplings > 0 && (!is_surely_symmetric(matrix) || both_signs ||
                                   (found.lone_rows > 0 && uneven) || unbalanced);
}

Scaling choose_scaling(const Context& context, const SystemMatrix& matrix,
                       const ScalingOptions& options) {
    if (options.field == Field::real && is_plain_flow(context, matrix)) {
        return {.beyond_symmetry = true};
    }
    return ScalingSearch(context, matrix, options).choose();
}

}  // namespace wavelane::linalg
