// MUMPS (Amestoy, Duff, Koster and L'Excellent, 2001) and Scotch's ordering (Pellegrini and Roman,
// 1997), behind names that no other library has.

#include <omp.h>

#include <cfenv>
#include <cstdint>
#include <cstdio>
#include <mutex>
// Scotch's header needs <cstdint> and <cstdio> before it.
#include <scotch.h>

#include "device/mumps_plugin.hpp"

namespace {

/// MUMPS keeps state in its modules, and Scotch a random generator.
std::mutex one_at_a_time;

/// Gives the BLAS its threads, and keeps the caller's floating-point traps from the libraries.
class Turn {
public:
    explicit Turn(int threads) {
        omp_set_num_threads(threads);
        std::feholdexcept(&environment_);
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        std::fesetenv(&environment_);
        omp_set_num_threads(callers_threads_);
    }

private:
    std::scoped_lock<std::mutex> lock_{one_at_a_time};
    int callers_threads_ = omp_get_max_threads();
    std::fenv_t environment_{};
};

void run_real(DMUMPS_STRUC_C* instance, int threads) {
    const Turn turn(threads);
    dmumps_c(instance);
}

void run_complex(ZMUMPS_STRUC_C* instance, int threads) {
    const Turn turn(threads);
    zmumps_c(instance);
}

bool dissect(MUMPS_INT vertices, const MUMPS_INT* offsets, const MUMPS_INT* neighbours,
             MUMPS_INT* places) {
    // Scotch's own default for the imbalance of a separator's two sides.
    constexpr double imbalance = 0.2;
    const Turn turn(1);
    SCOTCH_Graph plain;
    SCOTCH_Graph bound;
    SCOTCH_Context context;
    SCOTCH_Strat strategy;
    SCOTCH_graphInit(&plain);
    SCOTCH_graphInit(&bound);
    SCOTCH_contextInit(&context);
    SCOTCH_stratInit(&strategy);
    SCOTCH_randomReset();
    const bool ordered =
        SCOTCH_contextOptionSetNum(&context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) == 0 &&
        SCOTCH_contextThreadSpawn(&context, 1, nullptr) == 0 &&
        SCOTCH_graphBuild(&plain, 1, vertices, offsets, nullptr, nullptr, nullptr,
                          offsets[vertices] - 1, neighbours, nullptr) == 0 &&
        SCOTCH_contextBindGraph(&context, &plain, &bound) == 0 &&
        SCOTCH_stratGraphOrderBuild(&strategy, SCOTCH_STRATSPEED, 0, imbalance) == 0 &&
        SCOTCH_graphOrder(&bound, &strategy, places, nullptr, nullptr, nullptr, nullptr) == 0;
    SCOTCH_stratExit(&strategy);
    SCOTCH_graphExit(&bound);
    SCOTCH_graphExit(&plain);
    SCOTCH_contextExit(&context);
    return ordered;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const wavelane::device::MumpsPlugin wavelane_mumps{
    MUMPS_VERSION, run_real, run_complex, dissect};
