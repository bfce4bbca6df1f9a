#include "sparse/direct.hpp"

#include <klu.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <numeric>
#include <vector>

#include "kernels/sparse/lu.hpp"

namespace wavelane::sparse {
namespace {

using Long = SuiteSparse_long;

/// Compressed sparse columns in KLU's types. It wants arrays even for no entries, hence the spare.
struct Columns {
    std::vector<Long> offsets;
    std::vector<Long> rows;
    std::vector<double> values;

    Columns(Index columns, Long entries)
        : offsets(Offset{columns} + 1), rows(entries + 1), values(entries + 1) {}
};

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

struct Factors {
    Columns lower;
    Columns upper;
    Columns between_blocks;
    std::vector<Long> row_order;
    std::vector<Long> column_order;
    std::vector<Long> block_starts;
    std::vector<double> row_scales;
};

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

Buffer<Index> upload_indices(device::Executor& device, const std::vector<Long>& numbers) {
    return {device, std::vector<Index>(numbers.begin(), numbers.end())};
}

/// A factor without its diagonal, each column divided by its divisor.
class DeviceFactor {
public:
    DeviceFactor(device::Executor& device, Columns factor, const std::vector<double>& divisors) {
        std::vector<Offset> offsets{0};
        Long kept = 0;
        for (Long column = 0; column < std::ssize(divisors); ++column) {
            for (Long entry = factor.offsets[column]; entry < factor.offsets[column + 1]; ++entry) {
                if (factor.rows[entry] != column) {
                    factor.rows[kept] = factor.rows[entry];
                    factor.values[kept++] = factor.values[entry] / divisors[column];
                }
            }
            offsets.push_back(kept);
        }
        factor.rows.resize(kept);
        factor.values.resize(kept);
        offsets_ = {device, offsets};
        rows_ = upload_indices(device, factor.rows);
        values_ = {device, factor.values};
    }

    [[nodiscard]] kernels::FactorColumns view() const {
        return {offsets_.data(), rows_.data(), values_.data()};
    }
    [[nodiscard]] Offset nonzeros() const { return values_.size(); }

private:
    Buffer<Offset> offsets_;
    Buffer<Index> rows_;
    Buffer<double> values_;
};

class LuInverse final : public Operator {
public:
    LuInverse(const Context& context, Factors factors, const std::vector<double>& pivots)
        : context_(context),
          rows_(static_cast<Index>(pivots.size())),
          lower_(context.device, std::move(factors.lower), std::vector(pivots.size(), 1.0)),
          upper_(context.device, std::move(factors.upper), pivots),
          between_blocks_(context.device, std::move(factors.between_blocks), pivots),
          row_order_(upload_indices(context.device, factors.row_order)),
          column_order_(upload_indices(context.device, factors.column_order)),
          block_starts_(upload_indices(context.device, factors.block_starts)),
          row_scales_(context.device, factors.row_scales),
          pivots_(context.device, pivots),
          work_(context.device, rows_),
          y_(context.device, rows_) {}

    kernels::AnyVector apply(const double* x, double* dot) override {
        device::Executor& device = context_.device;
        device.launch(rows_,
                      kernels::LuGather{row_order_.data(), row_scales_.data(), x, work_.data()});
        device.launch(1, kernels::LuSubstitute{
                             lower_.view(), upper_.view(), between_blocks_.view(),
                             block_starts_.data(), static_cast<Index>(block_starts_.size() - 1),
                             lower_.nonzeros() + upper_.nonzeros() + between_blocks_.nonzeros(),
                             work_.data()});
        device.launch(rows_, kernels::LuScatter{column_order_.data(), pivots_.data(), work_.data(),
                                                y_.data()});
        device.launch(rows_, kernels::Dot{{}, x, y_.data(), dot});
        return y_.data();
    }

private:
    Context context_;
    Index rows_;
    DeviceFactor lower_;
    DeviceFactor upper_;
    DeviceFactor between_blocks_;
    Buffer<Index> row_order_;
    Buffer<Index> column_order_;
    Buffer<Index> block_starts_;
    Buffer<double> row_scales_;
    Buffer<double> pivots_;
    Buffer<double> work_;
    Buffer<double> y_;
};

}  // namespace

struct DirectAnalysis::Ordering {
    klu_l_common common{};
    klu_l_symbolic* symbolic = nullptr;
};

DirectAnalysis::DirectAnalysis(const CsrView& pattern) : ordering_(std::make_unique<Ordering>()) {
    klu_l_defaults(&ordering_->common);
    Columns columns = by_columns(pattern, 1);
    ordering_->symbolic = klu_l_analyze(pattern.rows(), columns.offsets.data(), columns.rows.data(),
                                        &ordering_->common);
    if (ordering_->symbolic == nullptr) {
        throw std::bad_alloc();  // The pattern was checked, so nothing else can fail.
    }
}

DirectAnalysis::~DirectAnalysis() {
    klu_l_free_symbolic(&ordering_->symbolic, &ordering_->common);
}

double DirectAnalysis::flops() const {
    return ordering_->symbolic->est_flops;
}

double DirectAnalysis::factor_entries() const {
    return ordering_->symbolic->lnz + ordering_->symbolic->unz;
}

std::unique_ptr<Operator> DirectAnalysis::invert(const Context& context, const CsrView& matrix,
                                                 double scale, VanishingPivots vanishing) const {
    klu_l_common* common = &ordering_->common;
    klu_l_symbolic* symbolic = ordering_->symbolic;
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
    std::vector<double> pivots = diagonal_of(f.upper);
    if (vanishing == VanishingPivots::pinned && !pin_vanishing(f.upper, pivots)) {
        return nullptr;
    }
    return std::make_unique<LuInverse>(context, std::move(f), pivots);
}

}  // namespace wavelane::sparse
