#include "solver/workshop.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "multigrid/cycle.hpp"
#include "multigrid/hierarchy.hpp"
#include "solver/trust.hpp"

namespace wavelane::solver {

namespace {

template <int Width>
WideMachinery make_wide(const sparse::Context& context, const FineMatrix<float>& fine,
                        const std::vector<multigrid::Level<float>>& levels) {
    const kernels::Sliced<float> matrix = fine.exact();
    WideMachinery wide{
        Width,
        std::make_unique<sparse::MatrixOperator<float, Width>>(context, matrix, fine.ghosts()),
        std::make_unique<multigrid::Cycle<float, Width>>(context, levels)};
    wide.iteration = make_cg(context, matrix.rows * Width, *wide.matrix, *wide.preconditioner);
    return wide;
}

/// Each level summed over the ranks that have it.
template <class T>
std::vector<LevelReport> report_levels(const comm::Communicator& comm,
                                       const std::vector<multigrid::Level<T>>& levels) {
    constexpr std::size_t fields = 4;
    std::vector<std::int64_t> sums;
    for (const multigrid::Level<T>& level : levels) {
        const Offset ghost_entries = level.ghosts ? level.ghosts->nonzeros() : 0;
        // A matrix that is multiplied in place counts these already.
        sums.insert(sums.end(),
                    {level.matrix.rows,
                     level.matrix.nonzeros + (level.matrix.slices != nullptr ? ghost_entries : 0),
                     level.bytes(), 1});
    }
    sums.resize(comm.largest(sums.size()));
    comm.reduce(sums);
    std::vector<LevelReport> reports;
    for (std::size_t k = 0; k < sums.size(); k += fields) {
        reports.push_back({sums[k], sums[k + 1], sums[k + 2], static_cast<int>(sums[k + 3])});
    }
    return reports;
}

}  // namespace

Workshop::Workshop(const sparse::Context& context, const sparse::PreparedSystem& system,
                   const MultigridOptions& options, multigrid::HostModes modes)
    : context_(context), system_(system), options_(options), modes_(std::move(modes)) {}

void Workshop::forget_matrix() {
    const auto forget = [](auto&... stocks) {
        ((stocks.levels.clear(), stocks.matrix.reset()), ...);
    };
    std::apply(forget, stock_);
}

CsrView Workshop::whole_matrix(CsrMatrix& storage) const {
    if (context_.comm.alone()) {
        return matrix().host();
    }
    storage =
        sparse::gather_matrix(context_.device.builder(), matrix().for_setup(), matrix().sharing());
    return storage.view();
}

bool Workshop::all_run_setup() const {
    return context_.comm.smallest(context_.device.traits().runs_setup);
}

const sparse::SharedAnalysis& Workshop::analysis() {
    if (!analysis_) {
        CsrMatrix storage;
        const bool fits =
            context_.comm.alone() || matrix().total_nonzeros() <= sparse::most_gathered_entries;
        analysis_ = fits ? sparse::SharedAnalysis(context_.comm, whole_matrix(storage))
                         : sparse::SharedAnalysis();
    }
    return *analysis_;
}

bool Workshop::affords(const Attempt& attempt) {
    return attempt.method != Method::direct || (analysis().flops() <= attempt.flop_limit &&
                                                analysis().factor_entries() <= most_direct_entries);
}

template <class T>
void Workshop::build_operators(const Attempt& attempt, Machinery& machinery) {
    const kernels::Csr csr = matrix().for_setup();
    auto& stock = std::get<Stock<T>>(stock_);
    std::get<Stock<std::conditional_t<std::is_same_v<T, float>, double, float>>>(stock_)
        .matrix.reset();
    if (!stock.matrix || !context_.device.traits().runs_setup) {
        stock.matrix.emplace(context_.device, matrix());
    }
    stock.matrix->fill();
    stock.inverse_diagonal = {};
    stock.constant_energy = csr.scale * matrix().findings().total;

    if (attempt.preconditioner == Preconditioner::amg) {
        const device::Mirror<const double> modes(context_.device.builder(), modes_.modes.values);
        const multigrid::Settings settings{
            options_, matrix().symmetric(), attempt.careful,
            has_modes() ? multigrid::NearNullspace{modes_.block, modes_.modes.count, modes.data()}
                        : multigrid::NearNullspace{}};
        auto& levels = stock.levels;
        levels = multigrid::build_hierarchy<T>(
            context_, csr, matrix().sharing(),
            {.matrix = stock.matrix->rounded(), .ghosts = stock.matrix->ghosts()}, settings);
        stock.matrix->install();
        levels.front().matrix = stock.matrix->rounded();
        machinery.levels = report_levels(context_.comm, levels);
        machinery.nearly_singular = context_.comm.largest(
            std::ranges::any_of(levels, &multigrid::Level<T>::nearly_singular));
        machinery.preconditioner = std::make_unique<multigrid::Cycle<T>>(context_, levels);
    } else if (attempt.preconditioner == Preconditioner::jacobi) {
        machinery.preconditioner = std::make_unique<sparse::Jacobi>(context_, csr);
    } else {
        machinery.preconditioner = std::make_unique<sparse::Identity>(context_, csr.rows);
    }
    stock.matrix->install();
    machinery.matrix = std::make_unique<sparse::MatrixOperator<T>>(context_, stock.matrix->exact(),
                                                                   stock.matrix->ghosts());
}

sparse::Trust Workshop::trust(const Attempt& attempt, const Machinery& machinery) const {
    return machinery.nearly_singular ? sparse::Trust{}
                                     : trust_in(attempt, system_, options_, has_modes());
}

/// Coarse levels know nothing of a fault that has sealed since they were built.
bool Workshop::couplings_are_alike() {
    const kernels::Csr csr = matrix().scaled();
    const auto compare = [&](bool records) {
        return context_.reduce(
            csr.rows, kernels::CompareCouplings{{}, csr, records, coupling_depths_.data()});
    };
    if (context_.comm.largest(coupling_depths_.size()) > 0 && compare(false) == 0) {
        return true;
    }
    coupling_depths_ = {context_.device, csr.nonzeros};
    compare(true);
    return false;
}

/// The coarse levels still serve if the diagonal, and the energy of the smoothest vector, have all
/// grown by about one factor. The coarse correction is divided by that factor.
template <class T>
bool Workshop::refresh_finest(Machinery& machinery) {
    constexpr double widest_spread = 4;
    device::Executor& device = context_.device;
    const kernels::Csr csr = matrix().scaled();
    auto& stock = std::get<Stock<T>>(stock_);
    multigrid::Level<T>& level = stock.levels.front();
    if (stock.inverse_diagonal.size() == 0) {
        stock.inverse_diagonal = std::exchange(level.inverse_diagonal, {device, csr.rows});
    }
    device.reduce(csr.rows, kernels::InvertDiagonal<T>{{}, csr, 0, level.inverse_diagonal.data()});
    kernels::Range growth = context_.reduce(
        csr.rows, kernels::DiagonalGrowth<T>{
                      {}, stock.inverse_diagonal.data(), level.inverse_diagonal.data()});
    if (!matrix().annihilates_constants()) {
        const double energy_growth = csr.scale * matrix().findings().total / stock.constant_energy;
        growth = kernels::Ranging::join(growth, {energy_growth, energy_growth});
    }
    if (!(growth.low > 0 && growth.high <= widest_spread * growth.low)) {
        return false;
    }
    stock.matrix->fill();
    level.matrix = stock.matrix->rounded();
    level.ghosts = stock.matrix->ghosts();
    level.correction_gain = 1 / std::sqrt(growth.low * growth.high);
    machinery.matrix = {};
    machinery.matrix = std::make_unique<sparse::MatrixOperator<T>>(context_, stock.matrix->exact(),
                                                                   stock.matrix->ghosts());
    return true;
}

bool Workshop::refresh(const Attempt& attempt, Machinery& machinery) {
    if (machinery.levels.size() < 2 || options_.smoother == Smoother::sgs || !all_run_setup()) {
        return false;
    }
    machinery.iteration = {};
    machinery.wide = {};
    machinery.lagging = attempt.precision == Precision::mixed ? refresh_finest<float>(machinery)
                                                              : refresh_finest<double>(machinery);
    if (machinery.lagging) {
        add_iteration(attempt, machinery);
        machinery.estimator->take_new_values(trust(attempt, machinery), couplings_are_alike());
    }
    return machinery.lagging;
}

bool Workshop::widen(const Attempt& attempt, Machinery& machinery, int count) {
    constexpr int widest = kernels::widest_batch;
    const int width = count > widest / 2 ? widest : widest / 2;
    const auto& stock = std::get<Stock<float>>(stock_);
    const bool can = attempt.method == Method::cg && !stock.levels.empty() && stock.matrix &&
                     can_be_wide(stock.levels) &&
                     Offset{matrix().scaled().width()} * width <= max_rows;
    if (!context_.comm.smallest(can) || !all_run_setup()) {
        return false;
    }
    if (machinery.wide.width != width) {
        machinery.wide = {};
        machinery.wide = width == widest
                             ? make_wide<widest>(context_, *stock.matrix, stock.levels)
                             : make_wide<widest / 2>(context_, *stock.matrix, stock.levels);
    }
    return true;
}

void Workshop::add_iteration(const Attempt& attempt, Machinery& machinery) const {
    sparse::Operator& product = *machinery.matrix;
    sparse::Operator& preconditioner = *machinery.preconditioner;
    machinery.iteration = attempt.method == Method::cg
                              ? make_cg(context_, matrix().rows(), product, preconditioner)
                              : make_gmres(context_, matrix().rows(), product, preconditioner,
                                           !machinery.levels.empty());
}

Machinery Workshop::build(const Attempt& attempt) {
    std::get<0>(stock_).levels.clear();
    std::get<1>(stock_).levels.clear();
    coupling_depths_ = {};
    Machinery machinery;
    const Index rows = matrix().rows();
    if (attempt.method == Method::direct) {
        CsrMatrix storage;
        const sparse::SharedAnalysis& ordering = analysis();
        machinery.preconditioner = ordering.invert(
            context_, matrix().sharing().ownership, whole_matrix(storage),
            context_.comm.alone() ? matrix().scaled().scale : 1,
            attempt.careful ? sparse::VanishingPivots::pinned : sparse::VanishingPivots::kept);
        if (machinery.preconditioner) {
            machinery.iteration = make_single_step(context_, rows, *machinery.preconditioner);
            machinery.estimator = std::make_unique<sparse::ErrorEstimator>(
                context_, system_, *machinery.preconditioner, sparse::Trust{});
        } else {
            machinery.obstacle = "the matrix is singular";
        }
        return machinery;
    }
    if (const std::string fault = matrix().diagonal_fault(); !fault.empty()) {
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
    machinery.estimator = std::make_unique<sparse::ErrorEstimator>(
        context_, system_, *machinery.preconditioner, trust(attempt, machinery));
    return machinery;
}

}  // namespace wavelane::solver
