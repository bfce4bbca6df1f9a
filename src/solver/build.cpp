#include "solver/build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "precond/ilu.hpp"
#include "precond/jacobi.hpp"
#include "solver/coupled/build_coupled.hpp"
#include "wavelane/error.hpp"

namespace wavelane::solver {
namespace {

using linalg::Operator;

std::unique_ptr<Operator> build_jacobi(Builder& builder, Spec& spec) {
    spec.expect(0, {"diagonal"});
    return precond::make_jacobi(builder.operand(), spec.chooses("diagonal", "signed", "absolute")
                                                       ? precond::Diagonal::absolute
                                                       : precond::Diagonal::as_it_is);
}

std::unique_ptr<Operator> build_ilu(Builder& builder, Spec& spec) {
    spec.expect(0);
    const amg::HostModes& modes = builder.hints().modes;
    return precond::make_ilu(builder.operand(), modes.modes.empty() ? 1 : modes.block);
}

std::unique_ptr<Operator> build_identity(Builder& builder, Spec& spec) {
    spec.expect(0);
    return std::make_unique<linalg::Identity>(builder.operand().context(),
                                              builder.operand().size());
}

std::optional<direct::GatheredMatrix> gather(const linalg::Operand& operand) {
    if (!direct::GatheredMatrix::is_possible(operand.rows())) {
        return std::nullopt;
    }
    direct::GatheredMatrix matrix(operand.context().device.builder(), operand.rows());
    matrix.ground(operand.context().comm, operand.rows_to_ground);
    return matrix;
}

std::unique_ptr<Operator> build_lu(Builder& builder, Spec& spec) {
    spec.expect(0, {"pivots"});
    return builder.factors().invert(spec.chooses("pivots", "kept", "pinned")
                                        ? direct::VanishingPivots::pinned
                                        : direct::VanishingPivots::kept);
}

template <class Entry>
const Entry* find_in(std::span<const Entry> table, std::string_view name) {
    const auto found = std::ranges::find(table, name, &Entry::name);
    return found != table.end() ? &*found : nullptr;
}

template <class Entry>
std::string names_in(std::span<const Entry> table) {
    std::vector<std::string_view> names(table.size());
    std::ranges::transform(table, names.begin(), &Entry::name);
    return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::span<const PreconditionerEntry> preconditioner_table() {
    static constexpr auto table = std::to_array<PreconditionerEntry>({
        {"amg", "multigrid", Preconditioner::amg,
         [](Builder& builder, Spec& spec) { return build_multigrid(builder, spec); }},
        {"jacobi", "Jacobi", Preconditioner::jacobi, build_jacobi},
        {"ilu", "ILU", Preconditioner::ilu, build_ilu},
        {"schur", "a block preconditioner", Preconditioner::schur, build_schur},
        {"cpr", "CPR", Preconditioner::cpr, build_cpr},
        {"lu", "LU factors", Preconditioner::lu, build_lu},
        {"none", "no preconditioner", Preconditioner::none, build_identity},
    });
    return table;
}

const krylov::MethodEntry& method_of(const Spec& spec) {
    const krylov::MethodEntry* entry = find_in(krylov::method_table(), spec.kind);
    if (entry == nullptr) {
        throw InputError(fmt::format(
            "there is no method '{}'; there are {}, and the preconditioners {}", spec.kind,
            names_in(krylov::method_table()), names_in(preconditioner_table())));
    }
    return *entry;
}

const PreconditionerEntry* preconditioner_of(const Spec& spec) {
    return find_in(preconditioner_table(), spec.parts.at(0).kind);
}

Builder::Builder(linalg::Operand& operand, const Hints& hints)
    : operand_(operand),
      hints_{hints.modes.modes.empty() ? found_modes_ : hints.modes, hints.coarse_levels,
             hints.largest_eigenvalues, hints.system, hints.options} {}

const Nodes* Builder::found_nodes() const {
    return hints_.system != nullptr && &hints_.modes == &found_modes_ ? structure().nodes()
                                                                      : nullptr;
}

bool Builder::has_bare_solid() const {
    return hints_.system != nullptr && structure().is_bare_solid();
}

bool Builder::has_modes() const {
    return &hints_.modes != &found_modes_ || found_nodes() != nullptr;
}

std::unique_ptr<Operator> Builder::complete(Spec& spec) {
    const PreconditionerEntry* entry = find_in(preconditioner_table(), spec.kind);
    if (entry == nullptr) {
        std::unique_ptr<Operator> inner = solver(spec);
        spec = completed;
        return inner;
    }
    if (spec.kind == "amg" && has_bare_solid()) {
        return build_by_component(*this, spec);
    }
    const bool works_on_nodes = spec.kind == "amg" || spec.kind == "ilu" || spec.kind == "cpr";
    if (const Nodes* nodes = works_on_nodes ? found_nodes() : nullptr) {
        if (!nodes->in_place) {
            return build_in_node_order(*this, spec);
        }
        if (found_modes_.modes.empty()) {
            found_modes_ = nodes->modes(operand_.context(), nullptr);
        }
    }
    return entry->make(*this, spec);
}

std::unique_ptr<krylov::KrylovSolver> Builder::solver(const Spec& spec,
                                                      std::unique_ptr<Operator> matrix) {
    const krylov::MethodEntry& entry = method_of(spec);
    spec.expect(1, {"iterations", "reduction"});
    Spec whole = spec;
    std::unique_ptr<Operator> preconditioner = complete(whole.parts.front());
    completed = std::move(whole);
    if (!preconditioner) {
        return nullptr;
    }
    if (!matrix && entry.needs != krylov::Needs::factors) {
        // With no levels to share a copy in float, slices in double beat the caller's rows. On long
        // rows they gain little, and beside the copies of its blocks they cost too much memory.
        constexpr Offset long_row = 20;
        const bool is_heavy = completed.contains("amg") &&
                              operand_.context().comm.largest(operand_.rows().matrix.nonzeros >
                                                              long_row * operand_.size());
        const bool in_double = operand_.context().device.traits().multiplies_in_place &&
                               !operand_.properties().fits_float && !spec.contains("amg") &&
                               !is_heavy;
        const auto shared = in_double ? operand_.matrix<double>() : nullptr;
        matrix = operand_.product();
    }
    const krylov::InnerStop usual;
    const krylov::InnerStop stop{static_cast<int>(spec.number("iterations", usual.iterations)),
                                 spec.number("reduction", usual.reduction)};
    return std::make_unique<krylov::KrylovSolver>(entry, std::move(matrix),
                                                  std::move(preconditioner), stop);
}

direct::SparseLu& Builder::factors() {
    // Grounding may add entries to the pattern.
    if (!factors_ || operand_.context().comm.largest(grounded_ != operand_.rows_to_ground)) {
        grounded_ = operand_.rows_to_ground;
        factors_.emplace(operand_.context(), operand_.properties().symmetric,
                         [&operand = operand_] { return gather(operand); });
    }
    return *factors_;
}

}  // namespace wavelane::solver
