#include "solver/coupled/subsystem.hpp"

#include <utility>

#include "kernels/fields/list.hpp"
#include "solver/cost_model.hpp"
#include "solver/multigrid_choice.hpp"
#include "solver/trust.hpp"

namespace wavelane::solver {
namespace {

using linalg::Buffer;
using linalg::Operator;

/// Turns an inverse of a prepared matrix into one of the matrix as it came.
class Unprepared final : public Operator {
public:
    Unprepared(std::shared_ptr<const Subsystem> owner, std::unique_ptr<Operator> inverse,
               const krylov::Preparation& preparation)
        : Operator(inverse->context(), inverse->size()),
          owner_(std::move(owner)),
          inverse_(std::move(inverse)),
          preparation_(preparation),
          weighted_(context().device, preparation.weights != nullptr ? size() : 0) {
        if (owner_->system().stored().scaling().fixed_rows > 0) {
            device::Executor& builder = context().device.builder();
            inverse_diagonal_ = {builder, size()};
            builder.reduce(size(), kernels::InvertDiagonal<double>{
                                       {}, owner_->rows().matrix, 1, inverse_diagonal_.data()});
            inverse_diagonal_.move_to(context().device);
        }
    }

    void apply(const double* in, double* out) override {
        device::Executor& device = context().device;
        const bool weighs = preparation_.weights != nullptr;
        if (weighs) {
            device.launch(size(),
                          kernels::ScaleEntries{preparation_.weights, 1, in, weighted_.data()});
        }
        const kernels::AnyVector x =
            inverse_->apply_and_dot(weighs ? weighted_.data() : in, out, device.ignored_result());
        device.launch(size(), kernels::UndoPreparation{x, preparation_.scale, preparation_.units,
                                                       inverse_diagonal_.data(), in, out});
    }

    [[nodiscard]] bool recordable() const override { return inverse_->recordable(); }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        std::unique_ptr<Operator> inverse = inverse_->transposed();
        return inverse ? std::make_unique<Unprepared>(owner_, std::move(inverse),
                                                      preparation_.transposed())
                       : nullptr;
    }
    [[nodiscard]] std::unique_ptr<Operator> batched(int width) const override {
        std::unique_ptr<Operator> inverse =
            preparation_.weights == nullptr ? inverse_->batched(width) : nullptr;
        return inverse ? std::make_unique<Unprepared>(owner_, std::move(inverse), preparation_)
                       : nullptr;
    }

private:
    std::shared_ptr<const Subsystem> owner_;
    std::unique_ptr<Operator> inverse_;
    krylov::Preparation preparation_;
    Buffer<double> weighted_;
    Buffer<double> inverse_diagonal_;
};

Matrices placed(const linalg::Context& context, const linalg::DistributedCsr& rows) {
    return {PlacedMatrix{rows.matrix.as_given(context.device.holds(rows.matrix.offsets.data())),
                         &rows.map}};
}

}  // namespace

Subsystem::Subsystem(const Builder& parent, linalg::DistributedCsr rows, StructureHints structure,
                     amg::HostModes modes)
    : rows_(std::move(rows)),
      modes_(std::move(modes)),
      system_(parent.operand().context(), placed(parent.operand().context(), rows_),
              {.numbering = false, .units = modes_.modes.empty()}, {}, std::move(structure)),
      builder_(system_.preconditioning_operand(),
               {.modes = modes_, .system = &system_, .options = parent.hints().options}) {}

Spec Subsystem::usual_inverse() const {
    const Structure& structure = system_.stored().structure();
    if (const Multipliers* multipliers = structure.multipliers();
        multipliers != nullptr && multipliers->kind != Multipliers::Kind::irregular) {
        return {"schur"};
    }
    if (structure.has_cells() && !structure.nodes()->all_diffuse &&
        !structure.nodes()->has_translations) {
        return {structure.nodes()->pressure ? "cpr" : "ilu"};
    }
    if (is_dominant(matrix()) || matrix().diagonal_fault() != linalg::DiagonalFault::none) {
        return {"jacobi"};
    }
    const linalg::Context& context = system_.context();
    return MultigridChoice(matrix(), *builder_.hints().options, kind_of(system_) == Kind::flow,
                           builder_.has_modes(),
                           context.comm.largest(context.device.traits().busy_lanes > 0))
        .usual();
}

std::unique_ptr<Operator> Subsystem::invert(Spec& spec, Builder& parent) {
    std::unique_ptr<Operator> inverse = builder_.complete(spec);
    if (!inverse) {
        return nullptr;
    }
    if (parent.range_in_blocks) {
        parent.range_in_blocks = std::max(
            *parent.range_in_blocks, builder_.range_in_blocks.value_or(range_of_units(system_)));
    }
    const auto rows_of = [](const amg::Summary& summary) {
        return summary.levels.empty() ? 0 : summary.levels.front().rows;
    };
    if (rows_of(builder_.summary) > rows_of(parent.summary)) {
        parent.summary = {builder_.summary.levels};
    }
    return std::make_unique<Unprepared>(shared_from_this(), std::move(inverse),
                                        system_.stored().preparation());
}

StructureHints hints_for_block(const Builder& parent, const linalg::Selection& block) {
    const Vectors& points = parent.structure().hints().points;
    return {.searches = true,
            .points = points.rows == parent.operand().size()
                          ? block.take(parent.operand().context().device.builder(), points)
                          : points};
}

std::shared_ptr<const linalg::Matrix<double>> to_device(const Builder& builder,
                                                        const linalg::DistributedCsr& matrix) {
    const linalg::Context& context = builder.operand().context();
    return std::make_shared<linalg::Matrix<double>>(context, matrix.view());
}

}  // namespace wavelane::solver
