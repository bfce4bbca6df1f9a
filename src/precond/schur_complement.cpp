#include "precond/schur_complement.hpp"

#include <utility>

#include "precond/block_vectors.hpp"

namespace wavelane::precond {
namespace {

using linalg::Buffer;
using linalg::Operator;

class InverseSum final : public Operator {
public:
    explicit InverseSum(SumOfInverses terms)
        : Operator(terms.local->context(), terms.local->size()),
          terms_(std::move(terms)),
          smooth_(context().device, terms_.smooth ? size() : 0),
          total_(context().device, 1) {}

    void apply(const double* in, double* out) override {
        terms_.local->apply(in, out);
        if (terms_.smooth) {
            terms_.smooth->apply(in, smooth_.data());
        }
        const bool shifts = terms_.constant_scale != 0;
        if (shifts) {
            context().device.launch(size(), kernels::Sum{{}, in, total_.data()});
            context().sum(total_.data());
        }
        context().device.launch(
            size(), kernels::Combine{terms_.local_scale, out, terms_.smooth_scale,
                                     terms_.smooth ? smooth_.data() : nullptr,
                                     terms_.constant_scale, shifts ? total_.data() : nullptr, out});
    }

    [[nodiscard]] bool recordable() const override {
        return terms_.local->recordable() && (!terms_.smooth || terms_.smooth->recordable());
    }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        SumOfInverses terms{terms_.local->transposed(), terms_.local_scale,
                            terms_.smooth ? terms_.smooth->transposed() : nullptr,
                            terms_.smooth_scale, terms_.constant_scale};
        return terms.local && (terms.smooth || !terms_.smooth)
                   ? make_sum_of_inverses(std::move(terms))
                   : nullptr;
    }

private:
    SumOfInverses terms_;
    Buffer<double> smooth_;
    Buffer<double> total_;
};

class LeastSquaresCommutator final : public Operator {
public:
    explicit LeastSquaresCommutator(Commutator parts)
        : Operator(parts.first->context(), parts.laplacian_inverse->size()),
          parts_(std::move(parts)),
          pressure_(context().device, size()),
          force_(context().device, parts_.first->rows()),
          velocity_(context().device, parts_.first->rows()) {}

    void apply(const double* in, double* out) override {
        parts_.laplacian_inverse->apply(in, out);
        parts_.upper->multiply(out, force_.data());
        parts_.first->multiply(force_.data(), velocity_.data());
        parts_.lower->multiply(velocity_.data(), pressure_.data());
        context().device.launch(size(), kernels::Combine{parts_.inertia, in, -1, pressure_.data(),
                                                         0, nullptr, pressure_.data()});
        parts_.laplacian_inverse->apply(pressure_.data(), out);
    }

    [[nodiscard]] bool recordable() const override {
        return parts_.laplacian_inverse->recordable();
    }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        Commutator parts{parts_.laplacian_inverse->transposed(), parts_.lower->transposed(),
                         parts_.first->transposed(), parts_.upper->transposed(), parts_.inertia};
        return parts.laplacian_inverse ? make_commutator(std::move(parts)) : nullptr;
    }

private:
    Commutator parts_;
    Buffer<double> pressure_;
    Buffer<double> force_;
    Buffer<double> velocity_;
};

}  // namespace

std::unique_ptr<Operator> make_sum_of_inverses(SumOfInverses terms) {
    return std::make_unique<InverseSum>(std::move(terms));
}

std::unique_ptr<Operator> make_commutator(Commutator parts) {
    return std::make_unique<LeastSquaresCommutator>(std::move(parts));
}

}  // namespace wavelane::precond
