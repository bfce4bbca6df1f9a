#include "workloads/electrode/inverse.hpp"

#include "workloads/electrode/long_cell.hpp"
#include "workloads/electrode/tree.hpp"

namespace wavelane::electrode {

using namespace kernels::electrode;

ApproximateInverse::ApproximateInverse(const Context& context, const Cell& cell)
    : FusedOperator(context, std::max(Share::of_atoms(cell.size(), context.comm).count, 1)),
      device_(context.device),
      size_(cell.size()),
      rows_(context, size_) {
    Executor& device = context.device;
    const std::vector<Index> columns =
        find_stencils(cell, context.comm.rank(), context.comm.size());
    stencil_shares_ = Buffer<double>(device, columns.size());
    if (is_long(cell)) {
        std::vector<Index> filled = columns;
        values_ = upload(device, factor_with_images(cell, filled));
        columns_ = upload(device, filled);
    } else {
        columns_ = upload(device, columns);
        values_ = Buffer<float>(device, columns.size() * cluster);
        const DeviceSites atoms(device, cell.atoms);
        const Buffer<double> screening = upload(device, cell.screening);
        device.launch(static_cast<Index>(columns.size() / stencil),
                      FactorStencils{atoms.view(), cell.periods, screening.data(), columns_.data(),
                                     values_.data()});
        device.wait();
    }

    std::vector<Index> starts(size_ + 1);
    for (const Index column : columns) {
        starts[column + 1] += column >= 0 ? 1 : 0;
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    transposed_starts_ = upload(device, starts);
    std::vector<Index> entries(starts.back());
    for (Index entry = 0; entry < std::ssize(columns); ++entry) {
        if (columns[entry] >= 0) {
            entries[starts[columns[entry]]++] = entry;
        }
    }
    transposed_entries_ = upload(device, entries);

    const Buffer<double> ones = upload(device, Vector(size_, 1.0));
    multiply(ones.data());
    Vector shares = device::to_host(device, rows_.partial(), size_);
    const double total = std::reduce(shares.begin(), shares.end());
    Vector noise(size_);
    for (Index i = 0; i < size_; ++i) {
        shares[i] /= total;
        noise[i] = kernels::noise(i + 1);
    }
    shares_ = upload(device, rows_.part_of(shares));
    gain_ = largest_response(noise) / root_mean_square(noise);
}

double* ApproximateInverse::multiply(const double* x) {
    device_.launch(static_cast<Index>(columns_.size() / stencil),
                   ApplyStencils{columns_.data(), values_.data(), x, stencil_shares_.data()});
    device_.launch(size_, CollectShares{{},
                                        transposed_starts_.data(),
                                        transposed_entries_.data(),
                                        stencil_shares_.data(),
                                        rows_.partial(),
                                        rows_.moments()});
    return rows_.add_up();
}

kernels::AnyVector ApproximateInverse::apply_and_dot(const double* x, double* /*out*/,
                                                     double* dot) {
    double* y = multiply(rows_.gather(x));
    device_.launch(rows_.count(), Project{{}, rows_.moments(), shares_.data(), nullptr, x, y, dot});
    return y;
}

double ApproximateInverse::largest_response(const Vector& potentials) {
    const Buffer<double> x = upload(device_, rows_.part_of(potentials));
    return rows_.context().reduce(
        rows_.count(),
        kernels::LargestMagnitude{
            {}, apply_and_dot(x.data(), nullptr, device_.ignored_result()), nullptr});
}

}  // namespace wavelane::electrode
