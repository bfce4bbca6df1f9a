#pragma once

#include <cmath>

#include "comm/communicator.hpp"
#include "device/stopwatch.hpp"

namespace wavelane::krylov {

/// A time by which work should end. All ranks get the same answers, so asking is collective.
class Deadline {
public:
    /// One that never comes.
    Deadline() = default;
    Deadline(comm::Communicator comm, double seconds) : comm_(std::move(comm)), seconds_(seconds) {}

    [[nodiscard]] double seconds_left() const {
        return std::isinf(seconds_) ? seconds_ : comm_.smallest(seconds_ - watch_.seconds());
    }
    [[nodiscard]] bool passed() const { return seconds_left() <= 0; }

private:
    comm::Communicator comm_;
    double seconds_ = HUGE_VAL;
    device::Stopwatch watch_;
};

}  // namespace wavelane::krylov
