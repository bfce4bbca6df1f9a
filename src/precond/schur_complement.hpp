#pragma once

// What stands for the inverse of a saddle point's Schur complement S = C − L A⁻¹U.

#include "precond/schur.hpp"

namespace wavelane::precond {

/// local_scale × local + smooth_scale × smooth + constant_scale × 1 1ᵀ. For viscous flow, the first
/// is the inverse of a mass matrix. The second, that of a Laplacian, adds what inertia or the walls
/// of a long channel do to smooth pressures (Cahouet and Chabard, 1988). The third mends the one
/// small eigenvalue that pinning a pressure leaves.
struct SumOfInverses {
    std::unique_ptr<linalg::Operator> local;
    double local_scale = 1;
    std::unique_ptr<linalg::Operator> smooth;  ///< May be null.
    double smooth_scale = 0;
    double constant_scale = 0;
};

std::unique_ptr<linalg::Operator> make_sum_of_inverses(SumOfInverses terms);

/// G⁻¹ (inertia − L D⁻¹N D⁻¹U G⁻¹), for G = C − L D⁻¹U, the diagonal D of A and its skew part N. It
/// is the least-squares commutator (Elman, Howle, Shadid, Shuttleworth and Tuminaro, 2006) of the
/// convection alone. That of the viscous part would double the iterations, and let them grow with
/// the mesh.
struct Commutator {
    std::unique_ptr<linalg::Operator> laplacian_inverse;
    SharedMatrix upper;  ///< D⁻¹U
    SharedMatrix first;  ///< D⁻¹N
    SharedMatrix lower;
    double inertia = 0;
};

std::unique_ptr<linalg::Operator> make_commutator(Commutator parts);

}  // namespace wavelane::precond
