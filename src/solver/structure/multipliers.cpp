#include "solver/structure/multipliers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/fields/list.hpp"
#include "linalg/ghost_values.hpp"
#include "linalg/spanning_forest.hpp"

namespace wavelane::solver {
namespace {

using linalg::Buffer;

/// Each row of a border costs an application of the preconditioner in the set-up, and a vector in
/// each iteration. So many add about half to a solve.
constexpr double widest_border = 16;
/// Stabilisation along streamlines leaves L within a few degrees of Uᵀ.
constexpr double mirrored_agreement = 0.9;
/// Rows that were scaled one by one leave less. Unrelated blocks give next to nothing.
constexpr double least_agreement = 0.1;
/// Blocks whose sizes differ by less than this unit's square need no copy of the matrix.
constexpr double harmless_unit = 2;

class MultiplierSearch {
public:
    MultiplierSearch(const linalg::Context& context, const linalg::SystemMatrix& matrix)
        : context_(context.builder()), matrix_(matrix), csr_(matrix.for_setup()) {}

    /// Each of these returns whether it has labelled any row.
    bool label_by_diagonal() {
        start();
        return label_by_sign(diagonal_.data(), csr_.scale) > 0;
    }

    /// The signs that would make the matrix symmetric, along a spanning tree, tell the blocks
    /// apart.
    bool label_by_skew_pairs() {
        constexpr Index samples = 128;
        constexpr double least_share = 0.05;
        // Stabilisation along streamlines spreads the ratios by about a tenth.
        constexpr double widest_spread = 0.25;
        const auto [pairs, skew, logs, squares] =
            context_.reduce(samples, kernels::SampleSkewPairs{csr_});
        if (!(skew > least_share * pairs && skew < (1 - least_share) * pairs &&
              squares / skew - std::pow(logs / skew, 2) < widest_spread * widest_spread)) {
            return false;
        }
        start();
        device::Executor& device = context_.device;
        const Buffer<double> mirrors = linalg::find_mirrors(device, csr_, matrix_.map());
        const linalg::SpanningForest forest(
            device, matrix_.map(), {{csr_, mirrors.data(), diagonal_.data()}, diagonal_.data()});
        const double negative = label_by_sign(forest.ratios.data(), 1);
        return (2 * negative > static_cast<double>(matrix_.total_rows())
                    ? label_by_sign(forest.ratios.data(), -1)
                    : negative) > 0;
    }

    /// Takes the fields that `label_by_diagonal` has mostly labelled, or else the last.
    void label_fields(std::span<const Index> fields) {
        std::vector<Index> labels =
            device::to_host(context_.device, found_.labels.data(), csr_.rows);
        std::vector<std::int64_t> votes(context_.comm.largest(std::ranges::max(fields)) + 1);
        for (Index i = 0; i < csr_.rows; ++i) {
            votes[fields[i]] += labels[i] != 0 ? 1 : -1;
        }
        context_.comm.reduce(votes);
        votes.back() = std::ranges::max(votes) > 0 ? votes.back() : 1;
        std::ranges::transform(fields, labels.begin(),
                               [&](Index field) { return votes[field] > 0 ? 1 : 0; });
        context_.device.copy(found_.labels.data(), labels.data(), labels.size());
    }

    std::optional<Multipliers> classify(bool required) {
        share_labels(context_.device, matrix_.map(), found_.labels);
        const kernels::BlockSums sums = measure();
        const auto rows = static_cast<double>(matrix_.total_rows());
        // Rows of a definite matrix that were merely negated take from the Schur complement.
        const bool adds_up =
            -sums.signs * std::copysign(1.0, found_.ratio) > 0.9 * sums.with_diagonal;
        const bool fits =
            2 * sums.rows <= rows && (sums.with_diagonal == 0 || (adds_up && found_.is_mirrored()));
        if (sums.rows == 0 || sums.rows == rows || !(fits || required)) {
            return std::nullopt;
        }
        if (sums.with_diagonal < sums.rows && pair_with_slaves(sums.rows - sums.long_rows)) {
            found_.kind = Multipliers::Kind::constraints;
        } else if (sums.rows <= widest_border) {
            split_off_rows_over(-1, sums.rows);
        } else if (sums.long_rows > 0 && sums.long_rows <= widest_border) {
            split_off_rows_over(long_row(), sums.long_rows);
        } else if (required || (sums.detached == 0 && found_.agreement >= least_agreement)) {
            found_.kind = Multipliers::Kind::field;
        }
        return std::move(found_);
    }

private:
    [[nodiscard]] Buffer<Index> new_labels() const { return {context_.device, csr_.width()}; }
    /// A pressure's row is up to five times as long as the mean.
    [[nodiscard]] Index long_row() const {
        constexpr Offset times_the_mean = 20;
        return static_cast<Index>(times_the_mean * matrix_.total_nonzeros() / matrix_.total_rows());
    }

    double label_by_sign(const double* values, double usual_sign) {
        return context_.reduce(
            csr_.rows, kernels::LabelBySign{
                           {}, csr_, diagonal_.data(), values, usual_sign, found_.labels.data()});
    }

    void start() {
        found_.labels = new_labels();
        diagonal_ = {context_.device, csr_.width()};
        context_.device.launch(csr_.rows, kernels::ExtractDiagonal{csr_, diagonal_.data()});
        linalg::fetch_ghosts(context_.device, matrix_.map(), diagonal_.data());
    }

    kernels::BlockSums measure() {
        kernels::MeasureBlocks kernel{csr_,
                                      diagonal_.data(),
                                      found_.labels.data(),
                                      long_row(),
                                      matrix_.findings().asymmetry_hash == 0,
                                      1};
        kernels::BlockSums sums = context_.reduce(csr_.rows, kernel);
        if (sums.upper > 0) {
            found_.agreement = sums.mixed / sums.lower * (sums.mixed / sums.upper);
            // Assembly rounds mirrored entries apart, which is no reason to scale them.
            constexpr double rounding = 1e-9;
            const double size = std::sqrt(sums.lower / sums.upper);
            found_.ratio = std::copysign(std::fabs(size - 1) > rounding ? size : 1, sums.mixed);
        }
        if (std::fabs(found_.ratio) != 1) {
            kernel.ratio = found_.ratio;
            sums = context_.reduce(csr_.rows, kernel);
        }
        found_.count = static_cast<GlobalIndex>(sums.rows);
        found_.has_diagonal = sums.with_diagonal > 0;
        const double unit = std::exp((sums.log_first - sums.log_schur) / (2 * sums.rows));
        if (std::isnormal(unit) && std::max(unit, 1 / unit) > harmless_unit) {
            found_.unit = std::exp2(std::round(std::log2(unit)));
        }
        return sums;
    }

    /// Returns whether most of so many constraints have found a slave.
    bool pair_with_slaves(double constraints) {
        device::Executor& device = context_.device;
        const linalg::IndexMap& map = matrix_.map();
        const Buffer<GlobalIndex> ghosts(device, map.ghosts);
        const Buffer<double> proposals(device, csr_.width());
        Buffer<Index> partners(device, csr_.rows);
        const kernels::Pairing pairing{{csr_, map.first(), ghosts.data()},
                                       found_.labels.data(),
                                       partners.data(),
                                       proposals.data()};
        device.launch(csr_.rows, kernels::ProposeSlaves{pairing});
        linalg::fetch_ghosts(device, map, proposals.data());
        const double pairs = context_.reduce(csr_.rows, kernels::ChooseSlaves{pairing, {}});
        if (2 * pairs <= constraints || 2 * pairs == static_cast<double>(matrix_.total_rows())) {
            return false;
        }
        linalg::fetch_ghosts(device, map, proposals.data());
        found_.split_off = new_labels();
        device.launch(csr_.rows, kernels::ConfirmPairs{pairing, found_.split_off.data()});
        found_.split_off_count = static_cast<GlobalIndex>(pairs);
        found_.partners = std::move(partners);
        return true;
    }

    void split_off_rows_over(Index length, double count) {
        found_.kind = Multipliers::Kind::border;
        found_.split_off = new_labels();
        context_.device.launch(csr_.rows, kernels::LabelLongRows{csr_, found_.labels.data(), length,
                                                                 found_.split_off.data()});
        found_.split_off_count = static_cast<GlobalIndex>(count);
    }

    linalg::Context context_;
    const linalg::SystemMatrix& matrix_;
    kernels::Csr csr_;
    Buffer<double> diagonal_;
    Multipliers found_;
};

}  // namespace

bool Multipliers::is_mirrored() const {
    return agreement >= mirrored_agreement;
}

bool Multipliers::is_exact_mirror() const {
    constexpr double rounding_of_sums = 1e-13;
    return !has_diagonal && agreement >= 1 - rounding_of_sums;
}

std::optional<Multipliers> find_multipliers(const linalg::Context& context,
                                            const linalg::SystemMatrix& matrix,
                                            std::span<const Index> fields, bool seeks_skew_pairs,
                                            bool required) {
    if (!fields.empty()) {
        MultiplierSearch search(context, matrix);
        search.label_by_diagonal();
        search.label_fields(fields);
        if (std::optional<Multipliers> found = search.classify(required)) {
            return found;
        }
    }
    MultiplierSearch search(context, matrix);
    const bool found =
        (matrix.diagonal_fault() != linalg::DiagonalFault::none && search.label_by_diagonal()) ||
        (seeks_skew_pairs && matrix.findings().asymmetry_hash != 0 && search.label_by_skew_pairs());
    return found ? search.classify(false) : std::nullopt;
}

void balance_blocks(const linalg::Context& context, const linalg::SystemMatrix& matrix,
                    const Multipliers& multipliers, bool may_change_units,
                    linalg::Scaling& scaling) {
    const double unit = may_change_units ? multipliers.unit : 1;
    const Buffer<double> remains = std::move(scaling.units);
    scaling = {.fixed_diagonal = matrix.findings().largest_diagonal,
               .fixed_rows = scaling.fixed_rows,
               .beyond_symmetry = matrix.findings().asymmetry_hash != 0,
               .balances_blocks = unit != 1 || multipliers.ratio != 1};
    if (!scaling.changes_matrix()) {
        return;
    }
    device::Executor& builder = context.device.builder();
    const Index width = matrix.for_setup().width();
    for (const auto& [vector, value] :
         {std::pair(&scaling.weights, unit / multipliers.ratio), std::pair(&scaling.units, unit)}) {
        *vector = {builder, width};
        builder.launch(width, kernels::FillByLabel{multipliers.labels.data(), remains.data(), 1,
                                                   value, vector->data()});
    }
}

std::optional<Vectors> constant_multiplier(const linalg::Context& context,
                                           const linalg::SystemMatrix& matrix,
                                           const Multipliers& multipliers) {
    // A row's sum is at most some hundred roundings of the largest entry.
    constexpr double rounding = 10 * kernels::balanced_sum;
    const linalg::Context builder = context.builder();
    const Index* labels = multipliers.labels.data();
    const auto [sum, entry] =
        builder.reduce(matrix.rows(), kernels::MeasureMultiplierSums{matrix.for_setup(), labels});
    if (!(sum <= rounding * entry)) {
        return std::nullopt;
    }
    const std::vector<Index> on_host = device::to_host(builder.device, labels, matrix.rows());
    return Vectors{matrix.rows(), 1, {on_host.begin(), on_host.end()}};
}

void share_labels(device::Executor& builder, const linalg::IndexMap& map,
                  const Buffer<Index>& labels) {
    if (!map.comm.alone()) {
        comm::Halo(builder, map.comm, map.pattern).fetch(labels.data(), labels.data() + map.own());
    }
}

}  // namespace wavelane::solver
