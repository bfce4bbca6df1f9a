#pragma once

#include <utility>

#include "kernels/refinement/list.hpp"
#include "krylov/deadline.hpp"
#include "linalg/fields.hpp"
#include "linalg/nullspace.hpp"

namespace wavelane::krylov {

/// How the matrix that the methods work on follows from the caller's A: it is
/// scale × diag(weights) × A × diag(units). The vectors are on the device, and null stands for
/// ones. Both are zero in the rows that fix a value.
struct Preparation {
    double scale = 1;
    const double* weights = nullptr;
    const double* units = nullptr;
    /// Null vectors of the prepared matrix's transpose, which no correction can take out of a
    /// residual, and of that matrix itself. Either may be unknown.
    const linalg::Nullspace* left_nullspace = nullptr;
    const linalg::Nullspace* right_nullspace = nullptr;
    /// Whether the methods' matrix has been made regular by springs, or still has the latter.
    bool pinned = false;
    const linalg::Fields* fields = nullptr;  ///< Null for a single field.
    bool has_named_fields = false;           ///< Whether the caller has given them.
    bool symmetric = false;
    bool symmetric_as_given = false;  ///< Apart from the rows that fix a value, and from signs.
    bool is_transposed = false;

    [[nodiscard]] Preparation transposed() const {
        Preparation result = *this;
        std::swap(result.weights, result.units);
        std::swap(result.left_nullspace, result.right_nullspace);
        result.is_transposed = !is_transposed;
        return result;
    }
};

/// An x whose small values are still to be found. The vectors are on the device.
struct Tail {
    /// Relaxation leaves a row whose residual is within so many roundings of its terms.
    static constexpr int roundings = 32;

    const double* b;
    double* x;
    const double* weights;  ///< They bring the known fields to one size. Null stands for ones.
    double noise;           ///< The values below this, with their weights, have been set to zero.
    double negligible;      ///< A correction below this is not needed.
};

/// A caller's equations, as the stopping test sees them. Methods find only corrections to x, from
/// residuals of the caller's own matrix, so neither rounding nor a dropped coupling in the prepared
/// one limits the answer. All calls are collective, and their vectors are on the device.
class Equations {
public:
    /// This rank has `rows` of them.
    Equations(const linalg::Context& context, Index rows);
    Equations(const Equations&) = delete;
    Equations& operator=(const Equations&) = delete;
    virtual ~Equations() = default;

    [[nodiscard]] const linalg::Context& context() const { return context_; }
    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] GlobalIndex first_row() const { return ownership_.first(context_.comm.rank()); }
    [[nodiscard]] GlobalIndex total_rows() const { return ownership_.total(); }

    [[nodiscard]] virtual Preparation preparation() const = 0;

    /// Evaluates b − A x. Compensated sums are asked for where rounding matters.
    [[nodiscard]] virtual kernels::ResidualSums residual(const kernels::ResidualTarget& target,
                                                         const double* x,
                                                         bool compensated) const = 0;
    /// If not, a residual that should be compensated is rounded differently each time.
    [[nodiscard]] virtual bool compensates() const { return true; }
    /// For such equations: writes a residual that is as large as the rounding may be.
    virtual void simulate_rounding(const kernels::ResidualTarget& /*target*/,
                                   const double* /*x*/) const {}
    /// Solves the rows that fix a value for their own unknowns.
    void relax_fixed_rows(const double* b, double* x) const;

    /// |A||x| + |b|. Those of a function are estimates.
    [[nodiscard]] virtual linalg::Buffer<double> terms_of_rows(const double* b,
                                                               const double* x) const = 0;
    [[nodiscard]] virtual kernels::ComponentwiseSums test_components(
        const kernels::ComponentwiseTest& test, std::span<const double> field_weights) const = 0;
    /// Finds small values by relaxation, for as long as that is quicker than passes. Returns
    /// whether it has changed x.
    [[nodiscard]] virtual bool relax_tail(const Tail& /*tail*/,
                                          const Deadline& /*deadline*/) const {
        return false;
    }
    /// Gives each unknown its field's weight, in a vector of that length. It is empty if they are.
    [[nodiscard]] linalg::Buffer<double> weights_of_unknowns(std::span<const double> field_weights,
                                                             Index length) const;

    /// The probe of the prepared matrix, as in kernels/refinement/probe.hpp.
    virtual void start_probe(double* weights, double* e) const = 0;
    [[nodiscard]] virtual kernels::ProbeSums probe_residual(
        const kernels::ProbeOfRows& probe) const = 0;

    /// Takes a solution of the prepared matrix whose right-hand side was multiplied by `rhs_scale`,
    /// and replaces it by the corrected x.
    void correct(const double* b, const double* x, double rhs_scale, double* solution) const;
    /// The most that such a solution changes an entry of x, for a `rhs_scale` of one. Each field's
    /// change is multiplied by its weight, if there are any.
    [[nodiscard]] double largest_change(kernels::AnyVector solution,
                                        std::span<const double> field_weights) const;

    /// What a device's builder has spent so far on `test_components` and `start_probe`. Like all
    /// its work, that counts as set-up.
    [[nodiscard]] virtual double builder_seconds() const { return 0; }

protected:
    [[nodiscard]] virtual bool has_fixed_rows() const = 0;
    /// One step of Jacobi's on those rows. Returns x as it was.
    [[nodiscard]] virtual linalg::Buffer<double> sweep_fixed_rows(const double* b,
                                                                  double* x) const = 0;
    /// Whether the unknowns of the rows that fix a value depend on the others. In a transpose, they
    /// are the reactions.
    [[nodiscard]] virtual bool has_reactions() const { return false; }

private:
    linalg::Context context_;
    Index rows_;
    comm::Ownership ownership_;
};

}  // namespace wavelane::krylov
