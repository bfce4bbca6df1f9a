#pragma once

#include <fmt/core.h>

#include <string_view>
#include <vector>

#include "comm/communicator.hpp"
#include "wavelane/error.hpp"

namespace wavelane::comm {

/// Throws InputError on every rank unless all give the same numbers, none of which is NaN. Ranks
/// that were given different problems would wait for each other for ever.
inline void require_same(const Communicator& comm, std::string_view what,
                         const std::vector<double>& numbers) {
    std::vector<double> largest = numbers;
    std::vector<double> smallest = numbers;
    comm.reduce(largest, Join::largest);
    comm.reduce(smallest, Join::smallest);
    if (largest != smallest) {
        throw InputError(fmt::format(
            "the ranks differ in {}; give all of them the same arguments and files", what));
    }
}

}  // namespace wavelane::comm
