#include "linalg/fields.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "kernels/fields/list.hpp"

namespace wavelane::linalg {
namespace {

/// A field's estimated error is never asked to fall below the stopping test's allowance times this,
/// beside the largest terms of any field. That leaves four digits for the
/// preconditioner's gain above double's rounding.
constexpr double finest_tolerance = 1e-14;

}  // namespace

Fields::Fields(const Context& context, Buffer<Index> labels, int count,
               const kernels::Csr& prepared, const double* weights, const double* units,
               bool saddle_point)
    : context_(context), rows_(prepared.rows), labels_(std::move(labels)) {
    for (int field = 0; field < count; ++field) {
        kernels::MeasureField kernel{
            prepared,     labels_.data(), field, 1 + rows_ / kernels::MeasureField::sampled_rows,
            saddle_point, weights,        units};
        kernels::FieldSums sums = context.builder().reduce(rows_, kernel);
        if (sums.scaled_rows < std::min(sums.rows, 8.0)) {
            kernel.stride = 1;
            sums = context.builder().reduce(rows_, kernel);
        }
        sizes_.push_back(static_cast<GlobalIndex>(sums.rows));
        const bool measured = sums.scaled_rows > 0;
        effects_[0].push_back(measured ? std::exp(sums.by_units / sums.scaled_rows) : 0);
        effects_[1].push_back(measured ? std::exp(sums.by_weights / sums.scaled_rows) : 0);
    }
    labels_.move_to(context.device);
}

std::vector<double> Fields::largest_by_field(kernels::AnyVector x, const double* units) const {
    std::vector<double> largest(sizes_.size());
    for (Index field = 0; field < std::ssize(sizes_); ++field) {
        largest[field] = context_.device.reduce(
            rows_, kernels::LargestInField{{}, labels_.data(), field, x, units});
    }
    context_.comm.reduce(largest, comm::Join::largest);
    return largest;
}

void Fields::fill(std::span<const double> values, double* y) const {
    const Buffer<double> table(context_.device, values);
    context_.device.launch(rows_, kernels::FillByField{labels_.data(), table.data(), y});
}

Fields::Weights Fields::weights_for(const double* x, double tolerance, bool transposed) const {
    const std::vector<double> largest = largest_by_field(x, nullptr);
    const std::vector<double>& effects = effects_[transposed ? 1 : 0];
    // The rounding of the largest terms passes from field to field.
    const std::size_t count = largest.size();
    double terms = 0;
    for (std::size_t field = 0; field < count; ++field) {
        terms = std::max(terms, largest[field] * effects[field]);
    }
    const double resolved = std::min(1.0, finest_tolerance / tolerance);
    const double of_all = std::ranges::max(largest);
    Weights weights{std::vector<double>(count, 1)};
    for (std::size_t field = 0; field < count; ++field) {
        const double size = std::max(largest[field], resolved * terms / effects[field]);
        if (size > 0 && size < of_all) {
            weights.of_fields[field] = of_all / size;
        }
        weights.has_zero_field |= largest[field] == 0;
        if (largest[field] > 0) {
            weights.least_share =
                std::min(weights.least_share, largest[field] / std::min(size, of_all));
        }
    }
    return weights;
}

double Fields::largest(kernels::AnyVector x, const double* units,
                       std::span<const double> weights) const {
    std::vector<double> largest = largest_by_field(x, units);
    std::ranges::transform(largest, weights, largest.begin(), std::multiplies());
    return std::ranges::max(largest);
}

}  // namespace wavelane::linalg
