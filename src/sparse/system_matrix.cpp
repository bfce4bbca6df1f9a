#include "sparse/system_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "device/stopwatch.hpp"
#include "wavelane/error.hpp"

namespace wavelane::sparse {
namespace {

void check_sizes(const CsrView& matrix) {
    if (matrix.row_offsets.size() < 2) {
        throw InputError("the matrix has no rows; give one more row offset than there are rows");
    }
    if (matrix.row_offsets.size() - 1 > max_rows) {
        throw InputError(fmt::format("the matrix has more than the limit of {} rows", max_rows));
    }
    if (matrix.columns.size() != matrix.values.size()) {
        throw InputError(fmt::format("the matrix has {} columns for its {} values; give one each",
                                     matrix.columns.size(), matrix.values.size()));
    }
    if (matrix.row_offsets.front() != 0 || matrix.row_offsets.back() != matrix.nonzeros()) {
        throw InputError(
            fmt::format("the row offsets run from {} to {}; they must run from 0 to the {} values",
                        matrix.row_offsets.front(), matrix.row_offsets.back(), matrix.nonzeros()));
    }
}

std::string fault_of_row(const CsrView& matrix, Index row) {
    const Offset first = matrix.row_offsets[row];
    const Offset end = matrix.row_offsets[row + 1];
    if (first < 0 || end < first || end > matrix.nonzeros()) {
        return fmt::format("runs from offset {} to {}; offsets must ascend up to {}", first, end,
                           matrix.nonzeros());
    }
    for (Offset entry = first; entry < end; ++entry) {
        const Index column = matrix.columns[entry];
        if (column < 0 || column >= matrix.rows()) {
            return fmt::format("has column {}; a square matrix of this size has 0 to {}", column,
                               matrix.rows() - 1);
        }
        if (!std::isfinite(matrix.values[entry])) {
            return fmt::format("has {} in column {}; values must be finite", matrix.values[entry],
                               column);
        }
    }
    return "has values whose sum overflows; scale the matrix down";
}

CsrMatrix sort_and_merge(const CsrView& matrix) {
    CsrMatrix sorted{.column_count = matrix.rows()};
    sorted.row_offsets.reserve(matrix.row_offsets.size());
    sorted.columns.reserve(matrix.columns.size());
    sorted.values.reserve(matrix.values.size());
    std::vector<std::pair<Index, Offset>> entries;
    for (Index row = 0; row < matrix.rows(); ++row) {
        entries.clear();
        for (Offset entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
            entries.emplace_back(matrix.columns[entry], entry);
        }
        std::sort(entries.begin(), entries.end());
        Index previous = -1;
        for (const auto& [column, entry] : entries) {
            if (column != previous) {
                sorted.columns.push_back(column);
                sorted.values.push_back(0);
            }
            sorted.values.back() += matrix.values[entry];
            previous = column;
        }
        sorted.row_offsets.push_back(sorted.nonzeros());
    }
    return sorted;
}

}  // namespace

double unit_scale(double magnitude) {
    constexpr int widest = 1022;
    return magnitude > 0 ? std::ldexp(1.0, std::clamp(-std::ilogb(magnitude), -widest, widest)) : 1;
}

SystemMatrix::SystemMatrix(Context context, const CsrView& matrix)
    : context_(context), given_(matrix) {
    check_sizes(matrix);
    upload(true);
    inspect();
    if (findings_.first_unsorted_row != kernels::Findings::none) {
        sorted_ = sort_and_merge(matrix);
        upload(true);
        inspect();
    }
}

void SystemMatrix::update_values(std::span<const double> values) {
    if (values.size() != given_.values.size()) {
        throw InputError(fmt::format("there are {} new values for a pattern of {}; give one each",
                                     values.size(), given_.values.size()));
    }
    const auto take = [this](std::span<const double> chosen) {
        given_.values = chosen;
        if (sorted_) {
            std::ranges::copy(sort_and_merge(given_).values, sorted_->values.begin());
        }
        upload_seconds_ = 0;
        upload(false);
    };
    const std::span<const double> old = given_.values;
    take(values);
    try {
        inspect();
    } catch (const InputError&) {
        take(old);
        throw;
    }
}

void SystemMatrix::upload(bool with_pattern) {
    const device::Stopwatch watch;
    if (with_pattern) {
        offsets_ = {context_.device, host().row_offsets};
        columns_ = {context_.device, host().columns};
        values_ = {context_.device, host().values};
    } else {
        values_.replace(context_.device, host().values);
    }
    upload_seconds_ += watch.seconds();
}

void SystemMatrix::inspect() {
    const kernels::Findings found =
        context_.device.builder().reduce(rows(), kernels::Inspect{for_setup()});
    if (found.first_malformed_row != kernels::Findings::none) {
        throw InputError(fmt::format("row {} of the matrix, counted from 0, {}",
                                     found.first_malformed_row,
                                     fault_of_row(host(), found.first_malformed_row)));
    }
    findings_ = found;
}

kernels::Csr SystemMatrix::scaled() const {
    const double sign = findings_.negative_diagonals > findings_.positive_diagonals ? -1 : 1;
    return {offsets_.data(),
            offsets_.data() + 1,
            columns_.data(),
            values_.data(),
            host().nonzeros(),
            rows(),
            sign * unit_scale(findings_.largest_row)};
}

kernels::Csr SystemMatrix::for_setup() const {
    kernels::Csr matrix = scaled();
    if (!context_.device.traits().runs_setup) {
        matrix.offsets = host().row_offsets.data();
        matrix.ends = matrix.offsets + 1;
        matrix.columns = host().columns.data();
        matrix.values = host().values.data();
    }
    return matrix;
}

bool SystemMatrix::symmetric() const {
    // The probe's expected size is ‖A − Aᵀ‖ in the Frobenius norm, and the bound a part of ‖A‖.
    constexpr double rounding = 1e-7;
    const auto entries = static_cast<double>(std::max<Offset>(host().nonzeros(), 1));
    return std::fabs(findings_.asymmetry_probe) <=
           rounding * findings_.couplings / std::sqrt(entries);
}

bool SystemMatrix::triangular() const {
    return (findings_.rows_reaching_left == 0) != (findings_.rows_reaching_right == 0);
}

Index SystemMatrix::zero_diagonals() const {
    return rows() - findings_.positive_diagonals - findings_.negative_diagonals;
}

std::string SystemMatrix::diagonal_fault() const {
    if (zero_diagonals() > findings_.empty_rows) {
        return fmt::format("{} of its diagonal entries are zero", zero_diagonals());
    }
    if (findings_.positive_diagonals > 0 && findings_.negative_diagonals > 0) {
        return "its diagonal has both signs";
    }
    return {};
}

bool SystemMatrix::annihilates_constants() const {
    return findings_.unbalanced_rows == 0 && symmetric();
}

bool SystemMatrix::suits_float() const {
    constexpr double widest_range = 1e7;
    return zero_diagonals() == 0 &&
           findings_.largest_row <= widest_range * findings_.smallest_diagonal;
}

}  // namespace wavelane::sparse
