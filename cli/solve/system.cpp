#include "solve/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <numeric>
#include <random>
#include <utility>

#include "spelling.hpp"
#include "stopwatch.hpp"
#include "text_output.hpp"
#include "wavelane/error.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::cli {
namespace {

const std::vector<std::string> rhs_keywords{"ones", "row-sums", "random"};

bool is_rhs_keyword(const std::string& word) {
    return std::ranges::find(rhs_keywords, lower_case(word)) != rhs_keywords.end();
}

/// Finds what it can before the matrix, which may take long, is read.
void check_vector_sources(const SolveFlags& flags) {
    const std::array sources{flags.source, flags.rhs, flags.starting_guess, flags.near_nullspace,
                             flags.coordinates};
    if (std::ranges::count(sources, "-") > 1) {
        throw InputError("standard input can be read only once. Put the other input in a file.");
    }
    const bool rhs_is_file = !flags.rhs.empty() && flags.rhs != "-" && !is_rhs_keyword(flags.rhs);
    std::error_code unreachable;
    if (rhs_is_file && !std::filesystem::exists(flags.rhs, unreachable) && !unreachable) {
        throw InputError(fmt::format("--rhs: there is no file '{}'.{} Name a file, or one of {}.",
                                     flags.rhs, did_you_mean(flags.rhs, rhs_keywords),
                                     fmt::join(rhs_keywords, ", ")));
    }
}

template <typename Matrix>
Vectors make_rhs(const std::string& keyword, const Matrix& matrix, GlobalIndex first_row) {
    Vectors rhs{matrix.rows(), 1, std::vector<double>(matrix.rows(), 1.0)};
    if (keyword == "row-sums") {
        const auto entries = matrix.values.begin();
        for (Index row = 0; row < matrix.rows(); ++row) {
            rhs.values[row] = std::accumulate(entries + matrix.row_offsets[row],
                                              entries + matrix.row_offsets[row + 1], 0.0);
        }
    } else if (keyword == "random") {
        // The standard fixes this engine's output, but not that of its distributions.
        std::mt19937_64 engine;
        engine.discard(first_row);
        for (double& value : rhs.values) {
            value = static_cast<double>(engine() >> 11) * 0x1p-52 - 1;
        }
    }
    return rhs;
}

/// Only a right-hand side decides the solution, so the other vectors may count the rows.
VectorOptions reading_for(System& system, bool is_rhs = false) {
    return {.on_warning = [&system](const std::string& text) { system.warnings.push_back(text); },
            .suspect_row_numbers = is_rhs};
}

void choose_rhs(const std::string& flag, Vectors stored, GlobalIndex first_row, System& system) {
    if (flag.empty() && !stored.empty()) {
        system.rhs_origin = "stored";
        system.rhs = std::move(stored);
    } else if (flag.empty() || is_rhs_keyword(flag)) {
        system.rhs_origin = flag.empty() ? "ones" : lower_case(flag);
        system.rhs = std::visit(
            [&](const auto& matrix) { return make_rhs(system.rhs_origin, matrix, first_row); },
            system.matrix);
    } else {
        system.rhs_origin = flag;
        system.rhs = read_vectors(flag, system.held_rows(), job(), reading_for(system, true));
    }
}

Vectors read_starting_guess(const std::string& source, System& system) {
    const Vectors& rhs = system.rhs;
    Vectors guess = read_vectors(source, rhs.rows, job(), reading_for(system));
    if (guess.count != 1 && guess.count != rhs.count) {
        throw InputError(
            fmt::format("{}: holds {} starting guesses for {}. Give one for each, or one for all.",
                        source, guess.count, format_count(rhs.count, "right-hand side")));
    }
    return guess;
}

/// A multiple of the unknowns to a node, so that no node is split between two ranks.
int whole_nodes(const SolveFlags& flags) {
    // The solver infers 1, 2, 3 or 6 unknowns from coordinates or a near-null space.
    constexpr int any_inferred = 6;
    if (flags.options.multigrid.block_size > 0) {
        return flags.options.multigrid.block_size;
    }
    return flags.near_nullspace.empty() && flags.coordinates.empty() ? 1 : any_inferred;
}

}  // namespace

System load_system(const SolveFlags& flags) {
    job().together([&] {
        if (speaks()) {
            check_vector_sources(flags);
        }
    });
    Stopwatch stopwatch;
    LoadedProblem problem = load_for_job(flags.source, whole_nodes(flags));
    if (problem.size.rows != problem.size.columns) {
        throw InputError(fmt::format(
            "{}: the matrix is not square: it has {} and {}. A solve needs as many equations as "
            "unknowns.",
            flags.source_name(), format_count(problem.size.rows, "row"),
            format_count(problem.size.columns, "column")));
    }

    System system{.matrix = std::move(problem.matrix),
                  .size = problem.size,
                  .options = flags.options,
                  .warnings = std::move(problem.warnings)};
    choose_rhs(flags.rhs, std::move(problem.rhs), problem.first_row, system);
    if (!flags.starting_guess.empty()) {
        system.starting_guess = read_starting_guess(flags.starting_guess, system);
    }

    MultigridOptions& multigrid = system.options.multigrid;
    if (!flags.near_nullspace.empty()) {
        multigrid.near_nullspace =
            read_vectors(flags.near_nullspace, system.held_rows(), job(), reading_for(system));
    } else if (!flags.coordinates.empty()) {
        multigrid.coordinates =
            read_coordinates(flags.coordinates, system.held_rows(), job(), reading_for(system));
    } else {
        multigrid.near_nullspace = std::move(problem.near_nullspace);
    }
    multigrid.coarse_levels = std::move(problem.coarse_levels);
    if (multigrid.block_size == 0 && problem.block_size > 1) {
        multigrid.block_size = problem.block_size;
    }
    system.read_seconds = job().largest(stopwatch.lap());
    return system;
}

}  // namespace wavelane::cli
