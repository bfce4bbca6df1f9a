#pragma once

#include <array>
#include <string_view>

namespace wavelane::bench {

inline constexpr std::array<std::string_view, 8> standard_cases{
    "laplace3d:128", "brick3d:100",     "laplace2d:1000", "aniso2d:1000",
    "checker3d:80",  "elasticity3d:32", "brick3d:40",     "laplace2d:100"};

inline constexpr std::array<std::string_view, 2> unstructured_cases{"fem2d:700", "fem3d:64"};

inline constexpr std::array<std::string_view, 6> gpu_cases{"laplace3d:256", "varcoef3d:256",
                                                           "brick3d:160",   "laplace2d:4096",
                                                           "fem3d:160",     "elasticity3d:64"};

}  // namespace wavelane::bench
