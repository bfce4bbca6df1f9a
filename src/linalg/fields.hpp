#pragma once

#include <array>
#include <span>
#include <vector>

#include "linalg/index_map.hpp"

namespace wavelane::linalg {

/// The physical fields that a system's unknowns belong to. Each has a unit of its own, so its error
/// is measured against its own largest value. All calls are collective.
class Fields {
public:
    /// Each costs a pass over a vector in every check of the error.
    static constexpr int most = 64;

    /// The labels run from zero to below `count`. They, the prepared matrix and its scaling are on
    /// the builder. In a `saddle_point` the diagonal says nothing of a multiplier's effect.
    Fields(const Context& context, Buffer<Index> labels, int count, const kernels::Csr& prepared,
           const double* weights, const double* units, bool saddle_point);

    /// The unknowns of each field.
    [[nodiscard]] const std::vector<GlobalIndex>& sizes() const { return sizes_; }

    struct Weights {
        /// For each field, x's largest value over the field's size. That is its own largest value,
        /// or the least that an estimate can resolve beside the other fields' rounding.
        std::vector<double> of_fields;
        /// The least that a field's largest value is of its size, unless it is zero.
        double least_share = 1;
        bool has_zero_field = false;
    };
    [[nodiscard]] Weights weights_for(const double* x, double tolerance, bool transposed) const;
    /// max |weight × unit × x|, with a weight for each field. Null stands for units of one.
    [[nodiscard]] double largest(kernels::AnyVector x, const double* units,
                                 std::span<const double> weights) const;
    /// max |unit × x| in each field.
    [[nodiscard]] std::vector<double> largest_by_field(kernels::AnyVector x,
                                                       const double* units) const;
    /// Sets each entry of y to the value of its field.
    void fill(std::span<const double> values, double* y) const;

private:
    Context context_;
    Index rows_;
    Buffer<Index> labels_;
    std::vector<GlobalIndex> sizes_;
    /// How much one unit of each field changes the prepared equations, and their transpose.
    std::array<std::vector<double>, 2> effects_;
};

}  // namespace wavelane::linalg
