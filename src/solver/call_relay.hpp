#pragma once

#include "comm/communicator.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::solver {

/// All of a caller's ranks call its function together, so those without rows must hear of each
/// call.
class CallRelay {
public:
    CallRelay(comm::Communicator comm, MatrixFunction function)
        : comm_(std::move(comm)), function_(std::move(function)) {}

    /// The function for the ranks that work. This must outlive it.
    [[nodiscard]] MatrixFunction announcing();
    /// Runs those ranks' work, while the others `serve` its calls.
    void run(const std::function<void()>& work);
    void serve() const;

private:
    enum class Call : std::uint8_t { end, multiply, multiply_transposed };

    [[nodiscard]] Call agree(Call call) const;
    MatrixFunction::Product announce(Call call, const MatrixFunction::Product& product);

    comm::Communicator comm_;
    MatrixFunction function_;
    bool in_call_ = false;
};

}  // namespace wavelane::solver
