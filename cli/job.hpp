#pragma once

#include "wavelane/processes.hpp"

namespace wavelane::cli {

/// The processes that run this command line. All of them run the same code, and the first speaks
/// for them: the others' reports, warnings and text files are dropped.
inline Processes& job() {
    static Processes processes;
    return processes;
}

inline bool speaks() {
    return job().rank() == 0;
}

}  // namespace wavelane::cli
