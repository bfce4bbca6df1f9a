#include "precond/ilu.hpp"

#include <utility>

#include "precond/colouring.hpp"

namespace wavelane::precond {
namespace {

/// On convection in 3D, this takes a third off the set-up and adds no iteration.
constexpr double least_coupling_in_smoother = 0.01;

template <class T>
struct OwnedTriangle {
    Buffer<Offset> offsets;
    Buffer<Index> columns;
    Buffer<T> values;

    /// Expects a count for each row in the offsets.
    void make_room(device::Executor& builder, int block) {
        columns = {builder, builder.scan(offsets.data(), static_cast<Index>(offsets.size() - 1))};
        values = {builder, columns.size() * block * block};
    }
    void move_to(device::Executor& device) {
        offsets.move_to(device);
        columns.move_to(device);
        values.move_to(device);
    }
    [[nodiscard]] kernels::Triangle<T> view() const {
        return {offsets.data(), columns.data(), values.data()};
    }
    [[nodiscard]] Offset bytes() const {
        return offsets.bytes() + columns.bytes() + values.bytes();
    }
};

template <class T>
class IncompleteFactors {
public:
    /// The matrix is on the device's builder. Its ghost columns are left out.
    IncompleteFactors(device::Executor& device, const kernels::Csr& matrix, int block,
                      double least_coupling = 0)
        : device_(device),
          block_(block),
          nodes_(matrix.rows / block),
          colouring_(device, {matrix, block}) {
        if (nodes_ == 0) {
            return;
        }
        device::Executor& builder = device.builder();
        const auto gather = [&] {
            builder.launch(nodes_, kernels::GatherBlocks<T>{{matrix, block},
                                                            view(),
                                                            colouring_.places.data(),
                                                            colouring_.colour_of.data(),
                                                            colouring_.part_nodes,
                                                            least_coupling});
        };
        lower_.offsets = {builder, Offset{nodes_} + 1};
        upper_.offsets = {builder, Offset{nodes_} + 1};
        gather();
        lower_.make_room(builder, block);
        upper_.make_room(builder, block);
        inverse_pivots_ = {builder, Offset{nodes_} * block * block};
        gather();
        for (std::size_t colour = 0; colour < colouring_.colours.size(); ++colour) {
            launch<kernels::IluEliminate<T, false>, kernels::IluEliminate<T, true>>(builder,
                                                                                    colour);
        }
        for (OwnedTriangle<T>* side : {&lower_, &upper_}) {
            if (const Index* order = colouring_.order.data()) {
                builder.launch(nodes_, kernels::PlacesToNodes{side->offsets.data(), order,
                                                              side->columns.data()});
            }
            side->move_to(device);
        }
        inverse_pivots_.move_to(device);
        colouring_.order.move_to(device);
        colouring_.starts.move_to(device);
        colouring_.places = {};
        colouring_.colour_of = {};
    }

    /// y = (L D U)⁻¹r, which is also added to x unless that is null. y may be r.
    template <class Real>
    void solve(const Real* r, Real* y, Real* x = nullptr) const {
        const std::size_t colours = colouring_.colours.size();
        for (std::size_t colour = 0; colour < colours; ++colour) {
            launch<kernels::IluForward<T, Real, false>, kernels::IluForward<T, Real, true>>(
                device_, colour, r, y);
        }
        for (std::size_t colour = colours; colour > 0; --colour) {
            launch<kernels::IluBackward<T, Real, false>, kernels::IluBackward<T, Real, true>>(
                device_, colour - 1, y, x);
        }
    }

    [[nodiscard]] int block() const { return block_; }
    [[nodiscard]] Offset bytes() const {
        return lower_.bytes() + upper_.bytes() + inverse_pivots_.bytes() + colouring_.order.bytes();
    }

private:
    [[nodiscard]] kernels::IluFactors<T> view() const {
        return {lower_.view(),
                upper_.view(),
                inverse_pivots_.data(),
                colouring_.order.data(),
                block_,
                static_cast<float>(lower_.columns.size()) / static_cast<float>(nodes_)};
    }

    template <class ForScalars, class ForBlocks, class... Vectors>
    void launch(device::Executor& device, std::size_t colour, Vectors... vectors) const {
        const Index items = colouring_.items(colour);
        if (block_ == 1) {
            device.launch(items, ForScalars{{view(), colouring_.runs(colour)}, vectors...});
        } else {
            device.launch(items, ForBlocks{{view(), colouring_.runs(colour)}, vectors...});
        }
    }

    device::Executor& device_;
    int block_;
    Index nodes_;
    Colouring colouring_;
    OwnedTriangle<T> lower_;
    OwnedTriangle<T> upper_;
    Buffer<T> inverse_pivots_;
};

/// Its vectors are in double whatever the factors are in, so it is linear enough for plain GMRES.
template <class T>
class Ilu final : public Operator {
public:
    Ilu(const linalg::Operand& operand, const kernels::Csr& matrix, int block, bool of_transpose)
        : Operator(operand.context(), operand.size()),
          operand_(operand),
          factors_(context().device, matrix, block),
          of_transpose_(of_transpose) {}

    void apply(const double* in, double* out) override { factors_.solve(in, out); }

    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        if (of_transpose_) {
            return make_ilu(operand_, factors_.block());
        }
        device::Executor& builder = context().device.builder();
        const linalg::SplitRows split(builder, operand_.rows().matrix, size());
        return std::make_unique<Ilu>(
            operand_, linalg::transpose_block(builder, split.own, size(), size()).view(),
            factors_.block(), true);
    }

private:
    const linalg::Operand& operand_;
    IncompleteFactors<T> factors_;
    bool of_transpose_;
};

template <class T>
class IluSmoother final : public Smoother<T> {
public:
    IluSmoother(std::shared_ptr<const linalg::Matrix<T>> matrix, const kernels::Csr& rows,
                int block, int steps)
        : matrix_(std::move(matrix)),
          factors_(matrix_->context().device, rows, block,
                   block == 1 ? least_coupling_in_smoother : 0),
          steps_(steps) {}

    void finish_from_zero(Iterate<T>& iterate) override {
        factors_.solve(iterate.b, iterate.x);
        take_steps(iterate, steps_ - 1);
    }
    bool smooth(Iterate<T>& iterate, double* /*dot*/) override {
        take_steps(iterate, steps_);
        return false;
    }

    [[nodiscard]] std::unique_ptr<Smoother<T>> transposed() const override {
        return std::make_unique<IluSmoother>(
            matrix_->transposed(), matrix_->transposed_block().view(), factors_.block(), steps_);
    }
    [[nodiscard]] Offset bytes() const override { return factors_.bytes(); }

private:
    void take_steps(Iterate<T>& iterate, int steps) const {
        for (int step = 0; step < steps; ++step) {
            matrix_->launch(
                kernels::Residual<T>{matrix_->rounded(), iterate.x, iterate.b, iterate.spare});
            factors_.solve(iterate.spare, iterate.spare, iterate.x);
        }
    }

    std::shared_ptr<const linalg::Matrix<T>> matrix_;
    IncompleteFactors<T> factors_;
    int steps_;
};

}  // namespace

std::unique_ptr<Operator> make_ilu(const linalg::Operand& operand, int block) {
    if (operand.properties().suits_float) {
        return std::make_unique<Ilu<float>>(operand, operand.rows().matrix, block, false);
    }
    return std::make_unique<Ilu<double>>(operand, operand.rows().matrix, block, false);
}

template <class T>
std::unique_ptr<Smoother<T>> make_ilu_smoother(const SmootherSource<T>& source, int block,
                                               int steps) {
    return std::make_unique<IluSmoother<T>>(source.level.matrix, source.rows.matrix, block, steps);
}

template std::unique_ptr<Smoother<float>> make_ilu_smoother(const SmootherSource<float>&, int, int);
template std::unique_ptr<Smoother<double>> make_ilu_smoother(const SmootherSource<double>&, int,
                                                             int);

}  // namespace wavelane::precond
