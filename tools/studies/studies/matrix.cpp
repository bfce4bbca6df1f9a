#include <fmt/format.h>

#include "studies/studies.hpp"
#include "wavelane/error.hpp"

namespace wavelane::tools::studies {
namespace {

struct MethodChoice {
    const char* name;
    Method method;
    Preconditioner preconditioner;
};

constexpr std::array<MethodChoice, 6> method_choices{{
    {"auto", Method::automatic, Preconditioner::automatic},
    {"cg+amg", Method::cg, Preconditioner::amg},
    {"cg+jacobi", Method::cg, Preconditioner::jacobi},
    {"gmres+amg", Method::gmres, Preconditioner::amg},
    {"gmres+jacobi", Method::gmres, Preconditioner::jacobi},
    {"direct", Method::direct, Preconditioner::automatic},
}};

}  // namespace

void plan_matrix(Plan& plan, const std::string& name, const LinearSystem& system) {
    for (const MethodChoice& choice : method_choices) {
        const bool is_trial = choice.method != Method::automatic;
        // An emulator's times rank no method, and a simulation takes too long to try several.
        if (is_trial && results::is_emulator(plan.device)) {
            continue;
        }
        const auto measure = [&system, choice, is_trial](Session& session, Result& result) {
            SolverOptions options = system.options;
            options.method = choice.method;
            options.preconditioner = choice.preconditioner;
            try {
                Solves(system, options, Timed::setup_and_solve).measure(session, result);
            } catch (const InputError& refusal) {
                if (!is_trial) {
                    throw;
                }
                throw LeftOut(
                    fmt::format("{} on {}: {}", choice.name, result.problem, refusal.what()));
            }
        };
        Case& added = plan.add("solve", name, {{"method", choice.name}}, measure);
        added.leads = true;
        added.is_trial = is_trial;
    }
}

}  // namespace wavelane::tools::studies
