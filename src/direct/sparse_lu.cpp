#include "direct/sparse_lu.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "device/capacity.hpp"
#include "direct/forecast.hpp"
#include "direct/klu.hpp"
#include "direct/multifrontal.hpp"
#include "direct/mumps_instance.hpp"
#include "wavelane/error.hpp"

namespace wavelane::direct {
namespace {

/// KLU can win only on a matrix that is this small, or as sparse as a network.
constexpr Index rows_that_suit_klu = 5000;
constexpr double entries_in_network_row = 4.5;
/// Beyond this it wins only by its block triangular form, which a symmetric matrix lacks.
constexpr Offset symmetric_entries_that_suit_klu = 30'000;
/// Zeros on the diagonal force pivots that its estimate does not foresee. On saddle points they
/// have cost a hundred times as much.
constexpr double surprise_from_zero_diagonal = 100;
/// KLU pivots, and its factors move to the device, which is worth this much.
constexpr double seconds_in_favour_of_klu = 0.003;
/// Loading MUMPS and starting an instance.
constexpr double seconds_to_start_mumps = 0.01;
/// A matrix is analysed if its forecast exceeds the time allowed by at most this factor.
constexpr double error_of_forecast = 1.2;
/// A forecast alone refuses a matrix for lack of memory only if it exceeds that by this factor.
constexpr double worst_error_of_forecast = 10;
/// Nested dissection saves up to this factor on a 3D mesh.
constexpr double gain_of_dissection = 4;

bool may_suit_klu(const CsrView& matrix) {
    return matrix.rows() <= rows_that_suit_klu ||
           static_cast<double>(matrix.nonzeros()) <= entries_in_network_row * matrix.rows();
}

/// Whether KLU's factors, of this cost, are to be preferred to multifrontal ones.
bool prefers_klu(const ScalarMatrix& matrix, const FactorCost& klu) {
    const double rows = matrix.size();
    const auto entries = static_cast<double>(matrix.entries());
    if (!matrix.has_full_diagonal()) {
        return surprise_from_zero_diagonal * klu.seconds <=
               seconds_to_start_mumps + mumps_seconds(rows, entries, klu.entries, klu.flops);
    }
    const double share = matrix.is_symmetric() ? 0.5 : 1;
    return klu.seconds <=
           seconds_in_favour_of_klu +
               multifrontal_seconds(rows, entries, share * klu.entries, share * klu.flops);
}

std::unique_ptr<Analysis> analyse_with_best(const CsrView& view, double scale, int threads) {
    const ScalarMatrix matrix(view);
    if (may_suit_klu(view) &&
        (!matrix.is_symmetric() || view.nonzeros() <= symmetric_entries_that_suit_klu)) {
        std::unique_ptr<Analysis> klu = analyse_with_klu(view);
        if (prefers_klu(matrix, klu->cost())) {
            return klu;
        }
    }
    return suits_multifrontal(matrix) ? analyse_multifrontal(matrix, threads)
                                      : analyse_with_pivoting(view, matrix, scale, threads);
}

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

bool SparseLu::affords(double seconds) {
    const auto is_near = [&] {
        return cost_.seconds <= error_of_forecast * seconds &&
               fits(cost_.bytes / worst_error_of_forecast);
    };
    if (known_ == Known::nothing || (known_ == Known::forecast && is_near())) {
        const std::optional<GatheredMatrix> matrix = gather_();
        if (!matrix) {
            return false;
        }
        // The separators of a search say little of a network.
        const bool is_mesh =
            context_.comm.smallest(context_.comm.rank() > 0 || !may_suit_klu(matrix->view()));
        if (known_ == Known::nothing && is_mesh) {
            learn(Known::forecast, [&] { return forecast(matrix->view(), symmetric_); });
        }
        if (!is_mesh || is_near()) {
            analyse(*matrix);
        }
    }
    if (known_ == Known::analysis && !has_factored_ &&
        cost_.seconds <= gain_of_dissection * seconds && fits(cost_.bytes / gain_of_dissection)) {
        learn(Known::analysis, [&] {
            analysis_->improve(seconds);
            return analysis_->cost();
        });
    }
    // Earlier factors give their memory to the next.
    return known_ == Known::analysis && cost_.seconds <= seconds &&
           (has_factored_ || fits(cost_.bytes));
}

bool SparseLu::fits(double bytes) {
    free_bytes_ =
        context_.comm.sum(context_.comm.rank() == 0 ? device::free_host_memory_bytes() : 0);
    return bytes <= free_bytes_;
}

void SparseLu::learn(Known known, const std::function<FactorCost()>& work) {
    std::vector<FactorCost> cost(1);
    context_.comm.together(
        [&] { cost.front() = context_.comm.rank() == 0 ? work() : FactorCost{}; });
    context_.comm.broadcast(cost);
    cost_ = cost.front();
    known_ = known;
}

void SparseLu::analyse(const GatheredMatrix& matrix) {
    learn(Known::analysis, [&] {
        analysis_ = analyse_with_best(matrix.view(), matrix.scale(),
                                      std::max(context_.device.traits().serial_workers, 1));
        return analysis_->cost();
    });
}

std::unique_ptr<Operator> SparseLu::invert(VanishingPivots vanishing) {
    const std::optional<GatheredMatrix> matrix = gather_();
    if (matrix && known_ != Known::analysis) {
        analyse(*matrix);
    }
    if (!matrix || !affords(HUGE_VAL)) {
        throw DeviceError(lack_of_memory());
    }
    std::unique_ptr<Operator> whole;
    context_.comm.together([&] {
        if (analysis_) {
            whole = analysis_->invert({context_.device, {}}, matrix->view(), matrix->scale(),
                                      vanishing);
        }
    });
    has_factored_ = true;
    if (context_.comm.alone()) {
        return whole;
    }
    const bool regular = context_.comm.largest(whole != nullptr);
    return regular ? std::make_unique<OnFirstRank>(context_, matrix->ownership(), std::move(whole))
                   : nullptr;
}

std::string SparseLu::lack_of_memory() const {
    if (known_ == Known::nothing) {
        return "the matrix is too large to factor in one process's memory; use an iterative solver";
    }
    return describe_lack_of_memory(cost_.bytes, free_bytes_);
}

}  // namespace wavelane::direct
