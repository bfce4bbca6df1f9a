#include "solver/workshop.hpp"

#include "multigrid/cycle.hpp"
#include "multigrid/hierarchy.hpp"

namespace wavelane::solver {

Workshop::Workshop(sparse::Context context, const sparse::SystemMatrix& matrix,
                   const MultigridOptions& options, multigrid::HostModes modes)
    : context_(context), matrix_(matrix), options_(options), modes_(std::move(modes)) {}

const sparse::DirectAnalysis& Workshop::analysis() {
    if (!analysis_) {
        analysis_.emplace(matrix_.host());
    }
    return *analysis_;
}

bool Workshop::affords(const Attempt& attempt) {
    return attempt.method != Method::direct || (analysis().flops() <= attempt.flop_limit &&
                                                analysis().factor_entries() <= most_direct_entries);
}

template <class T>
void Workshop::build_operators(const Attempt& attempt, Machinery& machinery) {
    const kernels::Csr csr = matrix_.for_setup();
    device::Executor& builder = context_.device.builder();
    auto& sliced = std::get<std::optional<sparse::SlicedMatrix<T>>>(sliced_);
    if (!sliced || !context_.device.traits().runs_setup) {
        sliced_ = {};
        sliced.emplace(builder, csr, csr.rows, csr.rows);
    }
    sliced->fill(builder, csr, std::is_same_v<T, float> && matrix_.findings().inexact_rows > 0);

    if (attempt.preconditioner == Preconditioner::amg) {
        const device::Mirror<const double> modes(builder, modes_.modes.values);
        const multigrid::Settings settings{
            options_.smoother,
            options_.degree,
            options_.max_levels,
            matrix_.symmetric(),
            attempt.careful,
            has_modes() ? multigrid::NearNullspace{modes_.block, modes_.modes.count, modes.data()}
                        : multigrid::NearNullspace{}};
        auto levels = multigrid::build_hierarchy(context_, csr, *sliced, settings, aggregates_);
        for (const multigrid::Level<T>& level : levels) {
            machinery.levels.push_back({level.matrix.rows, level.matrix.nonzeros, level.bytes()});
        }
        machinery.preconditioner =
            std::make_unique<multigrid::Cycle<T>>(context_, std::move(levels));
    } else if (attempt.preconditioner == Preconditioner::jacobi) {
        machinery.preconditioner = std::make_unique<sparse::Jacobi>(context_, csr);
    } else {
        machinery.preconditioner = std::make_unique<sparse::Identity>(context_, csr.rows);
    }
    sliced->move_to(context_.device);
    machinery.matrix =
        std::make_unique<sparse::MatrixOperator<T>>(context_, sliced->view_with_tails());
}

Machinery Workshop::build(const Attempt& attempt) {
    Machinery machinery;
    const Index rows = matrix_.rows();
    if (attempt.method == Method::direct) {
        machinery.preconditioner =
            analysis().invert(context_, matrix_.host(), matrix_.scaled().scale);
        if (machinery.preconditioner) {
            machinery.iteration = make_single_step(context_, rows, *machinery.preconditioner);
        } else {
            machinery.obstacle = "the matrix is singular";
        }
        return machinery;
    }
    if (const std::string fault = matrix_.diagonal_fault(); !fault.empty()) {
        if (attempt.method == Method::cg) {
            machinery.obstacle = "CG needs a definite matrix, and this one is not: " + fault;
        } else if (attempt.preconditioner == Preconditioner::amg) {
            machinery.obstacle = "multigrid does not suit this matrix: " + fault;
        }
    }
    if (!machinery.obstacle.empty()) {
        return machinery;
    }
    if (attempt.precision == Precision::mixed) {
        build_operators<float>(attempt, machinery);
    } else {
        build_operators<double>(attempt, machinery);
    }
    const auto make = attempt.method == Method::cg ? sparse::make_cg : sparse::make_gmres;
    machinery.iteration = make(context_, rows, *machinery.matrix, *machinery.preconditioner);
    return machinery;
}

}  // namespace wavelane::solver
