#pragma once

#include <array>

#include "fpga/spellings.hpp"

#ifdef WAVELANE_FPGA
/// On an ND-range kernel: so many work-items enter the pipeline side by side.
#define SIMD_WORK_ITEMS(count) [[intel::num_simd_work_items(count)]]
#else
#define SIMD_WORK_ITEMS(count)
#endif

namespace wavelane::dpcpp::fpga {

/// A five-point window that slides over a stream of rows, each of `Blocks` blocks of `Lanes`
/// points. Two rows stay on the chip, and each is read once and written once in a cycle.
template <int Lanes, int Blocks>
class LineBuffer {
public:
    using Block = std::array<double, Lanes>;

    /// Takes the block at `place` in its row, and gives the new values of the block one row before.
    /// The first and the last point of a row come out wrong.
    template <class Rule>
    [[gnu::always_inline]] Block slide(const Rule& rule, int place, const Block north) {
        const Block ahead = centres_[place + 1 < Blocks ? place + 1 : 0];
        const Block south = souths_[place];
        Block next;
#pragma unroll
        for (int k = 0; k < Lanes; ++k) {
            next[k] = rule(centre_[k], k > 0 ? centre_[k - 1] : west_,
                           k + 1 < Lanes ? centre_[k + 1] : ahead[0], south[k], north[k]);
        }
        souths_[place] = centre_;
        centres_[place] = north;
        west_ = centre_[Lanes - 1];
        centre_ = ahead;
        return next;
    }

private:
    static_assert(Blocks >= 2);
    Block centres_[Blocks]{};
    Block souths_[Blocks]{};
    Block centre_{};
    double west_ = 0;
};

}  // namespace wavelane::dpcpp::fpga
