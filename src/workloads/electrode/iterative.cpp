#include "workloads/electrode/corrector.hpp"

namespace wavelane::electrode {
namespace {

using namespace kernels::electrode;

/// The sums, followed by the removal of their mean.
class ProjectedMatrix final : public linalg::FusedOperator {
public:
    ProjectedMatrix(OwnRows& rows, Sums& sums, Rounding narrow)
        : FusedOperator(rows.context(), rows.count()),
          device_(rows.context().device),
          rows_(rows),
          sums_(sums),
          narrow_(narrow),
          shares_(upload(device_, rows.part_of(Vector(rows.atoms(), 1.0 / rows.atoms())))),
          coupling_(Buffer<double>::zeros(device_, rows.atoms())),
          response_(Buffer<double>::zeros(device_, rows.count())),
          rounded_(device_, narrow.dropped != 0 ? rows.atoms() : 0) {}

    kernels::AnyVector apply_and_dot(const double* x, double* /*out*/, double* dot) override {
        const bool narrow = narrow_.dropped != 0;
        const double* input = rows_.gather(x);
        if (narrow) {
            device_.launch(rows_.atoms(), RoundVector{narrow_, input, rounded_.data()});
            input = rounded_.data();
        }
        const Terms terms = sums_.multiply(input, narrow);
        device_.launch(
            rows_.atoms(),
            AddTerms{{}, terms, input, coupling_.data(), rows_.partial(), rows_.moments()});
        double* y = rows_.add_up();
        device_.launch(rows_.count(),
                       Project{{}, rows_.moments(), shares_.data(), response_.data(), x, y, dot});
        return y;
    }

    /// A recorded iteration keeps its pointers, so only the contents change.
    void subtract_outer_product(const Vector& coupling, double weight) {
        Vector response(rows_.count());
        add_multiple(response, weight, rows_.part_of(coupling));
        device_.copy(coupling_.data(), rows_.share().kept_of(coupling).data(), coupling.size());
        device_.copy(response_.data(), response.data(), response.size());
    }

private:
    Executor& device_;
    OwnRows& rows_;
    Sums& sums_;
    Rounding narrow_;
    Buffer<double> shares_;
    Buffer<double> coupling_;
    Buffer<double> response_;
    Buffer<double> rounded_;
};

class Iterative final : public Corrector {
public:
    Iterative(const Context& context, Index size, Sums& sums, linalg::Operator* preconditioner,
              Rounding narrow)
        : device_(context.device),
          rows_(context, size),
          sums_(sums),
          matrix_(rows_, sums, narrow),
          identity_(context, rows_.count()),
          cg_(krylov::make_cg(matrix_, preconditioner != nullptr ? *preconditioner : identity_)) {}

    Vector product(const Vector& charges) override {
        const Buffer<double> x = upload(device_, charges);
        return add_up(rows_.context(), rows_.atoms(), sums_.multiply(x.data(), false), x.data());
    }
    krylov::PassResult correct(const krylov::Pass& pass, Vector& residual) override {
        device_.copy(cg_->residual(), rows_.part_of(residual).data(), rows_.count());
        krylov::PassResult result = cg_->run(pass);
        device_.copy(residual.data(), rows_.gather(cg_->correction()), residual.size());
        return result;
    }
    void subtract_outer_product(const Vector& coupling, double weight) override {
        matrix_.subtract_outer_product(coupling, weight);
    }
    [[nodiscard]] bool is_factored() const override { return false; }

private:
    Executor& device_;
    OwnRows rows_;
    Sums& sums_;
    ProjectedMatrix matrix_;
    linalg::Identity identity_;
    std::unique_ptr<krylov::KrylovMethod> cg_;
};

}  // namespace

std::unique_ptr<Corrector> make_iterative(const Context& context, Index size, Sums& sums,
                                          linalg::Operator* preconditioner, Rounding narrow) {
    return std::make_unique<Iterative>(context, size, sums, preconditioner, narrow);
}

}  // namespace wavelane::electrode
