#pragma once

// A caller's matrix, brought to the index types, the base and the memory that Solver takes.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "c/boundary.hpp"
#include "device/buffer.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::c {

/// A view of the caller's array, or of a copy.
template <class T>
struct Held {
    std::span<const T> view;
    device::Buffer<T> copy;
};

/// An index that does not fit becomes one that the solver refuses.
template <class To, class From>
To rebased(From value, int base) {
    if constexpr (std::is_floating_point_v<To>) {
        return value;
    } else {
        return value < base || value - base > std::numeric_limits<To>::max()
                   ? -1
                   : static_cast<To>(value - base);
    }
}

/// What it returns must not outlive it.
class Stager {
public:
    explicit Stager(const Device& device)
        : device_(device), host_(device.info().id == "cpu" ? device : Device::open("cpu")) {}

    [[nodiscard]] const Device& device() const { return device_; }

    template <class T>
    [[nodiscard]] bool is_on_device(std::span<const T> array) const {
        return !array.empty() && device::executor_of(device_).holds(array.data());
    }

    template <class T>
    [[nodiscard]] Held<T> on_host(std::span<const T> array) const {
        return hold<T>(array, 0, false, true);
    }

    /// The array from 0, on the device or the host. Indices are converted on the host.
    template <class To, class From>
    [[nodiscard]] Held<To> hold(std::span<const From> given, int base, bool to_device,
                                bool may_borrow) const {
        device::Executor& target = device::executor_of(to_device ? device_ : host_);
        const bool from_device = is_on_device(given);
        if constexpr (std::is_same_v<To, From>) {
            if (base == 0 && may_borrow && from_device == to_device) {
                return {given, {}};
            }
            if (base == 0 && (from_device || to_device)) {
                device::Buffer<To> copy(target, std::ssize(given));
                device::executor_of(device_).copy(copy.data(), given.data(), given.size());
                return owning(std::move(copy));
            }
        }
        device::Buffer<To> copy = converted<To>(from_device ? on_host(given).view : given, base);
        copy.move_to(target);
        return owning(std::move(copy));
    }

private:
    template <class T>
    static Held<T> owning(device::Buffer<T> copy) {
        const std::span<const T> view(copy.data(), copy.size());
        return {view, std::move(copy)};
    }

    template <class To, class From>
    [[nodiscard]] device::Buffer<To> converted(std::span<const From> given, int base) const {
        constexpr Offset entries_for_a_thread = 1 << 20;
        device::Executor& host = device::executor_of(host_);
        const Offset count = std::ssize(given);
        device::Buffer<To> copy(host, count);
        const From* from = given.data();
        To* to = copy.data();
        const auto threads = static_cast<int>(
            std::clamp<Offset>(count / entries_for_a_thread, 1, host.traits().serial_workers));
#pragma omp parallel for num_threads(threads) firstprivate(from, to, base)
        for (Offset k = 0; k < count; ++k) {
            to[k] = rebased<To>(from[k], base);
        }
        return copy;
    }

    Device device_;
    Device host_;
};

/// A matrix as the caller gave it. The solver finds its faults quickly, but only this can name them
/// in the caller's numbering.
template <class Offsets, class Columns>
struct GivenMatrix {
    std::span<const Offsets> offsets;
    std::span<const Columns> columns;
    std::span<const double> values;
    int base = 0;

    /// Comes first, since a wrong count would send the rest beyond the arrays.
    void check_ends(const Stager& stager) const {
        const auto read = [&](auto part) { return Offset{stager.on_host(part).view.front()}; };
        const Offset first = offsets.empty() ? base : read(offsets.first(1));
        const Offset last = offsets.empty() ? base : read(offsets.last(1));
        if (first != base || last != std::ssize(values) + base) {
            throw InputError(fmt::format(
                "the row offsets run from {} to {}; counted from {}, those of {} values run from "
                "{} to {}",
                first, last, base, values.size(), base, std::ssize(values) + base));
        }
    }

    /// Throws InputError for the first faulty row, if there is one.
    void check_rows(const Stager& stager, GlobalIndex first_row, GlobalIndex total_rows) const {
        const Held<Offsets> starts = stager.on_host(offsets);
        const Held<Columns> places = stager.on_host(columns);
        const Held<double> numbers = stager.on_host(values);
        const GivenMatrix host{starts.view, places.view, numbers.view, base};
        for (Index row = 0; row + 1 < std::ssize(offsets); ++row) {
            if (const std::string fault = host.fault_of(row, total_rows); !fault.empty()) {
                throw InputError(fmt::format("row {} of the matrix, counted from {}, {}",
                                             first_row + row + base, base, fault));
            }
        }
    }

    [[nodiscard]] std::string fault_of(Index row, GlobalIndex total_rows) const {
        const Offset first = offsets[row];
        const Offset end = offsets[row + 1];
        if (end < first || end > std::ssize(values) + base) {
            return fmt::format("runs from offset {} to {}; offsets must ascend up to {}", first,
                               end, std::ssize(values) + base);
        }
        double magnitudes = 0;
        for (Offset entry = first - base; entry < end - base; ++entry) {
            if (columns[entry] < base || columns[entry] - base >= total_rows) {
                return fmt::format("has column {}; a square matrix of this size has {} to {}",
                                   columns[entry], base, total_rows - 1 + base);
            }
            if (!std::isfinite(values[entry])) {
                return fmt::format("has {} in column {}; values must be finite", values[entry],
                                   columns[entry]);
            }
            magnitudes += std::fabs(values[entry]);
        }
        return std::isinf(magnitudes) ? "has values whose sum overflows; scale the matrix down"
                                      : "";
    }
};

inline Index checked_rows(std::int64_t rows) {
    if (rows < 0 || rows > max_rows) {
        throw InputError(
            fmt::format("the matrix cannot have {} rows; the limit is {}", rows, max_rows));
    }
    return static_cast<Index>(rows);
}

template <class Offsets, class Columns>
GivenMatrix<Offsets, Columns> given_matrix(std::int64_t rows, std::int64_t nonzeros,
                                           const Offsets* offsets, const Columns* columns,
                                           const double* values, int base) {
    check_base(base);
    return {span_of(offsets, checked_rows(rows) > 0 ? rows + 1 : 0, "the array of row offsets"),
            span_of(columns, nonzeros, "the array of columns"),
            span_of(values, nonzeros, "the array of values"), base};
}

/// A matrix on the host, counted from 0, as a lone process or as one of several gives it to Solver.
struct HostMatrix {
    template <class Given>
    HostMatrix(const Given& given, bool alone)
        : offsets(from_zero<Offset>(given.offsets, given.base)),
          values(given.values.begin(), given.values.end()) {
        if (alone) {
            columns = from_zero<Index>(given.columns, given.base);
        } else {
            columns = from_zero<GlobalIndex>(given.columns, given.base);
        }
    }

    [[nodiscard]] decltype(SolverOptions::preconditioner_matrix) view() const {
        if (const auto* whole = std::get_if<std::vector<Index>>(&columns)) {
            return CsrView{offsets, *whole, values};
        }
        return LocalRowsView{offsets, std::get<std::vector<GlobalIndex>>(columns), values};
    }

    template <class To, class From>
    static std::vector<To> from_zero(std::span<const From> given, int base) {
        std::vector<To> copy(given.size());
        std::ranges::transform(given, copy.begin(),
                               [base](From index) { return rebased<To>(index, base); });
        return copy;
    }

    std::vector<Offset> offsets;
    std::variant<std::vector<Index>, std::vector<GlobalIndex>> columns;
    std::vector<double> values;
};

}  // namespace wavelane::c
