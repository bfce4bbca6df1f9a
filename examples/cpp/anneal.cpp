// Boron spreads through silicon while a furnace heats up: a solve with new values in every time
// step. docs/tutorial-time-stepping.md explains it. Lengths are in micrometres, times in seconds.
// Usage: anneal [cold]    ("cold" starts every solve from zero)
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <string_view>
#include <vector>
#include <wavelane/wavelane.hpp>

namespace {

constexpr int side = 256;  // Cells along each edge.
constexpr int cells = side * side;
constexpr double spacing = 2.0 / side;
constexpr double first_variance = 0.2 * 0.2;
constexpr double duration = 7200;
constexpr int steps = 40;
constexpr double dt = duration / steps;

// Arrhenius' law, while the furnace goes from 1000 to 1100 degrees Celsius.
double diffusivity(double time) {
    const double kelvin = 1273.15 + 100 * time / duration;
    return 0.76e8 * std::exp(-3.46 / (8.617e-5 * kelvin));
}

// A Gaussian stays one, and its variance grows by twice the integral of the diffusivity.
std::vector<double> exact_solution(double time) {
    constexpr int parts = 1000;
    double variance = first_variance;
    for (int part = 0; part < parts; ++part) {
        variance += 2 * diffusivity((part + 0.5) * time / parts) * time / parts;
    }
    std::vector<double> c;
    for (int j = 0; j < side; ++j) {
        for (int i = 0; i < side; ++i) {
            const double r = spacing * std::hypot(i + 0.5, j + 0.5);
            c.push_back(first_variance / variance * std::exp(-r * r / (2 * variance)));
        }
    }
    return c;
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        largest = std::max(largest, std::abs(a[i] - b[i]));
    }
    return largest;
}

// Each cell is coupled to itself and to its neighbours, in ascending order.
wavelane::CsrMatrix five_point_pattern() {
    wavelane::CsrMatrix matrix{.column_count = cells};
    for (int row = 0; row < cells; ++row) {
        for (const int column : {row - side, row - 1, row, row + 1, row + side}) {
            const bool in_line = column / side == row / side || column % side == row % side;
            if (column >= 0 && column < cells && in_line) {
                matrix.columns.push_back(column);
            }
        }
        matrix.row_offsets.push_back(std::ssize(matrix.columns));
    }
    matrix.values.resize(matrix.columns.size());
    return matrix;
}

// Overwrites the values with those of I + (dt / 2) D L, for the middle of this step.
void assemble(wavelane::CsrMatrix& matrix, int step) {
    const double coupling = dt / 2 * diffusivity((step - 0.5) * dt) / (spacing * spacing);
    for (int row = 0; row < cells; ++row) {
        const wavelane::Offset begin = matrix.row_offsets[row];
        const wavelane::Offset end = matrix.row_offsets[row + 1];
        const double diagonal = 1 + coupling * static_cast<double>(end - begin - 1);
        for (wavelane::Offset k = begin; k < end; ++k) {
            matrix.values[k] = matrix.columns[k] == row ? diagonal : -coupling;
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    const bool cold = argc > 1 && std::string_view(argv[1]) == "cold";

    wavelane::CsrMatrix matrix = five_point_pattern();
    assemble(matrix, 1);
    wavelane::Solver solver(matrix.view(), {.one_field = true});

    std::vector<double> c = exact_solution(0);
    std::vector<double> middle = c;
    int iterations = 0;
    double error = 0;
    std::printf("minutes  iterations    peak   exact  largest error\n");
    for (int step = 1; step <= steps; ++step) {
        if (step > 1) {
            assemble(matrix, step);
            solver.update_values(matrix.values);
        }
        if (cold) {
            std::ranges::fill(middle, 0);
        }
        const wavelane::SolveReport report = solver.solve(c, middle);
        if (!report.converged()) {
            std::fprintf(stderr, "step %d: %s\n", step, report.diagnosis.c_str());
            return 1;
        }
        for (int i = 0; i < cells; ++i) {
            const double half_step = middle[i] - c[i];
            c[i] = middle[i] + half_step;
            middle[i] = c[i] + half_step;  // The next solve's starting guess.
        }

        iterations += report.iterations;
        if (step % 10 == 0) {
            const std::vector<double> exact = exact_solution(step * dt);
            error = largest_difference(c, exact);
            std::printf("%7.0f  %10d  %.4f  %.4f  %13.1e\n", step * dt / 60, report.iterations,
                        c[0], exact[0], error);
        }
    }
    std::printf("%d iterations in %d steps\n", iterations, steps);
    return error < 1e-4 ? 0 : 1;
}
