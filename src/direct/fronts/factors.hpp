#pragma once

#include "direct/fronts/line_array.hpp"
#include "direct/fronts/schedule.hpp"
#include "direct/fronts/structure.hpp"

namespace wavelane::direct {

/// A = L D U in the order of a structure, without pivoting.
template <class Scalar>
class FrontalFactors {
public:
    FrontalFactors(FrontStructure structure, Schedule schedule, int vector_width = widest_vector());

    /// Factors scale × matrix. It gives up, and returns false, at a pivot that is lost in the
    /// rounding of its row's size, which `sizes` has without the scale.
    bool factor(const ScalarRows<Scalar>& matrix, double scale, std::span<const double> sizes);

    /// Whether the matrix is real and symmetric, with pivots of one sign. Such factors are stable.
    [[nodiscard]] bool is_definite() const;

    /// `b` and `x` may be the same. The transpose of a complex matrix is not conjugated.
    void solve(const Scalar* b, Scalar* x, bool transposed);

private:
    struct Job;
    class Worker;

    [[nodiscard]] Line<Scalar>* panels(int side) const {
        return panels_.data() + side * structure_.panel_lines;
    }

    FrontStructure structure_;
    Schedule schedule_;
    int vector_width_;
    LineArray<Scalar> panels_;
    std::vector<Scalar> pivots_;
    std::vector<Scalar> reciprocals_;
    std::vector<Scalar> permuted_;
    LineArray<Scalar> scratch_;
};

}  // namespace wavelane::direct
