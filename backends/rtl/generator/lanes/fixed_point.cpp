#include "rtl/generator/lanes/fixed_point.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace wavelane::rtl::lanes {
namespace {

// The bits that a DSP48E2 multiplies, without the signs.
constexpr int long_side = 26;
constexpr int short_side = 17;
/// A factor of this many bits is cheaper as shifts and additions than as a DSP.
constexpr int lut_side = 2;
/// The partial products are added with so many more bits than their sum keeps.
constexpr int product_guard = 3;

/// The least depth of a block RAM is 512.
constexpr int segment_bits = 9;
/// More than any function needs at 53 bits.
constexpr int chebyshev_points = 12;
using Series = std::array<long double, chebyshev_points>;

/// A value times 2 to the power of its place.
struct Piece {
    Wire value;
    int place;
};

int magnitude_bits(const Wire& a) {
    return a->width() - (a->is_signed() ? 1 : 0);
}

/// From the top down, so that the leftover piece is the one that matters least.
std::vector<Piece> pieces_of(const Wire& a, int side) {
    int place = std::max(magnitude_bits(a) - side, 0);
    std::vector<Piece> pieces{{a >> place, place}};
    while (place > 0) {
        const int count = std::min(side, place);
        place -= count;
        pieces.push_back({field(a, place, count), place});
    }
    return pieces;
}

Wire moved(const Wire& a, int places) {
    return places >= 0 ? a << places : a >> -places;
}

struct Tiling {
    std::vector<Wire> products;  ///< In units of the cut.
    int dsps = 0;
};

Tiling tile(const Wire& along, const Wire& across, int cut) {
    Tiling tiling;
    for (const auto& [a, a_place] : pieces_of(along, long_side)) {
        for (const auto& [b, b_place] : pieces_of(across, short_side)) {
            const int place = a_place + b_place - cut;
            if (magnitude_bits(a) + magnitude_bits(b) + place <= 0) {
                continue;
            }
            const auto& [narrow, wide] = a->width() < b->width() ? std::tie(a, b) : std::tie(b, a);
            if (narrow->is_signed() || narrow->width() > lut_side) {
                tiling.products.push_back(moved(a * b, place));
                ++tiling.dsps;
                continue;
            }
            for (int bit = 0; bit < narrow->width(); ++bit) {
                tiling.products.push_back(
                    select(field(narrow, bit, 1), moved(wide, place + bit), 0));
            }
        }
    }
    return tiling;
}

/// The coefficients of f on a segment, from its values at the Chebyshev points.
Series chebyshev_series(const std::function<long double(long double)>& f, int segment) {
    Series series{};
    for (int point = 0; point < chebyshev_points; ++point) {
        const long double angle =
            std::numbers::pi_v<long double> * (point + 0.5L) / chebyshev_points;
        // Without its value in the middle, f leaves far less rounding in the sums.
        const auto at = [&](long double t) {
            return f(std::ldexp(segment + (1 + t) / 2, -segment_bits));
        };
        const long double change = at(std::cos(angle)) - at(0);
        for (int k = 0; k < chebyshev_points; ++k) {
            series[k] +=
                (k == 0 ? change + at(0) : 2 * change * std::cos(k * angle)) / chebyshev_points;
        }
    }
    return series;
}

/// The coefficients of the powers, by the recurrence T(k + 1) = 2 t T(k) − T(k − 1).
Series power_series(const Series& chebyshev, int degree) {
    Series powers{};
    Series previous{0, 1};
    Series present{1};
    for (int k = 0; k <= degree; ++k) {
        Series next{};
        for (int power = 0; power < chebyshev_points; ++power) {
            powers[power] += chebyshev[k] * present[power];
            next[power] = (power > 0 ? 2 * present[power - 1] : 0) - previous[power];
        }
        previous = present;
        present = next;
    }
    return powers;
}

}  // namespace

Wire truncated_product(const Wire& a, const Wire& b, int dropped) {
    const int cut = std::max(dropped - product_guard, 0);
    const Tiling first = tile(a, b, cut);
    const Tiling second = tile(b, a, cut);
    std::vector<Wire> terms = (second.dsps < first.dsps ? second : first).products;
    // The narrowest are added first, which keeps the adders short.
    while (terms.size() > 1) {
        std::ranges::stable_sort(terms, std::greater(),
                                 [](const Wire& term) { return term->width(); });
        const Wire last = terms.back();
        terms.pop_back();
        terms.back() = terms.back() + last;
    }
    return terms.empty() ? 0 : terms[0] >> (dropped - cut);
}

Wire piecewise_polynomial(const std::function<long double(long double)>& f, const Wire& x,
                          int width, int fraction) {
    std::vector<Series> segments;
    int degree = 1;
    for (int segment = 0; segment < 1 << segment_bits; ++segment) {
        segments.push_back(chebyshev_series(f, segment));
        while (std::abs(std::ldexp(segments.back().at(degree + 1), fraction)) > 2) {
            ++degree;
        }
    }
    for (Series& series : segments) {
        series = power_series(series, degree);
    }

    const int rest = width - segment_bits;
    const Wire segment = field(x, rest, segment_bits);
    // From −1 to 1 across a segment.
    const Wire t = signed_field(field(x, 0, rest) ^ (Integer{1} << (rest - 1)), 0, rest);
    Wire sum = 0;
    for (int power = degree; power >= 0; --power) {
        std::vector<Integer> table;
        table.reserve(segments.size());
        for (const Series& series : segments) {
            table.push_back(std::llround(std::ldexp(series[power], fraction)));
        }
        const Wire product = power == degree ? 0 : truncated_product(sum, t, rest - 1);
        // The address is narrower than the coefficient, so it is the one that waits.
        const int needed = product->stage + (product->depth > 2 ? 1 : 0);
        sum = product + look_up(table, delayed(segment, needed - 2));
    }
    return field(select(sum < 0, 0, sum), 0, Wire(sum->most)->width());
}

}  // namespace wavelane::rtl::lanes
