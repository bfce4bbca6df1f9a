#pragma once

#include <memory>
#include <optional>

#include "linalg/distributed_csr.hpp"
#include "linalg/ghost_block.hpp"
#include "linalg/sliced_matrix.hpp"

namespace wavelane::linalg {

/// A matrix that ranks share by rows, in the form that is quickest to multiply with. It may be
/// rectangular. A rank's own columns are sliced, and the others are in a ghost block. The
/// constructors take rows on the device's builder, and everything here is collective.
template <class Stored>
class Matrix {
public:
    /// A copy that is rounded to Stored.
    Matrix(const Context& context, const DistributedRows& rows);

    /// The same from any source of rows that have only the rank's own columns.
    template <class Rows>
    Matrix(const Context& context, const Rows& own, Index rows, Index columns,
           std::unique_ptr<GhostBlock> ghosts)
        : context_(context), ghosts_(std::move(ghosts)) {
        copy(own, rows, columns);
    }

    /// For a square matrix that keeps all its digits: `take_values` follows. One that `borrows` is
    /// multiplied where its rows lie, which only a CPU can do.
    explicit Matrix(const Context& context, bool borrows = false)
        : context_(context), keeps_digits_(true), borrows_(borrows) {}
    /// Takes rows with the same pattern each time. They may be multiplied where they lie, so they
    /// must stay until the next call. `fit_float` says that no value has more digits than a float.
    void take_values(const DistributedRows& rows, bool fit_float);

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] Index rows() const { return rounded_.rows; }
    /// The rank's own columns, as rounded to Stored and with all the digits that were kept.
    [[nodiscard]] const kernels::Sliced<Stored>& rounded() const { return rounded_; }
    [[nodiscard]] const kernels::Sliced<Stored>& exact() const { return exact_; }
    /// Null on one process.
    [[nodiscard]] GhostBlock* ghosts() const { return ghosts_.get(); }
    [[nodiscard]] Offset nonzeros() const;
    [[nodiscard]] Offset bytes() const;

    /// y = A x.
    void multiply(const double* x, double* y) const {
        launch(kernels::Multiply<Stored>{exact_, x, y});
    }

    /// Launches a kernel of Shape::rows on `rounded()` or `exact()`, and adds the ghosts' part.
    template <class Kernel>
    void launch(Kernel kernel) const {
        if (!ghosts_) {
            launch_own(kernel);
            return;
        }
        double* dot = nullptr;
        if constexpr (kernels::sums_rows<Kernel>) {
            dot = kernel.result;
        }
        ghosts_->multiply(kernel.x, Kernel::Vectors::width, kernel.ghost_target(), dot,
                          [&]([[maybe_unused]] double* own_dot) {
                              if constexpr (kernels::sums_rows<Kernel>) {
                                  kernel.result = own_dot;
                              }
                              launch_own(kernel);
                          });
    }

    /// It is made once for each set of values.
    [[nodiscard]] std::shared_ptr<const Matrix> transposed() const;
    /// The transpose of the rank's own columns, on the builder.
    [[nodiscard]] DeviceCsr transposed_block() const;

private:
    template <class Rows>
    void copy(const Rows& own, Index rows, Index columns) {
        if (rows > 0) {
            sliced_ = to_sliced<Stored>(context_.device.builder(), own, rows, columns);
            sliced_.move_to(context_.device);
            rounded_ = sliced_.view();
        }
        rounded_.columns = columns;
        exact_ = rounded_;
    }
    void keep(const kernels::Csr& own);

    template <class Kernel>
    void launch_own(const Kernel& kernel) const {
        using Vectors = typename Kernel::Vectors;
        if (rows() == 0) {
            return;
        }
        if constexpr (Vectors::width == 1) {
            context_.device.launch(kernel);
        } else {
            kernels::Wide<Kernel> wide{
                {}, kernel, context_.device.traits().busy_lanes > 0, nullptr};
            if constexpr (kernels::sums_rows<Kernel>) {
                wide.result = kernel.result;
            }
            context_.device.launch(rows() * (wide.split ? Vectors::parts : 1), wide);
        }
    }

    Context context_;
    bool keeps_digits_ = false;
    bool borrows_ = false;
    bool fits_float_ = false;
    SlicedMatrix<Stored> sliced_;
    kernels::Sliced<Stored> rounded_{};
    kernels::Sliced<Stored> exact_{};
    std::unique_ptr<GhostBlock> ghosts_;
    /// What rows that are multiplied where they lie need: their ends, or the rows themselves.
    std::optional<SplitRows> split_;
    DeviceCsr own_rows_;
    mutable std::shared_ptr<const Matrix> transposed_;
};

extern template class Matrix<float>;
extern template class Matrix<double>;

}  // namespace wavelane::linalg
