#include "direct/klu.hpp"

#include <klu.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <numeric>
#include <vector>

#include "direct/lu_factors.hpp"

namespace wavelane::direct {
namespace {

static_assert(std::is_same_v<Long, SuiteSparse_long>);

Columns by_columns(const CsrView& matrix, double scale) {
    Columns result(matrix.rows(), matrix.nonzeros());
    for (const Index column : matrix.columns) {
        ++result.offsets[column];
    }
    std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
    for (Index row = matrix.rows() - 1; row >= 0; --row) {
        for (Offset entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
            const Long place = --result.offsets[matrix.columns[entry]];
            result.rows[place] = row;
            result.values[place] = scale * matrix.values[entry];
        }
    }
    return result;
}

std::vector<double> diagonal_of(const Columns& factor) {
    std::vector<double> diagonal(factor.offsets.size() - 1);
    for (Long column = 0; column < std::ssize(diagonal); ++column) {
        for (Long entry = factor.offsets[column]; entry < factor.offsets[column + 1]; ++entry) {
            if (factor.rows[entry] == column) {
                diagonal[column] = factor.values[entry];
            }
        }
    }
    return diagonal;
}

/// Raises each pivot that vanishes beside its column of U to that column's size. Returns false
/// unless there are such, and a gap between them and the others: without one the matrix is only
/// ill-conditioned.
bool pin_vanishing(const Columns& upper, std::vector<double>& pivots) {
    constexpr double vanishing = 1e-11;
    constexpr double sound = 1e-7;
    bool pinned = false;
    for (Long column = 0; column < std::ssize(pivots); ++column) {
        double largest = 0;
        for (Long entry = upper.offsets[column]; entry < upper.offsets[column + 1]; ++entry) {
            largest = std::max(largest, std::fabs(upper.values[entry]));
        }
        if (std::fabs(pivots[column]) <= vanishing * largest) {
            pivots[column] = largest;
            pinned = true;
        } else if (std::fabs(pivots[column]) < sound * largest) {
            return false;
        }
    }
    return pinned;
}

/// KLU's own factors, and then our copy of them.
constexpr double bytes_per_entry = 40;

class KluAnalysis final : public Analysis {
public:
    explicit KluAnalysis(const CsrView& pattern) {
        klu_l_defaults(&common_);
        Columns columns = by_columns(pattern, 1);
        symbolic_ =
            klu_l_analyze(pattern.rows(), columns.offsets.data(), columns.rows.data(), &common_);
        if (symbolic_ == nullptr) {
            throw std::bad_alloc();  // The pattern was checked, so nothing else can fail.
        }
    }
    KluAnalysis(const KluAnalysis&) = delete;
    KluAnalysis& operator=(const KluAnalysis&) = delete;
    ~KluAnalysis() override { klu_l_free_symbolic(&symbolic_, &common_); }

    [[nodiscard]] FactorCost cost() const override {
        const double entries = symbolic_->lnz + symbolic_->unz;
        return {symbolic_->est_flops, entries, bytes_per_entry * entries,
                klu_seconds(static_cast<double>(symbolic_->n), entries, symbolic_->est_flops)};
    }

    std::unique_ptr<Operator> invert(const Context& context, const CsrView& matrix, double scale,
                                     VanishingPivots vanishing) override;

private:
    klu_l_common common_{};
    klu_l_symbolic* symbolic_ = nullptr;
};

std::unique_ptr<Operator> KluAnalysis::invert(const Context& context, const CsrView& matrix,
                                              double scale, VanishingPivots vanishing) {
    klu_l_common* common = &common_;
    klu_l_symbolic* symbolic = symbolic_;
    const auto release = [common](klu_l_numeric* old) { klu_l_free_numeric(&old, common); };
    Columns columns = by_columns(matrix, scale);
    std::unique_ptr<klu_l_numeric, decltype(release)> numeric(nullptr, release);
    // KLU's own threshold keeps the factors sparse, but a chain of such pivots can ruin them.
    constexpr double least_reciprocal_growth = 1e-10;
    for (const double threshold : {1e-3, 0.1, 1.0}) {
        common->tol = threshold;
        numeric.reset();
        numeric.reset(klu_l_factor(columns.offsets.data(), columns.rows.data(),
                                   columns.values.data(), symbolic, common));
        if (!numeric ||
            klu_l_rgrowth(columns.offsets.data(), columns.rows.data(), columns.values.data(),
                          symbolic, numeric.get(), common) == 0 ||
            common->rgrowth >= least_reciprocal_growth) {
            break;
        }
    }
    if (common->status == KLU_SINGULAR) {
        return nullptr;
    }
    if (!numeric) {
        throw std::bad_alloc();
    }
    const Index n = matrix.rows();
    Factors f{{n, numeric->lnz},     {n, numeric->unz},    {n, numeric->nzoff},
              std::vector<Long>(n),  std::vector<Long>(n), std::vector<Long>(symbolic->nblocks + 1),
              std::vector<double>(n)};
    klu_l_extract(numeric.get(), symbolic, f.lower.offsets.data(), f.lower.rows.data(),
                  f.lower.values.data(), f.upper.offsets.data(), f.upper.rows.data(),
                  f.upper.values.data(), f.between_blocks.offsets.data(),
                  f.between_blocks.rows.data(), f.between_blocks.values.data(), f.row_order.data(),
                  f.column_order.data(), f.row_scales.data(), f.block_starts.data(), common);
    numeric.reset();
    f.pivots = diagonal_of(f.upper);
    if (vanishing == VanishingPivots::pinned && !pin_vanishing(f.upper, f.pivots)) {
        return nullptr;
    }
    return make_lu_inverse(context, std::move(f));
}

}  // namespace

double klu_seconds(double rows, double factor_entries, double flops) {
    // Fitted to circuits and networks of up to 1e5 rows, on one Zen 3 core.
    return 5e-7 * rows + 4e-8 * factor_entries + 7e-10 * flops;
}

std::unique_ptr<Analysis> analyse_with_klu(const CsrView& pattern) {
    return std::make_unique<KluAnalysis>(pattern);
}

}  // namespace wavelane::direct
