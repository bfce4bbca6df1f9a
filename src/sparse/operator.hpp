#pragma once

#include "kernels/sparse/diagonal.hpp"
#include "kernels/sparse/wide.hpp"
#include "sparse/ghost_block.hpp"

namespace wavelane::sparse {

/// A linear map: a matrix or a preconditioner.
class Operator {
public:
    virtual ~Operator() = default;

    /// Returns y = op(x), valid until the next call, and leaves this process's share of x·y in
    /// the device scalar `dot`. On one process it only launches kernels, so it can be recorded.
    virtual kernels::AnyVector apply(const double* x, double* dot) = 0;
};

class Identity final : public Operator {
public:
    Identity(const Context& context, Index rows) : context_(context), rows_(rows) {}

    kernels::AnyVector apply(const double* x, double* dot) override {
        context_.device.launch(rows_, kernels::Dot{{}, x, x, dot});
        return x;
    }

private:
    Context context_;
    Index rows_;
};

/// Launches a kernel of Shape::rows on its one or more vectors.
template <class Kernel>
void launch_product(const Context& context, const Kernel& kernel) {
    using Vectors = typename Kernel::Vectors;
    if constexpr (Vectors::width == 1) {
        context.device.launch(kernel);
    } else {
        kernels::Wide<Kernel> wide{{}, kernel, context.device.traits().busy_lanes > 0, nullptr};
        if constexpr (kernels::sums_rows<Kernel>) {
            wide.result = kernel.result;
        }
        context.device.launch(kernel.matrix.rows * (wide.split ? Vectors::parts : 1), wide);
    }
}

/// The same for a matrix that goes on in other ranks' columns, unless `ghosts` is null.
template <class Kernel>
void launch_product(const Context& context, Kernel kernel, GhostBlock* ghosts) {
    if (ghosts == nullptr) {
        launch_product(context, kernel);
        return;
    }
    double* dot = nullptr;
    if constexpr (kernels::sums_rows<Kernel>) {
        dot = kernel.result;
    }
    ghosts->multiply(kernel.x, Kernel::Vectors::width, kernel.ghost_target(), dot,
                     [&]([[maybe_unused]] double* own_dot) {
                         if constexpr (kernels::sums_rows<Kernel>) {
                             kernel.result = own_dot;
                         }
                         if (kernel.matrix.rows > 0) {
                             launch_product(context, kernel);
                         }
                     });
}

template <class Stored, int Width = 1>
class MatrixOperator final : public Operator {
public:
    MatrixOperator(const Context& context, const kernels::Sliced<Stored>& matrix,
                   std::shared_ptr<GhostBlock> ghosts = {})
        : context_(context),
          matrix_(matrix),
          ghosts_(std::move(ghosts)),
          y_(context.device, Offset{matrix.rows} * Width) {}

    kernels::AnyVector apply(const double* x, double* dot) override {
        launch_product(context_, kernels::Multiply<Stored, Width>{matrix_, x, y_.data(), dot},
                       ghosts_.get());
        return y_.data();
    }

private:
    Context context_;
    kernels::Sliced<Stored> matrix_;
    std::shared_ptr<GhostBlock> ghosts_;
    Buffer<double> y_;
};

/// The inverse of the diagonal, with 1 in place of a zero. The matrix is on the builder.
class Jacobi final : public Operator {
public:
    Jacobi(const Context& context, const kernels::Csr& matrix)
        : context_(context),
          inverse_(context.device.builder(), matrix.rows),
          y_(context.device, matrix.rows) {
        context.device.builder().reduce(
            matrix.rows, kernels::InvertDiagonal<double>{{}, matrix, 1, inverse_.data()});
        inverse_.move_to(context.device);
    }

    kernels::AnyVector apply(const double* x, double* dot) override {
        context_.device.launch(static_cast<Index>(y_.size()),
                               kernels::ScaleByDiagonal{{}, inverse_.data(), x, y_.data(), dot});
        return y_.data();
    }

private:
    Context context_;
    Buffer<double> inverse_;
    Buffer<double> y_;
};

}  // namespace wavelane::sparse
