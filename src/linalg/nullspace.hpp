#pragma once

#include <vector>

#include "linalg/context.hpp"

namespace wavelane::linalg {

/// Vectors that a matrix annihilates. All calls are collective.
class Nullspace {
public:
    virtual ~Nullspace() = default;

    [[nodiscard]] virtual GlobalIndex dimension() const = 0;
    /// This rank's share of as many rows as there are vectors, on which those are independent.
    [[nodiscard]] virtual const std::vector<Index>& pivot_rows() const = 0;

    struct Squares {
        double left = 0;
        double removed = 0;
    };
    /// Projects a vector on the device onto the orthogonal complement.
    virtual Squares remove_from(double* x) const = 0;
};

/// The span of a caller's vectors.
class SpannedNullspace final : public Nullspace {
public:
    /// Each costs two passes over every true residual.
    static constexpr Index most_vectors = 64;

    /// Throws InputError unless the vectors have so many rows, and are finite and independent.
    SpannedNullspace(const Context& context, Vectors vectors, Index rows);

    [[nodiscard]] GlobalIndex dimension() const override { return count_; }
    [[nodiscard]] const std::vector<Index>& pivot_rows() const override { return pivot_rows_; }
    Squares remove_from(double* x) const override;

    /// Of an orthonormal basis, on the device. It is a mixture of the caller's first k + 1.
    [[nodiscard]] const double* vector(Index k) const { return basis_.data() + Offset{k} * rows_; }

private:
    Context context_;
    Index rows_;
    Index count_;
    Buffer<double> basis_;
    std::vector<Index> pivot_rows_;
};

}  // namespace wavelane::linalg
