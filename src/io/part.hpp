#pragma once

#include <tuple>
#include <utility>
#include <vector>

#include "io/allocation.hpp"
#include "io/row_split.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::io {

/// Row or column numbers, of 32 bits on one process and of 64 on several.
class Numbers {
public:
    explicit Numbers(const RowSplit& split) : is_wide_(!split.comm.alone()) {}

    /// Calls `use` with the vector that holds them.
    template <typename Use>
    decltype(auto) visit(Use use) {
        return is_wide_ ? use(wide_) : use(narrow_);
    }

    /// The vector that holds them, where `visit` has told its type.
    template <typename Number>
    std::vector<Number>& held() {
        return std::get<std::vector<Number>&>(std::tie(narrow_, wide_));
    }

    GlobalIndex operator[](std::size_t place) const {
        return is_wide_ ? wide_[place] : narrow_[place];
    }
    void set(std::size_t place, GlobalIndex number) {
        if (is_wide_) {
            wide_[place] = number;
        } else {
            narrow_[place] = static_cast<Index>(number);
        }
    }
    /// As append_toward.
    void append(Offset claimed, GlobalIndex number) {
        if (is_wide_) {
            append_toward(claimed, wide_, number);
        } else {
            append_toward(claimed, narrow_, static_cast<Index>(number));
        }
    }
    void resize(std::size_t count) {
        visit([count](auto& numbers) { resize_large(numbers, count); });
    }

    /// Only one process has these.
    std::vector<Index> narrow() && { return std::move(narrow_); }
    std::vector<GlobalIndex> wide() && {
        return is_wide_ ? std::move(wide_)
                        : std::vector<GlobalIndex>(narrow_.begin(), narrow_.end());
    }

private:
    bool is_wide_;
    std::vector<Index> narrow_;
    std::vector<GlobalIndex> wide_;
};

/// What a reader or a generator makes on one rank: a window of the rows, and of what comes with
/// them.
struct Part {
    GlobalIndex row_count = 0;  ///< Of the whole matrix.
    GlobalIndex column_count = 0;
    Window window;
    Numbers columns;
    std::vector<Offset> row_offsets{0};
    std::vector<double> values;
    Vectors rhs;
    Vectors near_nullspace;
    int block_size = 1;
    ImaginaryParts imaginary;

    [[nodiscard]] Index rows() const { return static_cast<Index>(window.count()); }

    /// For a part that one process made alone.
    Problem whole() && {
        return {.matrix = {static_cast<Index>(column_count), std::move(row_offsets),
                           std::move(columns).narrow(), std::move(values)},
                .rhs = std::move(rhs),
                .near_nullspace = std::move(near_nullspace),
                .block_size = block_size,
                .imaginary = std::move(imaginary)};
    }
};

}  // namespace wavelane::io
