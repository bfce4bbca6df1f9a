#pragma once

// Functions without branches or tables, so that a loop over them becomes vector code or a pipeline.
// Everything in this folder is in atomic units.

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <type_traits>

#include "kernels/kernel.hpp"

/// On a short loop whose turns are independent. GCC vectorises it only if it is not unrolled first.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define EACH_LANE
#define UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define EACH_LANE
#define UNROLLED
#else
#define EACH_LANE _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#define UNROLLED _Pragma("GCC unroll 32")
#endif

namespace wavelane::kernels::electrode {

inline constexpr double pi = std::numbers::pi;
inline constexpr double inverse_root_pi = std::numbers::inv_sqrtpi;

/// Atoms that are treated together. A kernel with a `width` has a body `run<Width>` for that many
/// items at once, which a CPU turns into vector code; other devices take Width = 1.
inline constexpr int cluster = 8;

constexpr Index whole_clusters(Index count) {
    return (count + cluster - 1) / cluster * cluster;
}

HOST_DEVICE double add_cluster(const double* values) {
    return ((values[0] + values[4]) + (values[2] + values[6])) +
           ((values[1] + values[5]) + (values[3] + values[7]));
}

/// Horner's rule on the even and the odd terms, which halves the chain of dependent steps.
template <int Count>
HOST_DEVICE double polynomial(const double (&coefficients)[Count], double x) {
    static_assert(Count % 2 == 0);
    const double square = x * x;
    double even = coefficients[Count - 2];
    double odd = coefficients[Count - 1];
    UNROLLED for (int power = Count - 4; power >= 0; power -= 2) {
        even = even * square + coefficients[power];
        odd = odd * square + coefficients[power + 1];
    }
    return even + odd * x;
}

/// exp(−x) for x ≥ 0, by the reduction of Cody and Waite (1980). It levels off at e⁻²⁰⁰, so that
/// products of it stay clear of the slow subnormal numbers.
HOST_DEVICE double decay(double x) {
    constexpr double integer_shifter = 0x1.8p52;
    const double taylor[] = {1.0,
                             1.0,
                             1.0 / 2,
                             1.0 / 6,
                             1.0 / 24,
                             1.0 / 120,
                             1.0 / 720,
                             1.0 / 5040,
                             1.0 / 40320,
                             1.0 / 362880,
                             1.0 / 3628800,
                             1.0 / 39916800,
                             1.0 / 479001600,
                             1.0 / 6227020800};
    x = smaller(x, 200.0);
    const double shifted = integer_shifter - x * std::numbers::log2e;
    const double power = shifted - integer_shifter;
    const double rest = (-x - power * 0x1.62e42feep-1) - power * 0x1.a39ef35793c76p-33;
    const std::uint64_t scale = (__builtin_bit_cast(std::uint64_t, shifted) + 1023) << 52U;
    return polynomial(taylor, rest) * __builtin_bit_cast(double, scale);
}

/// exp(x²) erfc(x) for x from 0 to 9, within 5e-16; it levels off there. The polynomial
/// interpolates at Chebyshev points in (x − 3) / (x + 3), the map of Shepherd and Laframboise
/// (1981).
HOST_DEVICE double scaled_erfc(double x) {
    const double coefficients[] = {
        0.17900115118139,       -0.32623356004303666,    0.2456038017123169,
        -0.15011593650092503,   0.07166583719854656,     -0.02439249931102125,
        0.0042691363296641135,  0.0007077462881290805,   -0.0005970620904838119,
        4.525665109058627e-05,  6.405908020529982e-05,   -1.286568184182181e-05,
        -7.994619558528445e-06, 2.121473589120992e-06,   1.2980366181480554e-06,
        -2.525044389462162e-07, -2.6592765347398286e-07, -4.947050010488606e-08};
    x = smaller(x, 9.0);
    return polynomial(coefficients, (x - 3) / (x + 3));
}

/// erfc(x) for x ≥ 0.
HOST_DEVICE double gaussian_tail(double x) {
    return decay(x * x) * scaled_erfc(x);
}

// The templates below also run on the symbols of backends/rtl/generator/lanes, which bring their
// own overloads of the functions that these call.

HOST_DEVICE double either(bool flag, double if_set, double if_clear) {
    return flag ? if_set : if_clear;
}

/// [erfc(α r) − erfc(γ r)] / r, from r² and the sum 1 / γ² of two sites' spreads.
template <class Real>
HOST_DEVICE Real screened_potential(std::type_identity_t<Real> square, Real alpha, Real spread) {
    using std::sqrt;
    constexpr double touching = 1e-11;
    const Real r = sqrt(larger(square, touching));
    const Real gamma = 1 / sqrt(spread);
    const Real apart = (gaussian_tail(alpha * r) - gaussian_tail(gamma * r)) / r;
    return either(square > touching, apart, 2 * inverse_root_pi * (gamma - alpha));
}

/// |z| smoothed by a Gaussian: exp(−α² z²) / (α √π) + z erf(α z).
template <class Real>
HOST_DEVICE Real smoothed_distance(Real z, Real alpha) {
    using std::fabs;
    const Real x = alpha * fabs(z);
    return (x + decay(x * x) * (inverse_root_pi - x * scaled_erfc(x))) * (1 / alpha);
}

/// To the nearest image, for sites less than a period apart.
template <class Real>
HOST_DEVICE Real image_distance(Real difference, Real period) {
    using std::fabs;
    return smaller(fabs(difference), period - fabs(difference));
}

template <class Point, class Edges>
HOST_DEVICE auto square_image_distance(const Point& a, const Point& b, const Edges& periods) {
    const auto dx = image_distance(a.x - b.x, periods.x);
    const auto dy = image_distance(a.y - b.y, periods.y);
    const auto dz = image_distance(a.z - b.z, periods.z);
    return dx * dx + dy * dy + dz * dz;
}

/// Rounds to a narrower mantissa, with ties away from zero. By default it changes nothing.
struct Rounding {
    std::uint64_t dropped = 0;  ///< A mask of the low bits.

    static constexpr int full_bits = 53;
    static constexpr Rounding to_bits(int bits) {
        return {(std::uint64_t{1} << static_cast<unsigned>(full_bits - bits)) - 1};
    }
    HOST_DEVICE double operator()(double x) const {
        const std::uint64_t raised = __builtin_bit_cast(std::uint64_t, x) + ((dropped + 1) >> 1U);
        return __builtin_bit_cast(double, raised & ~dropped);
    }
};

struct Site {
    double x;
    double y;
    double z;
    double spread;  ///< 1 / η², and 0 for a point charge.
};

/// Arrays in which the last site is repeated to fill a cluster.
struct Sites {
    const double* x;
    const double* y;
    const double* z;
    const double* spread;
    Index count;

    HOST_DEVICE Site operator[](Index i) const { return {x[i], y[i], z[i], spread[i]}; }
};

/// The edges of the cell. A slab has a period in z that no distance reaches.
struct Periods {
    static constexpr double none = 1e100;
    double x;
    double y;
    double z;

    [[nodiscard]] HOST_DEVICE bool slab() const { return z == none; }

    [[nodiscard]] HOST_DEVICE double square_distance(const Site& a, const Site& b) const {
        return square_image_distance(a, b, *this);
    }
};

HOST_DEVICE double wrapped(double coordinate, double period) {
    if (period == Periods::none || (coordinate >= 0 && coordinate < period)) {
        return coordinate;
    }
    const double rest = coordinate - period * std::floor(coordinate / period);
    return rest > 0 && rest < period ? rest : 0;
}

HOST_DEVICE Site wrapped(const Site& site, Periods periods) {
    return {wrapped(site.x, periods.x), wrapped(site.y, periods.y), wrapped(site.z, periods.z),
            site.spread};
}

}  // namespace wavelane::kernels::electrode
