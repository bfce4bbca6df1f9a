#pragma once

#include <optional>

#include "linalg/system_matrix.hpp"

namespace wavelane::linalg {

/// A caller's matrix, and a copy with the same pattern that is scaled, and may have pinned rows.
/// The two are one object until something has to change. All calls are collective.
class ScaledMatrix {
public:
    /// Takes the arguments of a SystemMatrix.
    ScaledMatrix(const Context& context, const CsrView& matrix, bool may_renumber,
                 const IndexMap* map, std::string_view name)
        : context_(context), given_(context, matrix, may_renumber, map, name) {}

    [[nodiscard]] const SystemMatrix& given() const { return given_; }
    [[nodiscard]] const SystemMatrix& copy() const { return copy_ ? *copy_ : given_; }

    /// As in SystemMatrix. One of the next two calls must follow.
    void update_values(std::span<const double> values) { given_.update_values(values); }
    /// Makes the copy the given matrix again.
    void restore();
    /// Makes the copy diag(weights) × given × diag(units). The vectors are as in Scaling.
    void scale(const double* weights, const double* units, double fixed_diagonal);

    /// Puts a spring on each of these rows of the copy. As many springs as it has null vectors make
    /// it regular. For a consistent right-hand side they carry no force, so the solution is one of
    /// the singular system's.
    void pin(const std::vector<Index>& rows);

private:
    void inspect_copy();

    Context context_;
    SystemMatrix given_;
    Buffer<double> values_;  ///< Of the copy, on the builder.
    std::optional<SystemMatrix> copy_;
};

}  // namespace wavelane::linalg
