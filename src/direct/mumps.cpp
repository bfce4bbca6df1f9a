#include "direct/mumps.hpp"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "device/capacity.hpp"
#include "direct/host_inverse.hpp"
#include "direct/mumps_instance.hpp"

namespace wavelane::direct {
namespace {

/// Scotch takes about this long for each row.
constexpr double dissection_seconds_per_row = 1e-5;
constexpr double dissections_worth_of_factoring = 3;

/// The places of nested dissection (George, 1973) on the pattern of A + Aᵀ, or none.
std::vector<Index> dissect(const Triplets& matrix) {
    if (2 * matrix.count() >= INT32_MAX) {
        return {};
    }
    std::vector<Index> ends(Offset{matrix.size} + 1);
    const auto for_each_edge = [&](const auto& visit) {
        for (Offset k = 0; k < matrix.count(); ++k) {
            if (matrix.rows[k] != matrix.columns[k]) {
                visit(matrix.rows[k], matrix.columns[k]);
                visit(matrix.columns[k], matrix.rows[k]);
            }
        }
    };
    for_each_edge([&](Index from, Index /*to*/) { ++ends[from]; });
    std::vector<Index> neighbours(std::reduce(ends.begin(), ends.end()));
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
    for_each_edge([&](Index from, Index to) { neighbours[ends[from]++] = to; });

    std::vector<Index> offsets{1};
    auto kept = neighbours.begin();
    for (Index vertex = 1; vertex <= matrix.size; ++vertex) {
        const auto first = neighbours.begin() + ends[vertex - 1];
        const auto end = neighbours.begin() + ends[vertex];
        std::sort(first, end);
        std::for_each(first, std::unique(first, end), [&](Index to) { *kept++ = to; });
        offsets.push_back(static_cast<Index>(kept - neighbours.begin()) + 1);
    }
    std::vector<Index> places(matrix.size);
    return mumps_plugin().dissect(matrix.size, offsets.data(), neighbours.data(), places.data())
               ? places
               : std::vector<Index>();
}

class MumpsAnalysis final : public Analysis {
public:
    MumpsAnalysis(const ScalarMatrix& matrix, double scale, int threads)
        : matrix_(matrix, scale), definite_(matrix_.looks_definite()), threads_(threads) {
        analyse();
    }

    [[nodiscard]] FactorCost cost() const override { return instance_->cost(); }

    std::unique_ptr<Operator> invert(const Context& context, const CsrView& matrix, double scale,
                                     VanishingPivots vanishing) override {
        const ScalarMatrix values(matrix);
        // MUMPS would put all such pivots off to one dense front.
        if (vanishing == VanishingPivots::kept && !values.has_full_diagonal() &&
            values.has_zero_line()) {
            return nullptr;
        }
        // New values may lose their symmetry, or gain it.
        const bool same = matrix_.take_values(values, scale);
        if (!same) {
            matrix_ = Triplets(values, scale);
        }
        if (!same ||
            (definite_ && (vanishing == VanishingPivots::pinned || !matrix_.looks_definite()))) {
            definite_ = vanishing == VanishingPivots::kept && matrix_.looks_definite();
            analyse_again();
        }
        bool regular = instance_->factor(matrix_, vanishing);
        if (instance_->needed_pivoting()) {
            definite_ = false;
            analyse_again();
            regular = instance_->factor(matrix_, vanishing);
        }
        if (!regular) {
            return nullptr;
        }
        return make_host_inverse(context, matrix.rows(), matrix_.complex,
                                 [factors = instance_](std::span<double> vector, bool transposed) {
                                     factors->solve(vector, transposed);
                                 });
    }

    void improve(double seconds) override {
        const double ordering = dissection_seconds_per_row * matrix_.size;
        if (dissected_ || cost().seconds < dissections_worth_of_factoring * ordering ||
            ordering > seconds / 2) {
            return;
        }
        dissected_ = true;
        if (std::vector<Index> places = dissect(matrix_); !places.empty()) {
            auto dissected = std::make_shared<MumpsInstance>(matrix_, places, definite_, threads_);
            if (dissected->cost().seconds < cost().seconds) {
                instance_ = std::move(dissected);
            }
        }
    }

private:
    void analyse_again() {
        analyse();
        improve(HUGE_VAL);
    }

    void analyse() {
        instance_.reset();
        dissected_ = false;
        instance_ =
            std::make_shared<MumpsInstance>(matrix_, std::span<Index>(), definite_, threads_);
    }

    Triplets matrix_;
    bool definite_;
    int threads_;
    bool dissected_ = false;  ///< Whether that has been tried.
    std::shared_ptr<MumpsInstance> instance_;
};

}  // namespace

std::unique_ptr<Analysis> analyse_with_mumps(const ScalarMatrix& matrix, double scale,
                                             int threads) {
    return std::make_unique<MumpsAnalysis>(matrix, scale, threads);
}

bool can_load_mumps() {
    // OpenBLAS reserves 128 MiB for each core and for its caller, and never returns if it cannot.
    constexpr double buffer_bytes = 0x1p27;
    return device::free_address_space_bytes() >
           buffer_bytes * (std::thread::hardware_concurrency() + 3);
}

}  // namespace wavelane::direct
