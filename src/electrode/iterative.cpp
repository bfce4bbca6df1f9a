#include "electrode/corrector.hpp"

namespace wavelane::electrode {
namespace {

using namespace kernels::electrode;

/// The sums, followed by the removal of their mean.
class ProjectedMatrix final : public sparse::Operator {
public:
    ProjectedMatrix(Executor& device, Index size, Sums& sums, Rounding narrow)
        : device_(device),
          size_(size),
          sums_(sums),
          narrow_(narrow),
          shares_(upload(device, Vector(size, 1.0 / size))),
          coupling_(Buffer<double>::zeros(device, size)),
          response_(Buffer<double>::zeros(device, size)),
          rounded_(device, narrow.dropped != 0 ? size : 0),
          y_(device, size),
          moments_(device, 1) {}

    kernels::AnyVector apply(const double* x, double* dot) override {
        const bool narrow = narrow_.dropped != 0;
        if (narrow) {
            device_.launch(size_, RoundVector{narrow_, x, rounded_.data()});
        }
        const double* input = narrow ? rounded_.data() : x;
        const Terms terms = sums_.multiply(input, narrow);
        device_.launch(size_,
                       AddTerms{{}, terms, input, coupling_.data(), y_.data(), moments_.data()});
        device_.launch(
            size_,
            Project{{}, moments_.data(), shares_.data(), response_.data(), x, y_.data(), dot});
        return y_.data();
    }

    /// A recorded iteration keeps its pointers, so only the contents change.
    void subtract_outer_product(const Vector& coupling, double weight) {
        Vector response(size_);
        add_multiple(response, weight, coupling);
        device_.copy(coupling_.data(), coupling.data(), size_);
        device_.copy(response_.data(), response.data(), size_);
    }

private:
    Executor& device_;
    Index size_;
    Sums& sums_;
    Rounding narrow_;
    Buffer<double> shares_;
    Buffer<double> coupling_;
    Buffer<double> response_;
    Buffer<double> rounded_;
    Buffer<double> y_;
    Buffer<Moments> moments_;
};

class Iterative final : public Corrector {
public:
    Iterative(sparse::Context context, Index size, Sums& sums, sparse::Operator* preconditioner,
              Rounding narrow)
        : device_(context.device),
          size_(size),
          sums_(sums),
          matrix_(context.device, size, sums, narrow),
          identity_(context, size),
          cg_(sparse::make_cg(context, size, matrix_,
                              preconditioner != nullptr ? *preconditioner : identity_)) {}

    Vector product(const Vector& charges) override {
        const Buffer<double> x = upload(device_, charges);
        return add_up(device_, size_, sums_.multiply(x.data(), false), x.data());
    }
    sparse::PassResult correct(const sparse::Pass& pass, Vector& residual) override {
        device_.copy(cg_->residual(), residual.data(), size_);
        const sparse::PassResult result = cg_->run(pass);
        device_.copy(residual.data(), cg_->correction(), size_);
        return result;
    }
    void subtract_outer_product(const Vector& coupling, double weight) override {
        matrix_.subtract_outer_product(coupling, weight);
    }
    [[nodiscard]] bool is_factored() const override { return false; }

private:
    Executor& device_;
    Index size_;
    Sums& sums_;
    ProjectedMatrix matrix_;
    sparse::Identity identity_;
    std::unique_ptr<sparse::Iteration> cg_;
};

}  // namespace

std::unique_ptr<Corrector> make_iterative(sparse::Context context, Index size, Sums& sums,
                                          sparse::Operator* preconditioner, Rounding narrow) {
    return std::make_unique<Iterative>(context, size, sums, preconditioner, narrow);
}

}  // namespace wavelane::electrode
