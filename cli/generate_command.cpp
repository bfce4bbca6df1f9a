#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <memory>
#include <variant>

#include "command.hpp"
#include "common_flags.hpp"
#include "support/console.hpp"
#include "support/job.hpp"
#include "support/json_output.hpp"
#include "support/loaded_problem.hpp"
#include "support/output_file.hpp"
#include "support/stopwatch.hpp"
#include "support/text_output.hpp"
#include "wavelane/error.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::cli {
namespace {

constexpr const char* generate_examples = R"(Generators, for a grid of N points or cells a side:
  laplace2d:N  laplace3d:N  brick3d:N       constant coefficients
  varcoef3d:N  aniso2d:N    checker3d:N     varying, anisotropic and jumping coefficients
  elasticity3d:N                            comes with its rigid-body modes
  groundwater:N                             comes with a right-hand side
  fem2d:N      fem3d:N                      irregular meshes, jumping coefficients, shuffled
  convection2d:N  convection3d:N            upwind differences for a strong flow
  stretched2d:N   spline2d:N                very flat elements; cubic splines
  helmholtz2d:N   helmholtz3d:N             complex waves between absorbing walls
  stokes3d:N  darcy3d:N  reservoir3d:N      several fields; come with a right-hand side

Examples:
  wavelane generate laplace3d:128 -o laplace.mtx
  wavelane generate groundwater:100 -o aquifer.mtx --rhs-output sources.npy
  wavelane generate elasticity3d:32 -o cube.petsc --near-nullspace-output modes.txt)";

struct GenerateFlags {
    CommonFlags common;
    std::string source;
    std::string matrix_output;
    std::string rhs_output;
    std::string near_nullspace_output;
};

/// Vectors that may come with a matrix, and the file they are asked for in, if any.
struct Companion {
    std::string_view name;
    const Vectors& vectors;
    const std::string& output;
};

ExitCode generate(const GenerateFlags& flags) {
    check_outputs({{flags.matrix_output, {".mtx", ".mtx.gz", ".petsc"}},
                   {flags.rhs_output, vector_endings},
                   {flags.near_nullspace_output, vector_endings}},
                  {flags.source});
    const Device device = DeviceChoice(flags.common).or_cpu();

    show_progress("Generating the matrix");
    Stopwatch stopwatch;
    const LoadedProblem problem = load_for_job(flags.source, 1, Values::real_or_complex);
    const double read_seconds = job().largest(stopwatch.lap());
    for (const std::string& warning : problem.warnings) {
        print_warning(warning);
    }
    const std::array companions{
        Companion{"right-hand side", problem.rhs, flags.rhs_output},
        Companion{"near-null space", problem.near_nullspace, flags.near_nullspace_output}};
    for (const auto& [name, vectors, output] : companions) {
        if (!output.empty() && vectors.empty()) {
            throw InputError(fmt::format("{} comes with no {} to write to {}. Leave that flag out.",
                                         flags.source, name, output));
        }
    }

    show_progress("Writing the matrix");
    if (const auto* rows = std::get_if<LocalRows>(&problem.matrix)) {
        write_matrix(flags.matrix_output, rows->view(), problem.size.columns, job(),
                     problem.imaginary.matrix);
    } else {
        write_matrix(flags.matrix_output, std::get<CsrMatrix>(problem.matrix),
                     problem.imaginary.matrix);
    }
    std::string report =
        labelled_line("Wrote", fmt::format("{}: {}, {}", flags.matrix_output,
                                           format_count(problem.size.rows, "row"),
                                           format_count(problem.size.nonzeros, "nonzero")));
    for (const auto& [name, vectors, output] : companions) {
        if (!output.empty()) {
            write_vectors(output, vectors, job(),
                          &vectors == &problem.rhs ? problem.imaginary.rhs : Vectors{});
            report += labelled_line("Wrote", fmt::format("{}: the {}", output, name));
        }
    }

    Json json = common_json(flags.common, device);
    json["seconds"].update({{"read", read_seconds}, {"write", job().largest(stopwatch.lap())}});
    json.update({{"source", flags.source},
                 {"rows", problem.size.rows},
                 {"nonzeros", problem.size.nonzeros},
                 {"block_size", problem.block_size}});
    print_output(flags.common.json ? json_text(json) : report);
    return ExitCode::success;
}

}  // namespace

Command add_generate_command(CLI::App& program) {
    const auto flags = std::make_shared<GenerateFlags>();
    CLI::App* command = program.add_subcommand("generate", "Write a test problem to a file");
    command->footer(generate_examples);
    command->add_option("SOURCE", flags->source, "A generator, or a matrix file to convert")
        ->required()
        ->option_text(" ");
    command->add_option("-o,--output", flags->matrix_output, "The matrix: .mtx, .mtx.gz or .petsc")
        ->required()
        ->option_text("FILE");
    command
        ->add_option("--rhs-output", flags->rhs_output, "Its right-hand side: .mtx, .npy or .txt")
        ->option_text("FILE");
    command
        ->add_option("--near-nullspace-output", flags->near_nullspace_output,
                     "Its near-null space, likewise")
        ->option_text("FILE");
    add_common_flags(*command, flags->common);
    return {command, [flags] { return generate(*flags); }};
}

}  // namespace wavelane::cli
