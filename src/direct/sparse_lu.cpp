#include "direct/sparse_lu.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "comm/migration.hpp"

namespace wavelane::direct {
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
        : Operator(context, static_cast<Index>(rows.count(context.comm.rank()))),
          rows_(rows),
          whole_(std::move(whole)),
          gather_(comm::Exchange::between(context.device, context.comm, rows,
                                          all_on_first(context.comm, rows.total()))),
          scatter_(comm::Exchange::between(context.device, context.comm,
                                           all_on_first(context.comm, rows.total()), rows)),
          whole_in_(context.device, whole_ ? rows.total() : 0),
          whole_out_(context.device, whole_in_.size()) {}

    void apply(const double* in, double* out) override {
        gather_.start(in, whole_in_.data());
        gather_.finish();
        if (whole_) {
            whole_->apply(whole_in_.data(), whole_out_.data());
        }
        scatter_.start<double>(whole_out_.data(), out);
        scatter_.finish();
    }

    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        return std::make_unique<OnFirstRank>(context(), rows_,
                                             whole_ ? whole_->transposed() : nullptr);
    }

private:
    comm::Ownership rows_;
    std::unique_ptr<Operator> whole_;
    comm::Exchange gather_;
    comm::Exchange scatter_;
    Buffer<double> whole_in_;
    Buffer<double> whole_out_;
};

}  // namespace

bool GatheredMatrix::is_possible(const linalg::DistributedRows& rows) {
    return rows.map.comm.alone() || rows.map.comm.sum(rows.matrix.nonzeros) <= most_entries;
}

GatheredMatrix::GatheredMatrix(device::Executor& builder, const linalg::DistributedRows& rows)
    : ownership_(rows.map.ownership) {
    const kernels::Csr& csr = rows.matrix;
    if (!rows.map.comm.alone()) {
        const comm::Migration to_first(rows.map.comm, std::vector<int>(csr.rows, 0));
        LocalRows whole = to_first.forward(linalg::download_rows(builder, csr, rows.map).view());
        copy_ = {whole.rows(), std::move(whole.row_offsets),
                 std::vector<Index>(whole.columns.begin(), whole.columns.end()),
                 std::move(whole.values)};
    } else if (builder.traits().shares_host_memory && csr.ends == csr.offsets + 1) {
        const auto entries = static_cast<std::size_t>(csr.nonzeros);
        borrowed_ = {{csr.offsets, static_cast<std::size_t>(csr.rows) + 1},
                     {csr.columns, entries},
                     {csr.values, entries}};
        scale_ = csr.scale;
    } else {
        copy_ = linalg::download(builder, csr);
    }
}

void GatheredMatrix::ground(const comm::Communicator& comm, std::span<const Index> rows) {
    std::vector<GlobalIndex> own(rows.begin(), rows.end());
    for (GlobalIndex& row : own) {
        row += ownership_.first(comm.rank());
    }
    std::vector<GlobalIndex> listed = comm.concatenate<GlobalIndex>(own);
    if (listed.empty() || comm.rank() > 0) {
        return;
    }
    std::ranges::sort(listed);
    const CsrView old = view();
    CsrMatrix grounded{old.rows(), {0}};
    for (Index row = 0; row < old.rows(); ++row) {
        const Offset first = old.row_offsets[row];
        const auto columns = old.columns.subspan(first, old.row_offsets[row + 1] - first);
        const auto values = old.values.subspan(first, columns.size());
        grounded.columns.insert(grounded.columns.end(), columns.begin(), columns.end());
        grounded.values.insert(grounded.values.end(), values.begin(), values.end());
        if (std::ranges::binary_search(listed, row)) {
            const auto magnitude = [](double value) { return std::fabs(value); };
            const double largest = values.empty() ? 0 : std::ranges::max(values, {}, magnitude);
            const double spring = largest != 0 ? std::fabs(largest) : 1 / scale_;
            if (const auto place = std::ranges::find(columns, row); place != columns.end()) {
                double& diagonal = *(grounded.values.end() - (columns.end() - place));
                diagonal += std::copysign(spring, diagonal);
            } else {
                grounded.columns.push_back(row);
                grounded.values.push_back(spring);
            }
        }
        grounded.row_offsets.push_back(std::ssize(grounded.columns));
    }
    borrowed_ = {};
    copy_ = std::move(grounded);
}

void GatheredMatrix::regularize(double share) {
    if (const CsrView rows = std::exchange(borrowed_, {}); rows.rows() > 0) {
        copy_ = {rows.rows(),
                 {rows.row_offsets.begin(), rows.row_offsets.end()},
                 {rows.columns.begin(), rows.columns.end()},
                 {rows.values.begin(), rows.values.end()}};
    }
    for (Index row = 0; row < copy_.rows(); ++row) {
        for (Offset entry = copy_.row_offsets[row]; entry < copy_.row_offsets[row + 1]; ++entry) {
            double& value = copy_.values[entry];
            if (copy_.columns[entry] == row) {
                value = value != 0 ? value * (1 + share) : 1 / scale_;
            }
        }
    }
}

SparseLu::SparseLu(const comm::Communicator& comm, const GatheredMatrix& pattern)
    : analysis_(comm.rank() == 0 ? std::make_unique<DirectAnalysis>(pattern.view()) : nullptr),
      flops_(comm.sum(analysis_ ? analysis_->flops() : 0)),
      factor_entries_(comm.sum(analysis_ ? analysis_->factor_entries() : 0)) {}

std::unique_ptr<Operator> SparseLu::invert(const Context& context, const GatheredMatrix& matrix,
                                           VanishingPivots vanishing) const {
    std::unique_ptr<Operator> whole =
        analysis_
            ? analysis_->invert({context.device, {}}, matrix.view(), matrix.scale(), vanishing)
            : nullptr;
    if (context.comm.alone()) {
        return whole;
    }
    const bool regular = context.comm.largest(whole != nullptr);
    return regular ? std::make_unique<OnFirstRank>(context, matrix.ownership(), std::move(whole))
                   : nullptr;
}

}  // namespace wavelane::direct
