#include "sparse/shared_direct.hpp"

#include "comm/migration.hpp"

namespace wavelane::sparse {
namespace {

comm::Ownership all_on_first(const comm::Communicator& comm, GlobalIndex rows) {
    std::vector<GlobalIndex> counts(comm.size());
    counts.front() = rows;
    return comm::Ownership(counts);
}

/// Applies an operator that only the first rank has.
class OnFirstRank final : public Operator {
public:
    OnFirstRank(const Context& context, const comm::Ownership& rows,
                std::unique_ptr<Operator> whole)
        : device_(context.device),
          whole_(std::move(whole)),
          gather_(comm::Exchange::between(device_, context.comm, rows,
                                          all_on_first(context.comm, rows.total()))),
          scatter_(comm::Exchange::between(device_, context.comm,
                                           all_on_first(context.comm, rows.total()), rows)),
          gathered_(device_, whole_ ? rows.total() : 0),
          y_(device_, rows.count(context.comm.rank())) {}

    kernels::AnyVector apply(const double* x, double* dot) override {
        gather_.start(x, gathered_.data());
        gather_.finish();
        if (whole_) {
            device_.launch(
                static_cast<Index>(gathered_.size()),
                kernels::Convert<double>{whole_->apply(gathered_.data(), dot), gathered_.data()});
        }
        scatter_.start<double>(gathered_.data(), y_.data());
        scatter_.finish();
        device_.launch(static_cast<Index>(y_.size()), kernels::Dot{{}, x, y_.data(), dot});
        return y_.data();
    }

private:
    device::Executor& device_;
    std::unique_ptr<Operator> whole_;
    comm::Exchange gather_;
    comm::Exchange scatter_;
    Buffer<double> gathered_;
    Buffer<double> y_;
};

}  // namespace

CsrMatrix gather_matrix(device::Executor& builder, const kernels::Csr& matrix,
                        const Sharing& sharing) {
    if (sharing.comm.alone()) {
        return download(builder, matrix);
    }
    const comm::Migration to_first(sharing.comm, std::vector<int>(matrix.rows, 0));
    LocalRows whole = to_first.forward(download_rows(builder, matrix, sharing).view());
    return {whole.rows(), std::move(whole.row_offsets),
            std::vector<Index>(whole.columns.begin(), whole.columns.end()),
            std::move(whole.values)};
}

SharedAnalysis::SharedAnalysis(const comm::Communicator& comm, const CsrView& pattern) {
    if (comm.rank() == 0) {
        analysis_ = std::make_unique<DirectAnalysis>(pattern);
    }
    flops_ = comm.sum(analysis_ ? analysis_->flops() : 0);
    factor_entries_ = comm.sum(analysis_ ? analysis_->factor_entries() : 0);
}

std::unique_ptr<Operator> SharedAnalysis::invert(const Context& context,
                                                 const comm::Ownership& rows, const CsrView& matrix,
                                                 double scale, VanishingPivots vanishing) const {
    std::unique_ptr<Operator> whole =
        analysis_ ? analysis_->invert({context.device, {}}, matrix, scale, vanishing) : nullptr;
    if (context.comm.alone()) {
        return whole;
    }
    const bool regular = context.comm.largest(whole != nullptr);
    return regular ? std::make_unique<OnFirstRank>(context, rows, std::move(whole)) : nullptr;
}

}  // namespace wavelane::sparse
