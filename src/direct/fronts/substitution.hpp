#pragma once

#include "direct/fronts/lanes.hpp"
#include "direct/fronts/structure.hpp"

namespace wavelane::direct {

/// The panels of one side, as a lower triangle with a unit diagonal. Vectors are in the order of
/// elimination, and end with a spare line of zeros.
template <class Scalar>
struct FrontalTriangle {
    const FrontStructure& structure;
    const Line<Scalar>* panels;
    int vector_width;
    Line<Scalar>* scratch;  ///< A line for each row and each strip of the largest front.

    void solve(Scalar* x) const;
    void solve_transposed(Scalar* x) const;
};

}  // namespace wavelane::direct
