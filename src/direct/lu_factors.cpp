#include "direct/lu_factors.hpp"

#include <numeric>
#include <utility>

#include "kernels/direct/list.hpp"

namespace wavelane::direct {
namespace {

using linalg::Buffer;

Buffer<Index> upload_indices(device::Executor& device, const std::vector<Long>& numbers) {
    return {device, std::vector<Index>(numbers.begin(), numbers.end())};
}

template <class T>
std::vector<T> on_host(device::Executor& device, const Buffer<T>& buffer) {
    return device::to_host(device, buffer.data(), buffer.size());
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

    [[nodiscard]] Columns transposed(device::Executor& device) const {
        const std::vector<Offset> offsets = on_host(device, offsets_);
        const std::vector<Index> rows = on_host(device, rows_);
        const std::vector<double> values = on_host(device, values_);
        const auto size = static_cast<Index>(offsets.size() - 1);
        Columns result(size, nonzeros());
        for (const Index row : rows) {
            ++result.offsets[row];
        }
        std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
        for (Long column = size - 1; column >= 0; --column) {
            for (Offset entry = offsets[column]; entry < offsets[column + 1]; ++entry) {
                const Long place = --result.offsets[rows[entry]];
                result.rows[place] = column;
                result.values[place] = values[entry];
            }
        }
        return result;
    }

private:
    Buffer<Offset> offsets_;
    Buffer<Index> rows_;
    Buffer<double> values_;
};

class LuInverse final : public linalg::Operator {
public:
    /// The columns of U and F are divided by the divisors.
    LuInverse(const linalg::Context& context, Factors factors, const std::vector<double>& divisors,
              bool of_transpose)
        : Operator(context, static_cast<Index>(factors.pivots.size())),
          lower_(context.device, std::move(factors.lower), std::vector(divisors.size(), 1.0)),
          upper_(context.device, std::move(factors.upper), divisors),
          between_blocks_(context.device, std::move(factors.between_blocks), divisors),
          row_order_(upload_indices(context.device, factors.row_order)),
          column_order_(upload_indices(context.device, factors.column_order)),
          block_starts_(upload_indices(context.device, factors.block_starts)),
          row_scales_(context.device, factors.row_scales),
          pivots_(context.device, factors.pivots),
          work_(context.device, size()),
          of_transpose_(of_transpose) {}

    void apply(const double* in, double* out) override {
        device::Executor& device = context().device;
        device.launch(size(),
                      kernels::LuGather{row_order_.data(), row_scales_.data(), in, work_.data()});
        device.launch(1, kernels::LuSubstitute{
                             lower_.view(), upper_.view(), between_blocks_.view(),
                             block_starts_.data(), static_cast<Index>(block_starts_.size() - 1),
                             lower_.nonzeros() + upper_.nonzeros() + between_blocks_.nonzeros(),
                             work_.data(), of_transpose_});
        device.launch(size(),
                      kernels::LuScatter{column_order_.data(), pivots_.data(), work_.data(), out});
    }

    /// With U and F as they are stored, the scaled and permuted matrix is (L U + F) D for the
    /// pivots D. Its transpose is D (Uᵀ Lᵀ + Fᵀ), which has the same form, with scales and pivots
    /// changing places.
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        device::Executor& device = context().device;
        const auto numbers = [&](const Buffer<Index>& buffer) {
            const std::vector<Index> host = on_host(device, buffer);
            return std::vector<Long>(host.begin(), host.end());
        };
        const std::vector<double> ones(size(), 1);
        Factors factors{.lower = upper_.transposed(device),
                        .upper = lower_.transposed(device),
                        .between_blocks = between_blocks_.transposed(device),
                        .row_order = numbers(column_order_),
                        .column_order = numbers(row_order_),
                        .block_starts = numbers(block_starts_),
                        .row_scales = on_host(device, pivots_),
                        .pivots = on_host(device, row_scales_)};
        return std::make_unique<LuInverse>(context(), std::move(factors), ones, !of_transpose_);
    }

private:
    DeviceFactor lower_;
    DeviceFactor upper_;
    DeviceFactor between_blocks_;
    Buffer<Index> row_order_;
    Buffer<Index> column_order_;
    Buffer<Index> block_starts_;
    Buffer<double> row_scales_;
    Buffer<double> pivots_;
    Buffer<double> work_;
    bool of_transpose_;
};

}  // namespace

std::unique_ptr<linalg::Operator> make_lu_inverse(const linalg::Context& context, Factors factors) {
    const std::vector<double> pivots = factors.pivots;
    return std::make_unique<LuInverse>(context, std::move(factors), pivots, false);
}

}  // namespace wavelane::direct
