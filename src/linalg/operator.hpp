#pragma once

#include <memory>

#include "linalg/context.hpp"

namespace wavelane::linalg {

/// A linear map between vectors of doubles on a device: a matrix, a preconditioner or a solver. All
/// calls are collective. Only `apply` must be written; the rest is optional.
class Operator {
public:
    /// `size` is the length of this rank's part of a vector.
    Operator(const Context& context, Index size) : context_(context), size_(size) {}
    Operator(const Operator&) = delete;
    Operator& operator=(const Operator&) = delete;
    virtual ~Operator() = default;

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] Index size() const { return size_; }

    /// out = op(in), for two different vectors.
    virtual void apply(const double* in, double* out) = 0;

    /// Returns op(in), and leaves this rank's share of in·op(in) in the device scalar `dot`. The
    /// result lies in `out` or, to save a copy, in a vector that is valid until the next call.
    virtual kernels::AnyVector apply_and_dot(const double* in, double* out, double* dot) {
        apply(in, out);
        context_.device.launch(size_, kernels::Dot{{}, in, out, dot});
        return out;
    }

    /// Whether on one process it only launches kernels, the same each time, and never waits.
    [[nodiscard]] virtual bool recordable() const { return true; }

    /// The transpose, from the same set-up. It is valid until there are new values, and null if
    /// there is none.
    [[nodiscard]] virtual std::unique_ptr<Operator> transposed() const { return nullptr; }
    /// Likewise, the same map on `width` interleaved vectors.
    [[nodiscard]] virtual std::unique_ptr<Operator> batched(int /*width*/) const { return nullptr; }

    /// Catches up with new values of the matrix that it was built for. If it returns false, it must
    /// be built anew.
    virtual bool take_new_values() { return false; }

private:
    Context context_;
    Index size_;
};

/// An operator whose last kernel gives the dot product for nothing.
class FusedOperator : public Operator {
public:
    using Operator::Operator;

    void apply(const double* in, double* out) final {
        device::Executor& device = context().device;
        const kernels::AnyVector result = apply_and_dot(in, out, device.ignored_result());
        if (!result.is(out)) {
            device.launch(size(), kernels::Convert<double>{result, out});
        }
    }
    kernels::AnyVector apply_and_dot(const double* in, double* out, double* dot) override = 0;
};

class Identity final : public Operator {
public:
    using Operator::Operator;

    void apply(const double* in, double* out) override {
        context().device.launch(size(), kernels::Convert<double>{in, out});
    }
    kernels::AnyVector apply_and_dot(const double* in, double* /*out*/, double* dot) override {
        context().device.launch(size(), kernels::Dot{{}, in, in, dot});
        return in;
    }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        return std::make_unique<Identity>(context(), size());
    }
};

}  // namespace wavelane::linalg
