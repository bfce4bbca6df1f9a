#pragma once

#include "direct/fronts/lanes.hpp"

namespace wavelane::direct {

/// A front of A = L D U, where L and U have unit diagonals, which are stored as zeros. Side 0 is L,
/// with the diagonal until that is factored. Side 1 is Uᵀ, and has the same shape. So each step is
/// that of LDLᵀ, taken for either side with the other in the place of Lᵀ.
template <class Scalar>
struct Front {
    FrontShape shape;
    int sides;
    std::array<Line<Scalar>*, 2> panels;
    std::array<Line<Scalar>*, 2> updates;
    Scalar* pivots;
    Scalar* reciprocals;
};

/// Factors the assembled panels without pivoting, and sets the update matrices to −L D U. The bits
/// do not depend on the number of threads.
template <class Scalar>
void eliminate(const Front<Scalar>& front, int vector_width, int threads);

}  // namespace wavelane::direct
