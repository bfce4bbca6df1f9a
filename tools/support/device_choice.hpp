#pragma once

#include <optional>

#include "support/invocation.hpp"

namespace wavelane::tools {

/// The device of a command. All calls are collective.
class DeviceChoice {
public:
    /// Starts the one that --device names now, so that a wrong name is refused before a long read.
    explicit DeviceChoice(const CommonFlags& flags);

    /// Nothing for "auto".
    [[nodiscard]] const std::optional<Device>& named() const { return named_; }
    /// For this rank's work, counted in the nonzeros of a solve that would take as long.
    [[nodiscard]] Device for_work(double nonzeros) const;
    /// For a command that has no work to weigh.
    [[nodiscard]] Device or_cpu() const;

private:
    DeviceOptions options_;
    std::optional<Device> named_;
};

}  // namespace wavelane::tools
