#include "krylov/method_table.hpp"

#include <array>

namespace wavelane::krylov {

// Each is in the file of its name.
MethodFactory make_cocg;
MethodFactory make_projected_cg;
MethodFactory make_gmres;
MethodFactory make_flexible_gmres;
MethodFactory make_bicgstab;
MethodFactory make_minres;
MethodFactory make_direct;

std::span<const MethodEntry> method_table() {
    static constexpr auto table = std::to_array<MethodEntry>({
        {"cg", "CG", Method::cg, Needs::definiteness, make_cg},
        {"cocg", "COCG", Method::cg, Needs::nothing, make_cocg},
        {"projected-cg", "projected CG", Method::cg, Needs::symmetry, make_projected_cg},
        {"gmres", "GMRES", Method::gmres, Needs::nothing, make_gmres},
        {"fgmres", "GMRES", Method::gmres, Needs::nothing, make_flexible_gmres},
        {"bicgstab", "BiCGStab", Method::bicgstab, Needs::nothing, make_bicgstab},
        {"minres", "MINRES", Method::minres, Needs::symmetry, make_minres},
        {"direct", "the direct solver", Method::direct, Needs::factors, make_direct},
    });
    return table;
}

}  // namespace wavelane::krylov
