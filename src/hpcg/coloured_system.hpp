#pragma once

#include <vector>

#include "hpcg/coloured_level.hpp"
#include "sparse/operator.hpp"

namespace wavelane::hpcg {

/// The finest level's matrix. The level must outlive it.
class ColouredMatrix final : public sparse::Operator {
public:
    ColouredMatrix(device::Executor& device, const ColouredLevel& level)
        : level_(level), y_(device, level.rows()) {}

    kernels::AnyVector apply(const double* x, double* dot) override {
        level_.multiply(x, y_.data(), dot);
        return y_.data();
    }

private:
    const ColouredLevel& level_;
    Buffer<double> y_;
};

/// HPCG's V-cycle, on the problem in colour order.
class ColouredCycle final : public sparse::Operator {
public:
    /// The problem is on the device's builder, and is not needed afterwards.
    ColouredCycle(const sparse::Context& context, const Problem& problem);

    kernels::AnyVector apply(const double* r, double* dot) override;

    [[nodiscard]] const ColouredLevel& finest() const { return levels_.front(); }

private:
    void cycle(std::size_t depth, const double* b) const;

    device::Executor& device_;
    std::vector<ColouredLevel> levels_;
};

}  // namespace wavelane::hpcg
