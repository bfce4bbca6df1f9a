#pragma once

#include <span>

#include "amg/coarsening/coarsening.hpp"

namespace wavelane::amg {

/// Levels that were made elsewhere, for one process. They must have been checked, and must outlive
/// this.
std::unique_ptr<Coarsening> make_given(std::span<const CoarseLevel> levels);

}  // namespace wavelane::amg
