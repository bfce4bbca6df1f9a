#pragma once

#include "linalg/context.hpp"

namespace wavelane::linalg {

// Both give the old number of each new row. No row may be irregular (kernels::CountIrregularRows).

/// One search through each connected part, on a CPU. Its order does not depend on the threads.
Buffer<Index> search_from_one_row(device::Executor& device, const kernels::Csr& matrix);

/// A search from many rows at once, whose few wide levels suit a GPU.
Buffer<Index> search_from_many_rows(device::Executor& device, const kernels::Csr& matrix);

}  // namespace wavelane::linalg
