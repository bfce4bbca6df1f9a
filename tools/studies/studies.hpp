#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "studies/plan.hpp"
#include "studies/solves.hpp"
#include "wavelane/heat.hpp"

namespace wavelane::tools::studies {

void plan_ceilings(Plan& plan);
void plan_multigrid(Plan& plan);
void plan_vectors(Plan& plan);
void plan_hpcg(Plan& plan);
void plan_heat(Plan& plan);
void plan_amr(Plan& plan);
void plan_electrode(Plan& plan);

/// The study of a user's matrix, which must outlive the plan.
void plan_matrix(Plan& plan, const std::string& name, const LinearSystem& system);

// Each adds one case of a user's own to that study.
void plan_heat_case(Plan& plan, const HeatGrid& grid, const HeatOptions& options);
void plan_amr_case(Plan& plan, const AmrOptions& options);
void plan_electrode_case(Plan& plan, const ElectrodeJob& job);

struct Study {
    std::string_view name;
    std::string_view summary;
    void (*plan)(Plan&);
};

inline constexpr std::array<Study, 7> studies{{
    {"ceilings", "Triad bandwidth, peak arithmetic, and the cost of a launch and of a wait",
     plan_ceilings},
    {"multigrid", "Launch forms, smoothers, restrictions, coarse solves and threads",
     plan_multigrid},
    {"vectors", "The sparse product and the five vector kernels of Jacobi-PCG", plan_vectors},
    {"hpcg", "A solve of the HPCG benchmark, and its rating", plan_hpcg},
    {"heat", "The heat stencil on a structured grid, and through shuffled tables", plan_heat},
    {"amr", "miniAMR's launch strategies and unroll factors", plan_amr},
    {"electrode", "The three Ewald kernels, the methods, mantissa bits and ranks", plan_electrode},
}};

}  // namespace wavelane::tools::studies
