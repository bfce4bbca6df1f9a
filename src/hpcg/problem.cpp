#include "hpcg/problem.hpp"

#include "hpcg/options.hpp"

namespace wavelane::hpcg {
namespace {

Level generate_level(device::Executor& builder, kernels::GridBox box) {
    const Index rows = box.points();
    Buffer<Offset> counts(builder, Offset{rows} + 1);
    builder.launch(rows, kernels::CountStencil{box, counts.data()});
    Level level{box,
                sparse::DeviceCsr::from_counts(builder, std::move(counts)),
                {builder, rows},
                {builder, box.halved().points()}};
    const sparse::DeviceCsr& matrix = level.matrix;
    builder.launch(rows, kernels::FillStencil{box, matrix.offsets.data(), matrix.columns.data(),
                                              matrix.values.data(), level.b.data()});
    builder.launch(box.halved().points(), kernels::FindInjected{box, level.injected.data()});
    return level;
}

}  // namespace

void Level::move_to(device::Executor& device) {
    matrix.offsets.move_to(device);
    matrix.columns.move_to(device);
    matrix.values.move_to(device);
    b.move_to(device);
    injected.move_to(device);
}

Problem generate_problem(device::Executor& builder, const HpcgGrid& grid) {
    Problem levels;
    for (kernels::GridBox box{grid.nx, grid.ny, grid.nz}; levels.size() < level_count;
         box = box.halved()) {
        levels.push_back(generate_level(builder, box));
    }
    return levels;
}

}  // namespace wavelane::hpcg
