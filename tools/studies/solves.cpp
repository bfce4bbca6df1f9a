#include "studies/solves.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "studies/kernel_log.hpp"

namespace wavelane::tools::studies {

void Solves::set_up(const Device& device) {
    solver_.emplace(system_.matrix.view(), options_, device);
    if (options_.method == Method::cg && !setup().symmetric) {
        throw LeftOut("cg, on a matrix that is not symmetric");
    }
}

void Solves::solve() {
    solution_.assign(system_.rhs.size(), 0);
    report_ = solver_->solve(system_.rhs, solution_);
    upload_seconds_.push_back(setup().upload_seconds + report_.transfer_seconds);
    setup_seconds_.push_back(setup().setup_seconds + report_.setup_seconds);
    solve_seconds_.push_back(report_.solve_seconds);
}

void Solves::check() const {
    if (!report_.converged()) {
        throw NotSolved("not converged: " + report_.diagnosis);
    }
    const CsrMatrix& matrix = system_.matrix;
    long double residual_squares = 0;
    long double rhs_squares = 0;
    long double term_squares = 0;
    for (Index row = 0; row < matrix.rows(); ++row) {
        long double residual = system_.rhs[row];
        long double terms = 0;
        rhs_squares += residual * residual;
        for (Offset k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
            const long double term =
                static_cast<long double>(matrix.values[k]) * solution_[matrix.columns[k]];
            residual -= term;
            terms += std::fabs(term);
        }
        residual_squares += residual * residual;
        term_squares += terms * terms;
    }
    // This sum rounds too, which shows where the terms of a row nearly cancel.
    const long double allowed =
        1.01 * options_.tolerance * std::sqrt(rhs_squares) +
        4 * std::numeric_limits<long double>::epsilon() * std::sqrt(term_squares);
    if (!std::isfinite(allowed) || !(std::sqrt(residual_squares) <= allowed)) {
        throw WrongAnswer(
            fmt::format("it claims to have converged, but its residual is {:.2e}",
                        static_cast<double>(std::sqrt(residual_squares / rhs_squares))));
    }
}

std::string Solves::method_taken() const {
    std::string name(to_string(setup().method));
    if (setup().method != Method::direct) {
        name.append("+").append(to_string(setup().preconditioner));
    }
    return report_.fallbacks.empty() ? name : name + " as a fallback";
}

Work Solves::on(const Device& device) {
    if (timed_ == Timed::solve_alone) {
        set_up(device);
    }
    const auto run = [this, &device] {
        if (timed_ == Timed::setup_and_solve) {
            set_up(device);
        }
        solve();
    };
    return {run, [this] { check(); }};
}

void Solves::measure(Session& session, Result& result) {
    if (timed_ == Timed::solve_alone && !session.effort().quick && !session.simulates()) {
        // The one set-up whose time is reported should not be the cold one.
        set_up(session.device());
    }
    const Batches batches = session.measure(on(session.device()), result);
    result.figures = {{"iterations", report_.iterations},
                      {"upload_seconds", batches.timing_of(upload_seconds_).median},
                      {"setup_seconds", batches.timing_of(setup_seconds_).median},
                      {"solve_seconds", batches.timing_of(solve_seconds_).median}};
    if (options_.method == Method::automatic) {
        result.chosen = method_taken();
    }
    // A factorisation is no kernel, so most of its work would be missed.
    if (setup().method != Method::direct && !session.simulates()) {
        session.allow(2);
        const Device& profiled = session.profiled_device();
        set_cost(kernels_of(profiled, on(profiled).run), result);
    }
}

}  // namespace wavelane::tools::studies
