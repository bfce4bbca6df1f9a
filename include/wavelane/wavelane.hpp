#pragma once

#include "wavelane/blas.hpp"
#include "wavelane/device.hpp"
#include "wavelane/error.hpp"
#include "wavelane/hpcg.hpp"
#include "wavelane/matrix.hpp"
#include "wavelane/problem.hpp"
#include "wavelane/solver.hpp"
#include "wavelane/version.hpp"
