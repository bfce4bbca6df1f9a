// Preconditioners that solve a matrix's constraints exactly, and leave the rest to one of the
// matrix without them.

#include <utility>

#include "kernels/fields/list.hpp"
#include "precond/schur.hpp"
#include "solver/coupled/build_coupled.hpp"
#include "solver/coupled/subsystem.hpp"
#include "solver/trust.hpp"

namespace wavelane::solver {
namespace {

using linalg::DistributedCsr;
using linalg::Selection;

/// The rows that are split off, and the rest.
struct Split {
    Split(const Builder& builder, linalg::Padding padding)
        : device(builder.operand().context().device.builder()),
          whole(builder.operand().rows()),
          apart(device, whole.map, builder.structure().multipliers()->split_off.data(), 1, padding),
          rest(device, whole.map, builder.structure().multipliers()->split_off.data(), 0) {}

    [[nodiscard]] DistributedCsr block(const Selection& rows, const Selection& columns) const {
        return linalg::submatrix(device, whole.matrix, rows, columns);
    }
    [[nodiscard]] DistributedCsr block_of_rest() const {
        return linalg::submatrix(device, whole.matrix, rest, rest, padding_diagonal);
    }
    [[nodiscard]] DistributedCsr times(const DistributedCsr& left,
                                       const DistributedCsr& right) const {
        return linalg::multiply(device, left.view(), right.view());
    }

    device::Executor& device;
    linalg::DistributedRows whole;
    Selection apart;
    Selection rest;
};

/// The block of the slaves and their multipliers is E = [A bᵀ; b 0] with a diagonal b. For the
/// inverse N of E without A, one step of Schulz' iteration, 2N − N E N, is E⁻¹ exactly.
DistributedCsr invert_pairs(const Split& split, const Index* partners) {
    linalg::DeviceCsr reciprocals = linalg::count_and_fill(
        split.device, split.whole.matrix.rows, kernels::InvertPairs{split.whole.matrix, partners});
    reciprocals.ghosts = split.whole.matrix.ghosts;
    DistributedCsr start = linalg::transpose(
        split.device,
        linalg::submatrix(split.device, reciprocals.view(), split.apart, split.apart).view());
    const DistributedCsr square =
        split.times(start, split.times(split.block(split.apart, split.apart), start));
    start.scale = 2;
    return linalg::add(split.device, start.view(), -1, square.view());
}

/// The inverse of what is left, whose trust the whole preconditioner inherits.
std::unique_ptr<linalg::Operator> invert_rest(Builder& builder, const Split& split,
                                              DistributedCsr rows, Spec& spec) {
    const auto rest =
        std::make_shared<Subsystem>(builder, std::move(rows), hints_for_block(builder, split.rest));
    if (spec.kind.empty()) {
        spec = rest->usual_inverse();
    }
    std::unique_ptr<linalg::Operator> inverse = rest->invert(spec, builder);
    const krylov::Trust trust = rest->builder().trust_under_cg.value_or(
        trust_in({"cg", {spec}}, rest->system(),
                 rest->builder().has_modes() && !rest->builder().has_bare_solid(), false));
    builder.trust_under_cg = rest->builder().summary.nearly_singular ? trust.withdrawn() : trust;
    return inverse;
}

}  // namespace

/// The null-space method (Benzi, Golub and Liesen, 2005, section 6), as a block factorisation.
std::unique_ptr<linalg::Operator> build_elimination(Builder& builder, Spec& spec) {
    const linalg::Context& context = builder.operand().context();
    const Split split(builder, linalg::Padding::at_least_one);
    const DistributedCsr inverse =
        invert_pairs(split, builder.structure().multipliers()->partners.data());
    const DistributedCsr lower = split.block(split.rest, split.apart);
    const DistributedCsr solved = split.times(inverse, split.block(split.apart, split.rest));

    Spec inner = spec.parts.empty() ? Spec{} : spec.parts.back();
    std::unique_ptr<linalg::Operator> rest =
        invert_rest(builder, split,
                    linalg::add(split.device, split.block_of_rest().view(), -1,
                                split.times(lower, solved).view()),
                    inner);
    spec = {"schur", {{"elimination"}, inner}};
    return rest
               ? precond::make_block_factors(context, builder.operand().size(),
                                             {{split.apart.rows_on(context.device),
                                               precond::make_product(to_device(builder, inverse))},
                                              {split.rest.rows_on(context.device), std::move(rest)},
                                              to_device(builder, lower),
                                              to_device(builder, solved)})
               : nullptr;
}

std::unique_ptr<linalg::Operator> build_border(Builder& builder, Spec& spec) {
    const linalg::Context& context = builder.operand().context();
    const Split split(builder, linalg::Padding::none);
    Spec inner = spec.parts.empty() ? Spec{} : spec.parts.front();
    std::unique_ptr<linalg::Operator> rest =
        invert_rest(builder, split, split.block_of_rest(), inner);
    spec = {"schur", {inner, {"dense"}}};
    return rest
               ? precond::make_bordered(context, builder.operand().size(),
                                        {{split.rest.rows_on(context.device), std::move(rest)},
                                         split.apart.rows_on(context.device),
                                         to_device(builder, split.block(split.rest, split.apart)),
                                         to_device(builder, split.block(split.apart, split.rest)),
                                         to_device(builder, split.block(split.apart, split.apart))})
               : nullptr;
}

}  // namespace wavelane::solver
