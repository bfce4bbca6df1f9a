// The method of a direct solver. A run applies the factors once, so that repeated runs are
// iterative refinement.

#include "krylov/method.hpp"

namespace wavelane::krylov {
namespace {

class Direct final : public KrylovMethod {
public:
    using KrylovMethod::KrylovMethod;

    PassResult run(const Pass& /*pass*/) override {
        preconditioner().apply(residual(), correction());
        return {.stop = kernels::Stop::reached, .iterations = 1};
    }

    [[nodiscard]] bool is_direct() const override { return true; }
    [[nodiscard]] double smallest_eigenvalue(const PassResult& /*last*/) const override {
        return 1;
    }
};

}  // namespace

std::unique_ptr<KrylovMethod> make_direct(Operator& matrix, Operator& preconditioner) {
    return std::make_unique<Direct>(matrix, preconditioner);
}

}  // namespace wavelane::krylov
