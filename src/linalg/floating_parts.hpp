#pragma once

#include <memory>
#include <vector>

#include "linalg/nullspace.hpp"
#include "linalg/system_matrix.hpp"

namespace wavelane::linalg {

/// The connected parts of a symmetric matrix whose rows all add up to zero, as in a pure Neumann
/// problem. The constants on them span its null space. All calls are collective.
class FloatingParts final : public Nullspace {
public:
    /// Null if there are none.
    static std::unique_ptr<FloatingParts> of(const Context& context, const SystemMatrix& matrix);

    [[nodiscard]] GlobalIndex dimension() const override { return std::ssize(sizes_); }
    /// One row of each part.
    [[nodiscard]] const std::vector<Index>& pivot_rows() const override { return first_rows_; }
    /// Takes each part's mean out.
    Squares remove_from(double* x) const override;

private:
    FloatingParts(const Context& context, Index rows) : context_(context), rows_(rows) {}

    /// Takes the part of each row, or -1, and says for each part whether it begins on this rank.
    void list_rows(const std::vector<Index>& parts, const std::vector<bool>& begins_here);

    Context context_;
    Index rows_;
    std::vector<double> sizes_;
    std::vector<Index> first_rows_;
    /// The lists are empty where the whole matrix is one part. A chunk lies within one part.
    std::vector<Index> part_of_chunk_;
    Buffer<Index> part_of_row_;
    Buffer<Index> listed_rows_;
    Buffer<Index> chunk_starts_;
};

}  // namespace wavelane::linalg
