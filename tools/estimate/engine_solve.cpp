// Each kernel is the passes that backends/rtl/kernels gives it.

#include "estimate/engine_solve.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "estimate/engine_cycles.hpp"

namespace wavelane::tools {
namespace {

/// Fitted: the longest row of a band over the mean row.
constexpr double padding_of_renumbered = 1.3;
constexpr double padding_of_coarse_level = 1.35;
constexpr double padding_of_transfer = 1.7;
/// As in the solver: engines multiply with the inverse of a last level of up to so many rows.
constexpr double most_dense_rows = 1500;

struct Pass {
    double vectors = 0;  ///< Read or written, but for a product's x.
    bool reduces = false;
    double scalar_cycles = 0;  ///< Fitted: the sequencer's loads, stores and divisions.
};

const std::map<std::string, Pass> products_of_level{
    {"spmv", {2, true}}, {"residual", {2}}, {"smooth", {4}}, {"smooth-and-dot", {4, true}}};
const std::map<std::string, Pass> vector_passes{{"cg-direction", {5, false, 435}},
                                                {"cg-update", {3, true, 385}},
                                                {"cg-advance", {0, false, 1430}},
                                                {"cg-finish", {3}},
                                                {"enter-cycle", {4}},
                                                {"jacobi", {3, true}},
                                                {"convert", {2}},
                                                {"dot", {2, true}},
                                                {"sum", {1, true}},
                                                {"largest-magnitude", {1, true}},
                                                {"scale-and-shift", {2, true}},
                                                {"add-correction", {3}},
                                                {"scale-entries", {2}},
                                                {"axpy", {3}},
                                                {"undo-preparation", {2}}};
/// On engines these count as set-up, are part of the product with a dense inverse, or are counted
/// apart.
const std::set<std::string> uncounted{"test-components", "start-probe", "lu-solve", "lu-scatter",
                                      "gather-vector"};

/// The solver renumbers a matrix that has a quarter of its entries far from those of the row
/// before.
bool is_renumbered(const CsrView& matrix) {
    constexpr Index fewest_rows = 8000;
    constexpr Index far = 256;
    constexpr Index stride = 97;
    const auto columns_of = [&](Index row) {
        return matrix.columns.subspan(matrix.row_offsets[row],
                                      matrix.row_offsets[row + 1] - matrix.row_offsets[row]);
    };
    double entries = 0;
    double scattered = 0;
    for (Offset row = 1; row < matrix.rows() && matrix.rows() >= fewest_rows; row += stride) {
        const auto before = columns_of(static_cast<Index>(row - 1));
        for (const Index column : columns_of(static_cast<Index>(row))) {
            const auto next = std::ranges::lower_bound(before, column - far);
            scattered += next == before.end() || *next - column > far ? 1 : 0;
            ++entries;
        }
    }
    return 4 * scattered > entries;
}

/// A breadth-first numbering has fronts of about this many rows, and a band reads three of them.
std::vector<Band> renumbered_bands(const CsrView& matrix) {
    constexpr double entries_in_plane_mesh = 10;
    const double rows = matrix.rows();
    const double mean = static_cast<double>(matrix.nonzeros()) / rows;
    const double front = 2 * std::pow(rows, mean > entries_in_plane_mesh ? 2.0 / 3 : 0.5);
    return even_bands(rows, padding_of_renumbered * mean,
                      rows * std::clamp(2.5 * front / Band::kept_entries, 1.0, 3.0));
}

class SolveCycles {
public:
    SolveCycles(const CsrView& matrix, const SetupReport& setup, const Board& board)
        : engines_(board),
          levels_(setup.levels),
          rows_(matrix.rows()),
          is_renumbered_(is_renumbered(matrix)),
          bands_(is_renumbered_ ? renumbered_bands(matrix) : bands_of(matrix)) {
        for (const Band& band : bands_) {
            loads_of_x_ += Band::line_words * band.lines / rows_;
            longest_row_ = std::max(longest_row_, band.steps);
        }
    }

    /// Of one launch. Nothing if the kernel has no engine.
    [[nodiscard]] std::optional<double> of(const std::string& name, double rows,
                                           double multiply_adds) const {
        if (const auto pass = vector_passes.find(name); pass != vector_passes.end()) {
            return engines_.vector_pass(rows, pass->second.vectors, pass->second.reduces) +
                   pass->second.scalar_cycles;
        }
        if (const auto pass = products_of_level.find(name); pass != products_of_level.end()) {
            return engines_.product(bands_of_level(rows), rows, pass->second.vectors,
                                    pass->second.reduces);
        }
        if (name == "restrict" || name == "prolong") {
            return transfer(name == "restrict", rows, multiply_adds);
        }
        if (name == "dense-solve" ||
            (name == "lu-gather" && !levels_.empty() && rows <= most_dense_rows)) {
            return engines_.product(even_bands(rows, rows, rows), rows, 1);
        }
        return of_whole_matrix(name);
    }

    /// b and x go into a new numbering, and x comes back. There are no calls without one.
    [[nodiscard]] KernelWork gathers() const {
        const double calls = is_renumbered_ ? 3 : 0;
        return {"gather-vector", std::llround(rows_), calls,
                calls * engines_.product(even_bands(rows_, 1, loaded_when_scattered(rows_, 1)),
                                         rows_, 1)};
    }

private:
    [[nodiscard]] std::vector<Band> bands_of_level(double rows) const {
        const auto level = std::ranges::find(levels_, std::llround(rows), &LevelReport::rows);
        return rows == rows_ || level == levels_.end()
                   ? bands_
                   : even_bands(
                         rows,
                         padding_of_coarse_level * static_cast<double>(level->nonzeros) / rows,
                         rows);
    }

    /// The finest vector is loaded for a restriction as often as for its own matrix.
    [[nodiscard]] double transfer(bool restricts, double rows, double multiply_adds) const {
        const auto level = std::ranges::find(levels_, std::llround(rows), &LevelReport::rows);
        const auto source = (level - levels_.begin()) + (restricts ? -1 : 1);
        const auto columns = static_cast<double>(levels_.at(source).rows);
        return engines_.product(even_bands(rows, padding_of_transfer * multiply_adds / rows,
                                           columns * (source == 0 ? loads_of_x_ : 1)),
                                rows, restricts ? 3 : 2);
    }

    [[nodiscard]] std::optional<double> of_whole_matrix(const std::string& name) const {
        const double product = engines_.product(bands_, rows_, 1);
        const double sum = engines_.vector_pass(rows_, 1, true);
        const double update = engines_.vector_pass(rows_, 3);
        if (name == "true-residual") {
            return 2 * product + 5 * sum;
        }
        if (name == "probe-residual") {
            return 2 * product + 3 * sum;
        }
        if (name == "compensated-residual") {
            return 3 * product + 5 * sum + 5 * update +
                   longest_row_ * engines_.product(even_bands(rows_, 1, rows_), rows_, 4);
        }
        if (name == "relax-fixed-rows") {
            return engines_.vector_pass(rows_, 2) + 2 * update;
        }
        return std::nullopt;
    }

    EngineCycles engines_;
    const std::vector<LevelReport>& levels_;
    double rows_;
    bool is_renumbered_;
    std::vector<Band> bands_;
    double loads_of_x_ = 0;
    double longest_row_ = 0;
};

}  // namespace

BoardWork solve_on_engines(const CsrView& matrix, const SolveCount& count, const Board& board) {
    BoardWork work = work_on_solver_image(board);
    // Those of the caller, of CG, of the finest level and of the stopping test.
    constexpr double vectors = 12;
    work.vector_bytes = vectors * sizeof(double) * matrix.rows();
    const SolveCycles cycles(matrix, count.setup, board);
    std::set<std::string> without_engine;
    for (const auto& [key, launches] : count.kernels) {
        const auto& [name, size] = key;
        if (const std::optional<double> once = cycles.of(name, static_cast<double>(size),
                                                         launches.multiply_adds / launches.calls)) {
            work.kernels.push_back({name, size, launches.calls, launches.calls * *once});
        } else if (!uncounted.contains(name)) {
            without_engine.insert(name);
        }
    }
    if (const KernelWork gathers = cycles.gathers(); gathers.calls > 0) {
        work.kernels.push_back(gathers);
    }
    if (work.obstacle.empty() && !without_engine.empty()) {
        work.obstacle = fmt::format("{} needs kernels that have no engine: {}",
                                    describe_method(count.setup), fmt::join(without_engine, ", "));
    }
    return work.obstacle.empty() ? work : BoardWork{.obstacle = work.obstacle};
}

}  // namespace wavelane::tools
