#pragma once

#include "krylov/equations.hpp"
#include "linalg/distributed_csr.hpp"
#include "linalg/system_matrix.hpp"
#include "solver/trace/search.hpp"

namespace wavelane::solver {

/// Equations whose matrix has its entries on the device.
class StoredEquations : public krylov::Equations {
public:
    using Equations::Equations;

    [[nodiscard]] kernels::ResidualSums residual(const kernels::ResidualTarget& target,
                                                 const double* x, bool compensated) const final;
    void relax_fixed_rows(const double* b, double* x) const final;
    [[nodiscard]] krylov::RowSizes measure_rows(const double* b, const double* x) const final;
    [[nodiscard]] double trace_size(const krylov::TraceQuery& query) const final;
    void start_probe(double* weights, double* e) const final;
    [[nodiscard]] kernels::ProbeSums probe_residual(const kernels::ProbeOfRows& probe) const final;
    [[nodiscard]] double builder_seconds() const final { return builder_seconds_; }

protected:
    /// To be called when the matrix gets new values.
    void forget_values() { search_ = {}; }

    /// The caller's matrix, of which these equations may be the transpose.
    [[nodiscard]] virtual const linalg::SystemMatrix& given_matrix() const = 0;
    [[nodiscard]] virtual linalg::DistributedRows given_rows() const = 0;
    [[nodiscard]] virtual linalg::DistributedRows prepared_rows() const = 0;
    [[nodiscard]] virtual bool has_fixed_rows() const = 0;

private:
    mutable TraceSearch search_;
    mutable double builder_seconds_ = 0;
};

}  // namespace wavelane::solver
