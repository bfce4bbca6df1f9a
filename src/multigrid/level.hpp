#pragma once

#include <memory>
#include <vector>

#include "kernels/sparse/cycle.hpp"
#include "multigrid/coarse_solver.hpp"
#include "sparse/sliced_matrix.hpp"

namespace wavelane::multigrid {

/// One level of a hierarchy. The last has no transfers, and is smoothed if it has no solver.
template <class T>
struct Level {
    sparse::SlicedMatrix<T> storage;  ///< Empty on the finest level, whose matrix is borrowed.
    kernels::Sliced<T> matrix{};
    sparse::SlicedMatrix<float> prolongator;
    sparse::SlicedMatrix<float> restriction;
    std::unique_ptr<CoarseSolver<T>> solver;
    device::Buffer<T> inverse_diagonal;
    std::vector<double> weights;  ///< Of the smoothing steps.
    device::Buffer<T> b;
    device::Buffer<T> x;
    device::Buffer<T> spare;

    /// Brings a level from the builder to its device, and gives it its vectors.
    void install(device::Executor& device, const kernels::Sliced<T>& installed_matrix) {
        matrix = installed_matrix;
        prolongator.move_to(device);
        restriction.move_to(device);
        inverse_diagonal.move_to(device);
        for (device::Buffer<T>* vector : {&b, &x, &spare}) {
            *vector = {device, matrix.rows};
        }
    }

    [[nodiscard]] kernels::FirstStep<T> first_step() const {
        return {inverse_diagonal.data(), static_cast<T>(weights.front()), b.data(), x.data()};
    }
    [[nodiscard]] Offset bytes() const {
        return matrix.bytes + prolongator.bytes() + restriction.bytes() + 4 * b.bytes() +
               (solver ? solver->bytes() : 0);
    }
};

}  // namespace wavelane::multigrid
