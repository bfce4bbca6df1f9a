#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "sparse/floating_parts.hpp"
#include "sparse/scaling.hpp"

namespace wavelane::sparse {

/// What the options of a solve leave free to change.
struct Freedoms {
    bool numbering = true;
    bool values = true;  ///< False where coarse levels were made for the values as they are.
    bool units = true;   ///< False where near-null vectors were given in the caller's units.
};

/// A caller's matrix, and the one that the methods work on. The two have one pattern, and are one
/// object where nothing needs to change. Methods find only corrections to x, from residuals of the
/// caller's matrix, so neither rounding nor a dropped coupling here limits the answer.
/// All calls are collective, and their vectors are on the device.
class PreparedSystem {
public:
    /// Throws as SystemMatrix does.
    PreparedSystem(const Context& context, const CsrView& matrix, const Freedoms& freedoms = {},
                   const Sharing* sharing = nullptr);

    /// Returns whether matrix() is still the same object.
    bool update_values(std::span<const double> values);
    /// Where only some rows add up to zero, the search costs too much to be made without a cause.
    /// Returns whether it was made now and found parts, which changes matrix().
    bool look_for_floating_parts();

    [[nodiscard]] const SystemMatrix& given() const { return given_; }
    [[nodiscard]] const SystemMatrix& matrix() const { return prepared_ ? *prepared_ : given_; }
    /// As in Scaling. Null stands for ones.
    [[nodiscard]] const double* weights() const { return scaling_.weights.data(); }
    [[nodiscard]] const double* units() const { return scaling_.units.data(); }
    [[nodiscard]] const FloatingParts* floating_parts() const { return floating_.get(); }
    /// Whether matrix() is symmetric in its small entries too, as far as they were looked at.
    [[nodiscard]] bool symmetric_throughout() const {
        return matrix().symmetric() && !scaling_.beyond_symmetry;
    }
    /// Such as "81 rows that fix a value were taken out". Empty if nothing was done.
    [[nodiscard]] std::string describe() const;

    /// Solves the rows that were taken out for their own unknowns.
    void relax_fixed_rows(const double* b, double* x) const;
    /// Takes a solution of matrix().scaled() whose right-hand side was multiplied by `rhs_scale`,
    /// and replaces it by the corrected x.
    void correct(const double* b, const double* x, double rhs_scale, double* solution) const;

private:
    /// Both return whether matrix() is still the same object.
    bool prepare();
    bool take_values();
    void pin_floating_parts();

    Context context_;
    Freedoms freedoms_;
    SystemMatrix given_;
    Scaling scaling_;
    Buffer<double> values_;  ///< Of the prepared matrix, on the builder.
    std::optional<SystemMatrix> prepared_;
    std::unique_ptr<FloatingParts> floating_;
    bool searched_ = false;  ///< For floating parts, since the last new values.
};

}  // namespace wavelane::sparse
