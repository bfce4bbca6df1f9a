#include "solver/workshop.hpp"

#include <cmath>
#include <utility>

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
    auto& finest = std::get<Finest<T>>(finest_);
    std::get<Finest<std::conditional_t<std::is_same_v<T, float>, double, float>>>(finest_)
        .matrix.reset();
    if (!finest.matrix || !context_.device.traits().runs_setup) {
        finest.matrix.emplace(context_.device, matrix_);
    }
    finest.matrix->fill();
    finest.inverse_diagonal = {};
    finest.constant_energy = csr.scale * matrix_.findings().total;

    if (attempt.preconditioner == Preconditioner::amg) {
        const device::Mirror<const double> modes(context_.device.builder(), modes_.modes.values);
        const multigrid::Settings settings{
            options_, matrix_.symmetric(), attempt.careful,
            has_modes() ? multigrid::NearNullspace{modes_.block, modes_.modes.count, modes.data()}
                        : multigrid::NearNullspace{}};
        auto levels = multigrid::build_hierarchy(context_, csr, finest.matrix->rounded(), settings,
                                                 aggregates_);
        finest.matrix->install();
        levels.front().matrix = finest.matrix->rounded();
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
    finest.matrix->install();
    machinery.matrix =
        std::make_unique<sparse::MatrixOperator<T>>(context_, finest.matrix->exact());
}

/// The coarse levels still serve if the diagonal, and the energy of the smoothest vector, have all
/// grown by about one factor. The coarse correction is divided by that factor.
template <class T>
bool Workshop::refresh_finest(Machinery& machinery) {
    constexpr double widest_spread = 4;
    device::Executor& device = context_.device;
    const kernels::Csr csr = matrix_.scaled();
    auto& finest = std::get<Finest<T>>(finest_);
    multigrid::Level<T>& level =
        static_cast<multigrid::Cycle<T>&>(*machinery.preconditioner).finest();
    if (finest.inverse_diagonal.size() == 0) {
        finest.inverse_diagonal = std::exchange(level.inverse_diagonal, {device, csr.rows});
    }
    device.reduce(csr.rows, kernels::InvertDiagonal<T>{{}, csr, 0, level.inverse_diagonal.data()});
    kernels::Range growth = device.reduce(
        csr.rows,
        kernels::DiagonalGrowth<T>{finest.inverse_diagonal.data(), level.inverse_diagonal.data()});
    if (!matrix_.annihilates_constants()) {
        const double energy_growth = csr.scale * matrix_.findings().total / finest.constant_energy;
        growth = kernels::DiagonalGrowth<T>::join(growth, {energy_growth, energy_growth});
    }
    if (!(growth.low > 0 && growth.high <= widest_spread * growth.low)) {
        return false;
    }
    finest.matrix->fill();
    level.matrix = finest.matrix->rounded();
    level.correction_gain = 1 / std::sqrt(growth.low * growth.high);
    machinery.matrix = {};
    machinery.matrix =
        std::make_unique<sparse::MatrixOperator<T>>(context_, finest.matrix->exact());
    return true;
}

bool Workshop::refresh(const Attempt& attempt, Machinery& machinery) {
    if (machinery.levels.size() < 2 || options_.smoother == Smoother::sgs ||
        !context_.device.traits().runs_setup) {
        return false;
    }
    machinery.iteration = {};
    machinery.lagging = attempt.precision == Precision::mixed ? refresh_finest<float>(machinery)
                                                              : refresh_finest<double>(machinery);
    if (machinery.lagging) {
        add_iteration(attempt, machinery);
    }
    return machinery.lagging;
}

void Workshop::add_iteration(const Attempt& attempt, Machinery& machinery) const {
    const auto make = attempt.method == Method::cg ? sparse::make_cg : sparse::make_gmres;
    machinery.iteration =
        make(context_, matrix_.rows(), *machinery.matrix, *machinery.preconditioner);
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
    add_iteration(attempt, machinery);
    return machinery;
}

}  // namespace wavelane::solver
