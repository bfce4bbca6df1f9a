#include "linalg/fields.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "kernels/fields/list.hpp"
#include "linalg/ghost_values.hpp"

namespace wavelane::linalg {
namespace {

/// A field's error is never asked to fall below the stopping test's allowance times this, beside
/// the field that has most effect on the equations. That leaves four digits for the
/// preconditioner's gain above double's rounding.
constexpr double finest_tolerance = 1e-14;
/// A preconditioner may mix a little of the other fields even into one that depends on none.
constexpr double least_coupling = 1e-12;

}  // namespace

Fields::Fields(const Context& context, Buffer<Index> labels, int count,
               const kernels::Csr& prepared, const IndexMap& map, const double* weights,
               const double* units, bool saddle_point)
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
    couplings_.fill(std::vector<double>(count, 1));
    // The two blocks of a saddle point have been brought to one size.
    if (!saddle_point || count > 2) {
        measure_coupling(prepared, map);
    }
    labels_.move_to(context.device);
}

void Fields::measure_coupling(const kernels::Csr& prepared, const IndexMap& map) {
    device::Executor& builder = context_.device.builder();
    const Buffer<Index> labels(builder, prepared.width());
    builder.copy(labels.data(), labels_.data(), rows_);
    if (!map.comm.alone()) {
        comm::Halo(builder, map.comm, map.pattern).fetch(labels.data(), labels.data() + rows_);
    }
    const Buffer<double> diagonal(builder, prepared.width());
    builder.launch(rows_, kernels::ExtractDiagonal{prepared, diagonal.data()});
    fetch_ghosts(builder, map, diagonal.data());
    const Offset count = std::ssize(sizes_);
    const auto found = Buffer<std::int32_t>::zeros(builder, 2 * count);
    builder.launch(rows_, kernels::MeasureCoupling{prepared, labels.data(), diagonal.data(),
                                                   found.data(), found.data() + count});
    for (int side = 0; side < 2; ++side) {
        std::ranges::transform(device::to_host(builder, found.data() + side * count, count),
                               couplings_[side].begin(), [](std::int32_t bits) {
                                   return std::max<double>(std::bit_cast<float>(bits),
                                                           least_coupling);
                               });
        context_.comm.reduce(couplings_[side], comm::Join::largest);
    }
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

std::vector<double> Fields::weights_for(const double* x, double tolerance, bool transposed) const {
    const std::vector<double> largest = largest_by_field(x, nullptr);
    const std::vector<double>& effects = effects_[transposed ? 1 : 0];
    const auto larger = [](double a, double b) { return std::max(a, b); };
    const double strongest = std::transform_reduce(largest.begin(), largest.end(), effects.begin(),
                                                   0.0, larger, std::multiplies());
    const double least_effect = strongest * std::min(1.0, finest_tolerance / tolerance);
    const double of_all = std::ranges::max(largest);
    std::vector<double> weights(largest.size(), 1);
    for (std::size_t field = 0; field < largest.size(); ++field) {
        const double coupling = couplings_[transposed ? 1 : 0][field];
        const double size = std::max(largest[field], coupling * least_effect / effects[field]);
        if (size > 0 && size < of_all) {
            weights[field] = of_all / size;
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
