#pragma once

#include "krylov/method_table.hpp"

namespace wavelane::krylov {

/// Where a solver stops when it is applied as an operator, inside another.
struct InnerStop {
    int iterations = 10;
    double reduction = 1e-2;
};

/// A method with the operators that it owns. As an operator, it is one run from zero.
class KrylovSolver final : public Operator {
public:
    /// The matrix is null for a method that needs only factors.
    KrylovSolver(const MethodEntry& entry, std::unique_ptr<Operator> matrix,
                 std::unique_ptr<Operator> preconditioner, InnerStop stop = {});

    [[nodiscard]] KrylovMethod& method() const { return *method_; }

    void apply(const double* in, double* out) override;
    [[nodiscard]] bool recordable() const override { return false; }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override { return for_transpose(); }
    bool take_new_values() override;

    /// Null if a part has no transpose.
    [[nodiscard]] std::unique_ptr<KrylovSolver> for_transpose() const;
    /// For `width` interleaved vectors, taken as one long one. Null if a part cannot take them.
    [[nodiscard]] std::unique_ptr<KrylovSolver> for_batch(int width) const;

private:
    void make_method();
    template <class Derive>
    [[nodiscard]] std::unique_ptr<KrylovSolver> with_parts(const Derive& derive) const;

    const MethodEntry& entry_;
    InnerStop stop_;
    std::unique_ptr<Operator> matrix_;
    std::unique_ptr<Operator> preconditioner_;
    std::unique_ptr<KrylovMethod> method_;
};

}  // namespace wavelane::krylov
