#pragma once

#include "krylov/equations.hpp"
#include "linalg/distributed_csr.hpp"
#include "linalg/system_matrix.hpp"
#include "solver/inspection.hpp"

namespace wavelane::solver {

/// Equations whose matrix has its entries on the device.
class StoredEquations : public krylov::Equations {
public:
    using Equations::Equations;

    [[nodiscard]] kernels::ResidualSums residual(const kernels::ResidualTarget& target,
                                                 const double* x, bool compensated) const final;
    [[nodiscard]] linalg::Buffer<double> terms_of_rows(const double* b,
                                                       const double* x) const final;
    [[nodiscard]] kernels::ComponentwiseSums test_components(
        const kernels::ComponentwiseTest& test, std::span<const double> field_weights) const final;
    [[nodiscard]] bool relax_tail(const krylov::Tail& tail,
                                  const krylov::Deadline& deadline) const final;
    void start_probe(double* weights, double* e) const final;
    [[nodiscard]] kernels::ProbeSums probe_residual(const kernels::ProbeOfRows& probe) const final;
    [[nodiscard]] double builder_seconds() const final { return builder_seconds_; }

protected:
    [[nodiscard]] virtual linalg::DistributedRows given_rows() const = 0;
    /// The same where the device's builder can read them.
    [[nodiscard]] virtual kernels::Csr rows_on_builder(Inspection& inspection) const {
        return inspection.take(given_rows().matrix);
    }
    [[nodiscard]] virtual linalg::DistributedRows prepared_rows() const = 0;

private:
    [[nodiscard]] linalg::Buffer<double> sweep_fixed_rows(const double* b, double* x) const final;

    mutable double builder_seconds_ = 0;
};

}  // namespace wavelane::solver
