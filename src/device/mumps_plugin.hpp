#pragma once

#include <dmumps_c.h>
#include <zmumps_c.h>

namespace wavelane::device {

/// What `libwavelane_mumps.so` exports as `wavelane_mumps`. It is a plugin so that programs which
/// never factor do not load a BLAS. Any thread may call it; the calls take turns.
struct MumpsPlugin {
    const char* version;  ///< MUMPS_VERSION, which settles the layout of the instances.
    /// These run an instance's `job`, with so many threads in the BLAS.
    void (*run_real)(DMUMPS_STRUC_C* instance, int threads);
    void (*run_complex)(ZMUMPS_STRUC_C* instance, int threads);
    /// Nested dissection of a symmetric graph without loops, whose numbers all count from one. It
    /// gives each vertex its place, and returns false if memory ran out.
    bool (*dissect)(MUMPS_INT vertices, const MUMPS_INT* offsets, const MUMPS_INT* neighbours,
                    MUMPS_INT* places);
};

}  // namespace wavelane::device
