#pragma once

// The cell of the study `electrode`, in atomic units.

#include <vector>

#include "wavelane/electrode.hpp"

namespace wavelane::tools::studies {

/// Two rough electrodes of 72 atoms, one volt apart, with `ions` charges between them.
ElectrodeSystem capacitor(int ions);

/// Its converged charges, by plain sums and a dense solve that share no code with the library. They
/// repeat in each copy of a tiled cell.
std::vector<double> exact_charges(const ElectrodeSystem& cell);

}  // namespace wavelane::tools::studies
