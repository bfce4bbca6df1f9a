#pragma once

// The instruction sets that every tuned kernel is compiled for. Include it before Highway.

// Accumulators are kept in arrays, which needs vectors of a fixed size.
#define HWY_DISABLED_TARGETS \
    (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
