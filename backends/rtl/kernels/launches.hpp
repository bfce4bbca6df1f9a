#pragma once

// The kernels that have engines, by the files that queue their instructions.

#include "kernels/amg/list.hpp"
#include "kernels/amr/list.hpp"
#include "kernels/cg/list.hpp"
#include "kernels/direct/list.hpp"
#include "kernels/electrode/list.hpp"
#include "kernels/fields/list.hpp"
#include "kernels/heat/list.hpp"
#include "kernels/linalg/list.hpp"
#include "kernels/precond/list.hpp"
#include "kernels/refinement/list.hpp"
#include "rtl/driver/engines.hpp"

namespace wavelane::rtl {

// vectors.cpp
void launch(Engines& engines, const kernels::Convert<double>& kernel, Index n);
void launch(Engines& engines, const kernels::Dot& kernel, Index n);
void launch(Engines& engines, const kernels::Sum& kernel, Index n);
void launch(Engines& engines, const kernels::LargestMagnitude& kernel, Index n);
void launch(Engines& engines, const kernels::ScaleAndShift& kernel, Index n);
void launch(Engines& engines, const kernels::AddScaled& kernel, Index n);
void launch(Engines& engines, const kernels::ScaleEntries& kernel, Index n);
void launch(Engines& engines, const kernels::Axpy& kernel, Index n);
void launch(Engines& engines, const kernels::ScaleByDiagonal& kernel, Index n);
void launch(Engines& engines, const kernels::EnterCycle<double>& kernel, Index n);
void launch(Engines& engines, const kernels::UndoPreparation& kernel, Index n);

// products.cpp
void launch(Engines& engines, const kernels::Multiply<double>& kernel, Index n);
void launch(Engines& engines, const kernels::MultiplyAndDot<double>& kernel, Index n);
void launch(Engines& engines, const kernels::Residual<double>& kernel, Index n);
void launch(Engines& engines, const kernels::Smooth<double>& kernel, Index n);
void launch(Engines& engines, const kernels::SmoothAndDot<double>& kernel, Index n);
void launch(Engines& engines, const kernels::Restrict<double>& kernel, Index n);
void launch(Engines& engines, const kernels::Prolong<double>& kernel, Index n);
void launch(Engines& engines, const kernels::DenseSolve<double>& kernel, Index n);
void launch(Engines& engines, const kernels::GatherVector& kernel, Index n);

// blas.cpp
void launch(Engines& engines, const kernels::StridedWaxpby& kernel, Index n);
void launch(Engines& engines, const kernels::StridedDot& kernel, Index n);
void launch(Engines& engines, const kernels::StridedSquares& kernel, Index n);

// cg.cpp
void launch(Engines& engines, const kernels::CgDirection& kernel, Index n);
void launch(Engines& engines, const kernels::CgUpdate& kernel, Index n);
void launch(Engines& engines, const kernels::CgAdvance& kernel, Index n);
void launch(Engines& engines, const kernels::CgFinish& kernel, Index n);

// residuals.cpp
void launch(Engines& engines, const kernels::TrueResidual& kernel, Index n);
void launch(Engines& engines, const kernels::CompensatedResidual& kernel, Index n);
void launch(Engines& engines, const kernels::ProbeResidual& kernel, Index n);
void launch(Engines& engines, const kernels::RelaxFixedRows& kernel, Index n);

// heat.cpp
void launch(Engines& engines, const kernels::HeatSteps& kernel, Index n);
void launch(Engines& engines, const kernels::HeatTableStep<std::int16_t>& kernel, Index n);
void launch(Engines& engines, const kernels::HeatTableStep<Index>& kernel, Index n);

// amr.cpp
void launch(Engines& engines, const kernels::amr::Stages& kernel, Index n);
void launch(Engines& engines, const kernels::amr::Sweep& kernel, Index n);

// electrode.cpp
void launch(Engines& engines, const kernels::electrode::ShortRange& kernel, Index n);
void launch(Engines& engines, const kernels::electrode::ZeroWave& kernel, Index n);
void launch(Engines& engines, const kernels::electrode::StructureFactors& kernel, Index n);
void launch(Engines& engines, const kernels::electrode::WavePotential& kernel, Index n);
void launch(Engines& engines, const kernels::electrode::RoundVector& kernel, Index n);
void launch(Engines& engines, const kernels::electrode::AddTerms& kernel, Index n);
void launch(Engines& engines, const kernels::electrode::Project& kernel, Index n);

/// Throws NoEngine for a vector of floats.
inline const double* doubles_of(const kernels::AnyVector& vector) {
    if (vector.doubles() == nullptr) {
        throw NoEngine();
    }
    return vector.doubles();
}

}  // namespace wavelane::rtl
