// Preconditioners for several unknowns to a node.

#include <utility>

#include "kernels/fields/list.hpp"
#include "precond/cpr.hpp"
#include "solver/coupled/build_coupled.hpp"
#include "solver/coupled/subsystem.hpp"

namespace wavelane::solver {

std::unique_ptr<linalg::Operator> build_cpr(Builder& builder, Spec& spec) {
    const Nodes* nodes = builder.structure().nodes();
    if (nodes == nullptr) {
        return nullptr;
    }
    spec.expect(spec.parts.empty() ? 0 : 2);
    const linalg::Context& context = builder.operand().context();
    device::Executor& device = context.device.builder();
    const auto [matrix, map] = builder.operand().rows();
    const int component = nodes->pressure.value_or(0);

    const linalg::Selection pressures(device, map, nodes->components(device, matrix.rows).data(),
                                      component);
    const linalg::Selection all(device, map,
                                linalg::Buffer<Index>::zeros(device, matrix.rows).data(), 0);
    const linalg::DistributedCsr columns = linalg::submatrix(device, matrix, all, pressures);
    const linalg::DistributedCsr weights{
        linalg::count_and_fill(device, nodes->count,
                               kernels::FindPressureWeights{matrix, nodes->block(), component}),
        linalg::IndexMap(context.comm, matrix.rows, {})};
    const auto pressure = std::make_shared<Subsystem>(
        builder, linalg::multiply(device, weights.view(), columns.view()));
    if (spec.parts.empty()) {
        spec.parts = {pressure->usual_inverse(), {"ilu"}};
    }
    precond::CprStages stages{
        to_device(builder, weights),
        {pressures.rows_on(context.device), pressure->invert(spec.parts[0], builder)},
        to_device(builder, columns),
        builder.complete(spec.parts[1])};
    return stages.pressure.inverse && stages.smoother ? precond::make_cpr(std::move(stages))
                                                      : nullptr;
}

std::unique_ptr<linalg::Operator> build_by_component(Builder& builder, Spec& spec) {
    device::Executor& device = builder.operand().context().device.builder();
    const auto [matrix, map] = builder.operand().rows();
    const linalg::Buffer<Index> components =
        builder.structure().nodes()->components(device, matrix.width());
    share_labels(device, map, components);
    linalg::DistributedCsr separate{
        linalg::count_and_fill(device, matrix.rows,
                               kernels::SelectWithinLabels{matrix, components.data()}),
        map};
    separate.matrix.ghosts = matrix.ghosts;
    const auto copy = std::make_shared<Subsystem>(builder, std::move(separate));
    spec.settings.erase("components");
    std::unique_ptr<linalg::Operator> inverse = copy->invert(spec, builder);
    spec.settings["components"] = "separate";
    return inverse;
}

std::unique_ptr<linalg::Operator> build_in_node_order(Builder& builder, Spec& spec) {
    const Nodes& nodes = *builder.structure().nodes();
    const linalg::Context& context = builder.operand().context();
    device::Executor& device = context.device.builder();
    const auto [matrix, map] = builder.operand().rows();
    const linalg::Selection order = nodes.in_order(device, map);
    const auto copy = std::make_shared<Subsystem>(
        builder, linalg::submatrix(device, matrix, order, order, padding_diagonal),
        StructureHints{
            .searches = true,
            .block_size = nodes.block(),
            .has_modes = true,
            .wanted = spec.kind == "cpr" ? Preconditioner::cpr : Preconditioner::automatic},
        nodes.modes(context, &order));
    precond::Block block{order.rows_on(context.device), copy->invert(spec, builder)};
    builder.summary = copy->builder().summary;
    return block.inverse ? precond::make_reordered(context, matrix.rows, std::move(block))
                         : nullptr;
}

}  // namespace wavelane::solver
