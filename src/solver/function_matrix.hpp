#pragma once

#include <memory>

#include "linalg/operator.hpp"
#include "solver/prepared_matrix.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::solver {

/// A caller's function as the matrix. It is prepared as the stored matrix that resembles it is, and
/// what else must be known of it comes from its products with pseudo-random vectors. All calls are
/// collective.
class FunctionMatrix {
public:
    /// The likeness must outlive this. `inspect` must follow, and again after each change of
    /// either.
    FunctionMatrix(MatrixFunction function, const PreparedMatrix& likeness);
    FunctionMatrix(const FunctionMatrix&) = delete;
    FunctionMatrix& operator=(const FunctionMatrix&) = delete;
    ~FunctionMatrix();

    /// Returns false if a row that fixes a value in the likeness does not in the function. Throws
    /// InputError if a product is not finite.
    bool inspect();
    /// Whether a product differs from what `inspect` saw.
    [[nodiscard]] bool has_changed() const;
    /// Takes vectors that the function annihilates, or null. They must outlive this.
    void take_nullspace(const linalg::Nullspace* nullspace) { nullspace_ = nullspace; }

    /// Of the prepared function.
    [[nodiscard]] bool symmetric() const { return symmetric_; }
    /// Throws InputError for the transpose, unless the caller gave that too.
    [[nodiscard]] const krylov::Equations& equations(bool transposed) const;
    /// The product with the prepared function. This must outlive it.
    [[nodiscard]] std::unique_ptr<linalg::Operator> product() const;

private:
    class Side;
    class Product;

    /// y = A x or Aᵀx, on the device.
    void call(bool transposed, const double* x, double* y) const;
    /// The same for the prepared function, with a vector to work in.
    void call_prepared(bool transposed, const double* x, double* y, double* work) const;
    [[nodiscard]] krylov::Preparation preparation(bool transposed) const;
    [[nodiscard]] linalg::Buffer<double> new_vector() const;
    [[nodiscard]] linalg::Buffer<double> sample(std::uint32_t number) const;

    MatrixFunction function_;
    const PreparedMatrix& likeness_;
    linalg::Context context_;
    const linalg::Nullspace* nullspace_ = nullptr;
    double scale_ = 1;
    bool symmetric_ = false;
    linalg::Buffer<double> first_product_;
    /// Of each row, as in kernels/refinement/matrix_free.hpp.
    linalg::Buffer<double> sizes_;
    linalg::Buffer<double> prepared_sizes_;
    std::unique_ptr<Side> forward_;
    std::unique_ptr<Side> backward_;
};

}  // namespace wavelane::solver
