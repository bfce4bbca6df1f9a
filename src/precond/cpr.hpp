#pragma once

#include "precond/schur.hpp"

namespace wavelane::precond {

/// Constrained pressure residual (Wallis, 1983): x = P A_p⁻¹R r for the pressure, and then
/// x += M⁻¹(r − A x) for everything, with a cheap M such as block ILU. P puts the pressures in
/// their rows.
struct CprStages {
    SharedMatrix restriction;
    Block pressure;
    SharedMatrix pressure_columns;  ///< A P
    std::unique_ptr<linalg::Operator> smoother;
    bool transposed = false;  ///< Then each part is the transpose of the one that is named.
};

std::unique_ptr<linalg::Operator> make_cpr(CprStages stages);

}  // namespace wavelane::precond
