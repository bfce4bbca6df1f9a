#pragma once

#include "wavelane/amr.hpp"
#include "wavelane/blas.hpp"
#include "wavelane/device.hpp"
#include "wavelane/electrode.hpp"
#include "wavelane/electrode_files.hpp"
#include "wavelane/error.hpp"
#include "wavelane/heat.hpp"
#include "wavelane/hpcg.hpp"
#include "wavelane/matrix.hpp"
#include "wavelane/problem.hpp"
#include "wavelane/solver.hpp"
#include "wavelane/version.hpp"
