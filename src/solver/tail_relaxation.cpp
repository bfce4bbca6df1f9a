#include "solver/tail_relaxation.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace wavelane::solver {
namespace {

/// Rows are woken in chunks of this many, which is a cache line of x.
constexpr Index chunk_rows = 8;
/// A correction under this share of the largest waits, since its neighbours have yet to change.
/// Anything from 1e-6 to 1e-20 took the same work on heat steps in two and three dimensions.
constexpr double least_share_of_top = 1e-12;
/// On those steps and one thread, Krylov passes gain a digit in the time of so many sweeps over all
/// rows.
constexpr double sweeps_of_a_digit = 2;
/// Relaxation may fall behind the passes by so many digits.
constexpr double digits_of_credit = 4;
/// A sweep costs as much as so many rows, for its messages and its look at the chunks.
constexpr double least_rows_of_a_sweep = 64;
/// Relaxation diverges if the largest correction grows by this much.
constexpr double most_growth = 1e3;
/// It has been of use once the corrections are this far below the noise that it started from.
constexpr double useful_fall = 1e-4;
/// Where a row is less dominant than this, the decay is too slow for relaxation.
constexpr double largest_radius = 0.995;

/// Young's (1954) best factor of over-relaxation, for a matrix whose rows are all like this one.
double young_factor(const kernels::Csr::Row& row, double diagonal) {
    const double sum = std::accumulate(row.values, row.values + row.length, 0.0);
    const double radius = std::clamp(1 - sum / diagonal, 0.0, largest_radius);
    return 2 / (1 + std::sqrt(1 - radius * radius));
}

class TailRelaxation {
public:
    TailRelaxation(const linalg::DistributedRows& rows, bool symmetric, const krylov::Tail& tail)
        : matrix_(rows.matrix),
          map_(rows.map),
          tail_(tail),
          symmetric_(symmetric),
          chunks_((matrix_.rows + chunk_rows - 1) / chunk_rows),
          x_(tail.x, tail.x + matrix_.rows),
          steps_(matrix_.rows),
          waiting_(chunks_),
          awake_((chunks_ + word_bits - 1) / word_bits) {
        if (!map_.comm.alone()) {
            map_.extend(x_);
        }
        find_readers();
        for (Index chunk = 0; chunk < chunks_; ++chunk) {
            wake(chunk);
        }
    }

    struct Sweep {
        double top = 0;  ///< The largest correction that is not rounding.
        double rows = 0;
    };
    /// Relaxes the rows that are awake, if their corrections reach `level`.
    Sweep sweep(double level) {
        Sweep done;
        for (std::size_t word = 0; word < awake_.size(); ++word) {
            // A chunk that wakes behind this place has its turn in the next sweep.
            for (int bit = 0; bit < word_bits && awake_[word] >> bit != 0; ++bit) {
                bit += std::countr_zero(awake_[word] >> bit);
                awake_[word] ^= std::uint64_t{1} << bit;
                done.top =
                    std::max(done.top, relax(static_cast<Index>(word * word_bits + bit), level));
                done.rows += chunk_rows;
            }
        }
        fetch_ghosts();
        std::array all{done.top, done.rows + map_.pattern.ghosts + least_rows_of_a_sweep};
        map_.comm.reduce(all, comm::Join::largest);
        return {all[0], all[1]};
    }

    /// Collective. The largest correction that waits.
    [[nodiscard]] double largest_waiting() const {
        return map_.comm.largest(waiting_.empty() ? 0 : std::ranges::max(waiting_));
    }
    void wake_waiting(double level) {
        for (Index chunk = 0; chunk < chunks_; ++chunk) {
            if (waiting_[chunk] >= level) {
                wake(chunk);
            }
        }
    }

    void store_x() const { std::copy_n(x_.begin(), matrix_.rows, tail_.x); }

private:
    static constexpr int word_bits = 64;

    /// Own chunks come first, and then each ghost is a source by itself.
    [[nodiscard]] Index source_of(Index column) const {
        return column < matrix_.rows ? column / chunk_rows : chunks_ + column - matrix_.rows;
    }
    [[nodiscard]] Index end_of(Index chunk) const {
        return std::min(matrix_.rows - chunk * chunk_rows, chunk_rows) + chunk * chunk_rows;
    }

    void find_readers() {
        const Index sources = chunks_ + map_.pattern.ghosts;
        std::vector<std::pair<Index, Index>> links;
        std::vector<Index> last_reader(sources, -1);
        starts_.assign(Offset{sources} + 1, 0);
        for (Index i = 0; i < matrix_.rows; ++i) {
            const kernels::Csr::Row row = matrix_.row(i);
            const Index chunk = i / chunk_rows;
            for (Index k = 0; k < row.length; ++k) {
                const Index source = source_of(row.column(k));
                if (std::exchange(last_reader[source], chunk) != chunk) {
                    links.emplace_back(source, chunk);
                    ++starts_[source];
                }
            }
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        readers_.resize(links.size());
        for (const auto& [source, reader] : links) {
            readers_[--starts_[source]] = reader;
        }
    }

    void wake(Index chunk) { awake_[chunk / word_bits] |= std::uint64_t{1} << chunk % word_bits; }
    void wake_readers(Index source) {
        for (Offset k = starts_[source]; k < starts_[source + 1]; ++k) {
            wake(readers_[k]);
        }
    }

    void fetch_ghosts() {
        if (map_.comm.alone()) {
            return;
        }
        const std::vector<double> before(x_.begin() + matrix_.rows, x_.end());
        x_.resize(matrix_.rows);
        map_.extend(x_);
        for (Index ghost = 0; ghost < map_.pattern.ghosts; ++ghost) {
            if (x_[matrix_.rows + ghost] != before[ghost]) {
                wake_readers(chunks_ + ghost);
            }
        }
    }

    /// What a row's residual is multiplied by. It is infinite if there is no diagonal.
    double step_of(Index i, const kernels::Csr::Row& row) {
        if (steps_[i] == 0) {
            const double diagonal = matrix_.at(i, i);
            // Over-relaxation may diverge in a flow, or beside ghosts that are a sweep old.
            const bool is_safe =
                symmetric_ && diagonal != 0 && row.column(row.length - 1) < matrix_.rows;
            steps_[i] = (is_safe ? young_factor(row, diagonal) : 1) / diagonal;
        }
        return steps_[i];
    }

    /// Returns the chunk's largest correction.
    double relax(Index chunk, double level) {
        constexpr double rounding = krylov::Tail::roundings * DBL_EPSILON;
        double top = 0;
        double waiting = 0;
        for (Index i = chunk * chunk_rows; i < end_of(chunk); ++i) {
            const kernels::Csr::Row row = matrix_.row(i);
            double residual = tail_.b[i];
            double terms = std::fabs(residual);
            for (Index k = 0; k < row.length; ++k) {
                const double term = row.values[k] * x_[row.column(k)];
                residual -= term;
                terms += std::fabs(term);
            }
            if (std::fabs(residual) <= rounding * terms) {
                continue;
            }
            const double correction = residual * step_of(i, row);
            const double size =
                std::fabs(correction) * (tail_.weights != nullptr ? tail_.weights[i] : 1);
            if (size < level) {
                waiting = std::max(waiting, size);
            } else {
                x_[i] += correction;
                top = std::max(top, std::isfinite(size) ? size : HUGE_VAL);
            }
        }
        waiting_[chunk] = waiting;
        if (top > 0) {
            wake_readers(chunk);
        }
        return top;
    }

    kernels::Csr matrix_;
    const linalg::IndexMap& map_;
    krylov::Tail tail_;
    bool symmetric_;
    Index chunks_;
    std::vector<double> x_;      ///< It goes on over the ghosts.
    std::vector<double> steps_;  ///< Zero until a row needs its own.
    std::vector<double> waiting_;
    std::vector<std::uint64_t> awake_;  ///< A bit for each chunk.
    std::vector<Offset> starts_;        ///< Of each source's readers.
    std::vector<Index> readers_;
};

}  // namespace

bool relax_tail(const linalg::DistributedRows& rows, bool symmetric, const krylov::Tail& tail,
                int workers, const krylov::Deadline& deadline) {
    constexpr double digit = 10;
    const double all_rows = rows.map.comm.largest(static_cast<double>(rows.matrix.rows));
    const double rows_of_a_digit = sweeps_of_a_digit * all_rows / workers;
    const double most_credit = digits_of_credit * rows_of_a_digit;

    TailRelaxation relaxation(rows, symmetric, tail);
    double top = tail.noise;
    double mark = top;
    // The first sweep has to look at every row.
    double credit = most_credit + all_rows;
    const auto level = [&] { return std::max(least_share_of_top * mark, tail.negligible); };
    while (top >= tail.negligible && top < most_growth * mark && credit > 0) {
        const TailRelaxation::Sweep sweep = relaxation.sweep(level());
        credit -= sweep.rows;
        top = sweep.top > 0 ? sweep.top : relaxation.largest_waiting();
        if (top > 0 && top <= mark / digit) {
            credit = std::min(credit + std::log10(mark / top) * rows_of_a_digit, most_credit);
            credit = deadline.passed() ? 0 : credit;
            mark = top;
            relaxation.wake_waiting(level());
        }
    }
    if (top > useful_fall * tail.noise) {
        return false;
    }
    relaxation.store_x();
    return true;
}

}  // namespace wavelane::solver
