#pragma once

#include <memory>

#include "krylov/method.hpp"
#include "workloads/electrode/direct_sums.hpp"

namespace wavelane::electrode {

/// The matrix A, and a way to solve with it for charges that add up to zero. On those it is
/// positive definite, which in a slab it is not as a whole.
class Corrector {
public:
    virtual ~Corrector() = default;

    /// A q, in double.
    virtual Vector product(const Vector& charges) = 0;
    /// Replaces a residual that adds up to zero by the charges that cancel it.
    virtual krylov::PassResult correct(const krylov::Pass& pass, Vector& residual) = 0;
    /// Makes `correct` work with A − `weight` × coupling couplingᵀ.
    virtual void subtract_outer_product(const Vector& coupling, double weight) = 0;
    /// Whether `correct` costs no more than a product. It then ignores the outer product.
    [[nodiscard]] virtual bool is_factored() const = 0;
};

/// The project's CG on the sums. `preconditioner` may be null; it and the sums must outlive this.
std::unique_ptr<Corrector> make_iterative(const Context& context, Index size, Sums& sums,
                                          linalg::Operator* preconditioner, Rounding narrow);

/// Assembles the matrix of the direct sums on the host, and factors it.
std::unique_ptr<Corrector> make_dense(const Cell& cell, const Ewald& ewald);

}  // namespace wavelane::electrode
