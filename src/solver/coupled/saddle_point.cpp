// Block preconditioners for [A U; L C], with a Schur complement that is chosen from the blocks
// (Elman, Silvester and Wathen, 2014).

#include <utility>

#include "kernels/fields/list.hpp"
#include "solver/coupled/build_coupled.hpp"
#include "solver/coupled/saddle_blocks.hpp"
#include "solver/trust.hpp"

namespace wavelane::solver {
namespace {

using linalg::Operator;

/// So many steps of CG with Jacobi find an eigenvalue under the limit in any Laplacian, while those
/// of a mass matrix are above 0.2 on elements of a good shape (Wathen, 1987).
constexpr int steps_to_see_stiffness = 8;
constexpr double least_eigenvalue_of_mass = 0.15;

/// Whether its diagonal alone is a good likeness of the block.
bool is_like_mass_matrix(Subsystem& block) {
    const linalg::SystemMatrix& matrix = block.matrix();
    if (is_dominant(matrix) || !matrix.symmetric() || block.has_stiffness_alone()) {
        return is_dominant(matrix);
    }
    const std::unique_ptr<krylov::KrylovSolver> cg = block.builder().solver({"cg", {{"jacobi"}}});
    krylov::KrylovMethod& method = cg->method();
    cg->context().device.launch(
        matrix.rows(),
        kernels::FillNoise{static_cast<std::uint32_t>(matrix.map().first()), method.residual()});
    const krylov::PassResult pass =
        method.run({1, 0, steps_to_see_stiffness, [](double /*residual*/) { return true; }});
    return pass.iterations > 0 && method.smallest_eigenvalue(pass) > least_eigenvalue_of_mass;
}

std::vector<Spec> choose_parts(Subsystem& first, bool must_be_definite) {
    if (is_like_mass_matrix(first)) {
        return {{"jacobi"}, {"laplacian"}};
    }
    return {first.usual_inverse(),
            {must_be_definite || first.matrix().symmetric() ? "mass" : "commutator"}};
}

std::unique_ptr<Operator> build_saddle_point(Builder& builder, Spec& spec, bool is_diagonal) {
    const SaddleBlocks blocks(builder);
    builder.range_in_blocks = 1;
    if (spec.parts.empty()) {
        spec.parts = choose_parts(*blocks.first, is_diagonal);
    }
    spec.expect(2, {"form"});
    device::Executor& device = blocks.context.device;
    precond::BlockFactors factors{
        {blocks.first_rows.rows_on(device), blocks.first->invert(spec.parts[0], builder)},
        {blocks.second_rows.rows_on(device)}};
    if (!factors.first.inverse) {
        return nullptr;
    }
    factors.second.inverse = invert_schur_complement(blocks, *factors.first.inverse,
                                                     is_diagonal ? -1 : 1, spec.parts[1], builder);
    if (!factors.second.inverse) {
        return nullptr;
    }
    // With Jacobi for A the whole factorisation costs only one product more than the triangular
    // form, and saves a third of the iterations. It is SIMPLE (Patankar and Spalding, 1972).
    if (!is_diagonal && spec.parts[0].kind == "jacobi") {
        factors.lower = blocks.lower;
        factors.back_substitution = to_device(builder, blocks.divided_upper);
    } else if (!is_diagonal) {
        factors.lower = blocks.upper;
        factors.reversed = true;
    }
    return precond::make_block_factors(blocks.context, builder.operand().size(),
                                       std::move(factors));
}

}  // namespace

SaddleBlocks::SaddleBlocks(const Builder& builder)
    : context(builder.operand().context()),
      device(context.device.builder()),
      first_rows(device, builder.operand().rows().map,
                 builder.structure().multipliers()->labels.data(), 0),
      second_rows(device, builder.operand().rows().map,
                  builder.structure().multipliers()->labels.data(), 1),
      first(std::make_shared<Subsystem>(builder,
                                        linalg::submatrix(device, builder.operand().rows().matrix,
                                                          first_rows, first_rows, padding_diagonal),
                                        hints_for_block(builder, first_rows))),
      corner(linalg::submatrix(device, builder.operand().rows().matrix, second_rows, second_rows,
                               -padding_diagonal)),
      inverse_diagonal(device, first_rows.size()) {
    device.reduce(first_rows.size(), kernels::InvertDiagonal<double>{
                                         {}, first->rows().matrix, 0, inverse_diagonal.data()});
    const kernels::Csr whole = builder.operand().rows().matrix;
    linalg::DistributedCsr upper_rows = linalg::submatrix(device, whole, first_rows, second_rows);
    const linalg::DistributedCsr lower_rows =
        linalg::submatrix(device, whole, second_rows, first_rows);
    upper = to_device(builder, upper_rows);
    lower = to_device(builder, lower_rows);
    divided_upper = divided(std::move(upper_rows));
    laplacian = linalg::multiply(device, lower_rows.view(), divided_upper.view());
}

linalg::DistributedCsr SaddleBlocks::divided(linalg::DistributedCsr rows) const {
    device.launch(first_rows.size(), kernels::ScaleRows{rows.matrix.view(), inverse_diagonal.data(),
                                                        rows.matrix.values.data()});
    return rows;
}

std::unique_ptr<Operator> build_schur(Builder& builder, Spec& spec) {
    const Multipliers* multipliers = builder.structure().multipliers();
    if (multipliers == nullptr || multipliers->kind == Multipliers::Kind::irregular) {
        return nullptr;
    }
    const bool is_diagonal = spec.chooses("form", "triangular", "diagonal");
    if (multipliers->kind == Multipliers::Kind::field || is_diagonal) {
        return build_saddle_point(builder, spec, is_diagonal);
    }
    return multipliers->kind == Multipliers::Kind::border ? build_border(builder, spec)
                                                          : build_elimination(builder, spec);
}

}  // namespace wavelane::solver
