#pragma once

#include <cstdint>

#include "linalg/context.hpp"
#include "wavelane/error.hpp"

namespace wavelane::linalg {

/// A matrix in the sliced format, converted on the device from any source of rows.
template <class Stored>
class SlicedMatrix {
public:
    SlicedMatrix() = default;

    /// Lays out the slices. `fill` then stores the entries.
    template <class Rows>
    SlicedMatrix(device::Executor& device, const Rows& source, Index rows, Index columns)
        : grid_{rows, columns, 0} {
        choose_lanes(device, source);
        const Index count = grid_.slice_count();
        device.launch(rows, kernels::ClassifySlices<Rows>{source, grid_, plans_.data()});
        const Buffer<Offset> starts(device, Offset{count} + 1);
        device.launch(count, kernels::SizeSlices{plans_.data(), starts.data()});
        const Offset size = device.scan(starts.data(), count);
        slices_ = {device, count};
        device.launch(count, kernels::PlaceSlices{plans_.data(), starts.data(), slices_.data()});
        bases_ = {device, totals_.steps};
        offsets_ = {device, Offset{kernels::SizeSlices::units(size)} * kernels::slice_lanes};
        values_ = {device, totals_.steps * kernels::slice_lanes};
    }

    /// Stores the entries of a source with the same pattern. With tails, float values keep the
    /// digits that they would lose.
    template <class Rows>
    void fill(device::Executor& device, const Rows& source, bool with_tails = false) {
        if (with_tails != (tails_.size() > 0)) {
            tails_ =
                with_tails ? Buffer<std::int32_t>(device, values_.size()) : Buffer<std::int32_t>();
        }
        device.launch(grid_.first_row(grid_.slice_count()),
                      kernels::FillSlices<Rows, Stored>{
                          source, grid_, plans_.data(), slices_.data(), bases_.data(),
                          offsets_.data(), values_.data(), tails_.data()});
    }

    /// Brings the matrix from a device's builder to that device, where it cannot be filled again.
    void move_to(device::Executor& device) {
        slices_.move_to(device);
        bases_.move_to(device);
        offsets_.move_to(device);
        values_.move_to(device);
        tails_.move_to(device);
    }

    /// A copy on the builder of the device that has the matrix.
    [[nodiscard]] SlicedMatrix copy_on_builder(device::Executor& device) const {
        const auto fetch = [&device]<class T>(const Buffer<T>& buffer) {
            Buffer<T> copy =
                buffer.size() > 0 ? Buffer<T>(device.builder(), buffer.size()) : Buffer<T>();
            device.copy(copy.data(), buffer.data(), buffer.size());
            return copy;
        };
        SlicedMatrix copy;
        copy.grid_ = grid_;
        copy.totals_ = totals_;
        copy.slices_ = fetch(slices_);
        copy.bases_ = fetch(bases_);
        copy.offsets_ = fetch(offsets_);
        copy.values_ = fetch(values_);
        copy.tails_ = fetch(tails_);
        return copy;
    }

    /// The matrix as rounded to Stored.
    [[nodiscard]] kernels::Sliced<Stored> view() const {
        return {.slices = slices_.data(),
                .bases = bases_.data(),
                .offsets = offsets_.data(),
                .values = values_.data(),
                .tails = nullptr,
                .rows = grid_.rows,
                .columns = grid_.columns,
                .slice_count = grid_.slice_count(),
                .lane_shift = grid_.lane_shift,
                .nonzeros = totals_.nonzeros,
                .bytes = slices_.bytes() + bases_.bytes() + offsets_.bytes() + values_.bytes()};
    }
    [[nodiscard]] kernels::Sliced<Stored> view_with_tails() const {
        kernels::Sliced<Stored> exact = view();
        exact.tails = tails_.data();
        exact.bytes += tails_.bytes();
        return exact;
    }
    [[nodiscard]] Offset bytes() const {
        return slices_.size() > 0 ? view_with_tails().bytes + plans_.bytes() : 0;
    }

private:
    /// Gives each row more lanes while that saves much padding, or feeds idle hardware.
    template <class Rows>
    void choose_lanes(device::Executor& device, const Rows& source) {
        constexpr int widest_shift = 5;
        constexpr Offset most_steps = INT32_MAX;
        constexpr double short_lane = 6;
        const auto measure = [&](int lane_shift) {
            grid_.lane_shift = lane_shift;
            plans_ = {device, grid_.slice_count()};
            totals_ = device.reduce(grid_.slice_count(),
                                    kernels::MeasureSlices<Rows>{source, grid_, plans_.data()});
        };
        measure(0);
        const double mean_length = static_cast<double>(totals_.nonzeros) / grid_.rows;
        int shift = 0;
        while (shift < widest_shift && (Offset{grid_.rows} << shift) < device.traits().busy_lanes &&
               mean_length > short_lane * (1 << shift)) {
            ++shift;
        }
        if (shift > 0) {
            measure(shift);
        }
        while (shift < widest_shift &&
               totals_.steps * kernels::slice_lanes > 2 * totals_.nonzeros) {
            const Offset steps = totals_.steps;
            measure(++shift);
            if (5 * totals_.steps >= 4 * steps) {
                measure(--shift);
                break;
            }
        }
        if (totals_.steps > most_steps) {
            throw InputError("the matrix has too many entries: with padding, the limit is 2^36");
        }
    }

    kernels::SliceGrid grid_{};
    kernels::SliceTotals totals_;
    Buffer<kernels::SlicePlan> plans_;
    Buffer<kernels::Slice> slices_;
    Buffer<Index> bases_;
    Buffer<std::int16_t> offsets_;
    Buffer<Stored> values_;
    Buffer<std::int32_t> tails_;
};

template <class Stored, class Rows>
SlicedMatrix<Stored> to_sliced(device::Executor& device, const Rows& source, Index rows,
                               Index columns) {
    SlicedMatrix<Stored> matrix(device, source, rows, columns);
    matrix.fill(device, source);
    return matrix;
}

}  // namespace wavelane::linalg
