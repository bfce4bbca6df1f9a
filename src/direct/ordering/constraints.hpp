#pragma once

#include "direct/ordering/graph.hpp"
#include "direct/scalar_matrix.hpp"

namespace wavelane::direct {

/// The size that each row's pivot can be expected to have. That is its diagonal's, or for a zero
/// there, what eliminating the row's other unknowns adds: Σ a_ij² / |a_jj|.
std::vector<double> pivot_sizes(const ScalarMatrix& matrix);

/// The rows with a zero diagonal, as the constraints of a saddle point have. Such a row has a pivot
/// only once some of its unknowns are eliminated. After all of them it has one for certain, if the
/// rest of the matrix is definite and the constraints are independent (Bridson, 2007).
class Constraints {
public:
    Constraints() = default;
    Constraints(const ScalarMatrix& matrix, std::span<const Index> vertices);

    [[nodiscard]] bool empty() const { return vertices_.empty(); }

    /// Moves each constraint back in an order of the vertices, until the unknowns before it make
    /// up more than a share of its pivot's size.
    [[nodiscard]] std::vector<Index> postponed(std::vector<Index> order, double share) const;

private:
    struct Coupling {
        Index vertex;
        double weight;
    };

    std::vector<Index> vertices_;  ///< They ascend.
    std::vector<Offset> offsets_{0};
    std::vector<Coupling> couplings_;
};

}  // namespace wavelane::direct
