#pragma once

// The Hartley transform (Bracewell, 1983) is real, is its own inverse, and turns a convolution with
// an even function into a product. It comes from an FFT by decimation in frequency (Gentleman and
// Sande, 1966), with two real columns as one complex column.

#include "kernels/electrode/math.hpp"

namespace wavelane::kernels::electrode {

struct Complex {
    double re;
    double im;

    HOST_DEVICE Complex operator+(Complex other) const { return {re + other.re, im + other.im}; }
    HOST_DEVICE Complex operator-(Complex other) const { return {re - other.re, im - other.im}; }
    HOST_DEVICE Complex operator*(double factor) const { return {re * factor, im * factor}; }
    HOST_DEVICE Complex operator*(Complex other) const {
        return {re * other.re - im * other.im, re * other.im + im * other.re};
    }
    [[nodiscard]] HOST_DEVICE Complex over_i() const { return {im, -re}; }
};

/// A discrete Fourier transform of 2, 3, 4 or 5 points.
template <int Radix>
HOST_DEVICE void butterfly(Complex* v) {
    const Complex first = v[0];
    if constexpr (Radix == 2) {
        v[0] = first + v[1];
        v[1] = first - v[1];
    } else if constexpr (Radix == 3) {
        const Complex sum = v[1] + v[2];
        const Complex turned = (v[1] - v[2]).over_i() * (std::numbers::sqrt3 / 2);
        v[0] = first + sum;
        v[1] = first - sum * 0.5 + turned;
        v[2] = first - sum * 0.5 - turned;
    } else if constexpr (Radix == 4) {
        const Complex even = first + v[2];
        const Complex odd = v[1] + v[3];
        const Complex difference = first - v[2];
        const Complex turned = (v[1] - v[3]).over_i();
        v[0] = even + odd;
        v[1] = difference + turned;
        v[2] = even - odd;
        v[3] = difference - turned;
    } else {
        constexpr double cos_1 = (std::numbers::phi - 1) / 2;
        constexpr double cos_2 = -std::numbers::phi / 2;
        constexpr double sin_1 = 0.95105651629515357;
        constexpr double sin_2 = 0.58778525229247313;
        const Complex outer = v[1] + v[4];
        const Complex inner = v[2] + v[3];
        const Complex outer_turned = (v[1] - v[4]).over_i();
        const Complex inner_turned = (v[2] - v[3]).over_i();
        const Complex even_1 = first + outer * cos_1 + inner * cos_2;
        const Complex even_2 = first + outer * cos_2 + inner * cos_1;
        const Complex odd_1 = outer_turned * sin_1 + inner_turned * sin_2;
        const Complex odd_2 = outer_turned * sin_2 - inner_turned * sin_1;
        v[0] = first + outer + inner;
        v[1] = even_1 + odd_1;
        v[2] = even_2 + odd_2;
        v[3] = even_2 - odd_2;
        v[4] = even_1 - odd_1;
    }
}

/// The radix of the pass that splits blocks of this length, a product of 2, 3 and 5.
HOST_DEVICE int radix_of(Index block) {
    if (block % 2 == 0) {
        return block % 4 == 0 ? 4 : 2;
    }
    return block % 3 == 0 ? 3 : 5;
}

/// Transforms the columns of each level, in place or into the rows of another mesh. A group takes
/// 2 × `pairs` columns.
struct HartleyColumns {
    static constexpr const char* name = "hartley";
    static constexpr Shape shape = Shape::group;
    static constexpr int lanes = 256;
    Index length;
    Index columns;
    Offset pitch;
    int pairs;              ///< A power of two; `cluster` where threads run lanes in turn.
    const Complex* roots;   ///< exp(−2πi k / length)
    const Index* position;  ///< Where the passes leave each wave number.
    const double* from;
    double* to;  ///< The same as `from`, or the transposed mesh.
    /// Null, or room for the whole mesh, where the columns outgrow a group's scratch memory.
    double* spill;

    [[nodiscard]] std::size_t scratch_bytes() const {
        return spill != nullptr ? 0 : sizeof(Complex) * length * pairs;
    }

    template <int Radix, int Width, class Group>
    HOST_DEVICE void pass(const Group& group, Index block, double* tile) const {
        const int across = Width == 1 ? pairs : Width;
        const Index span = block / Radix;
        const Index root_step = length / block;
        const Index apart = span * 2 * across;
        for (Index item = group.lane(); item < length / Radix * (across / Width);
             item += group.size()) {
            const Index number = item / (across / Width);
            const Index offset = number % span;
            double* first =
                tile + ((number - offset) * Radix + offset) * 2 * across + item % (across / Width);
            Complex twiddles[Radix];
            UNROLLED for (int r = 1; r < Radix; ++r) {
                twiddles[r] = roots[r * offset * root_step];
            }
            EACH_LANE for (int k = 0; k < Width; ++k) {
                Complex v[Radix];
                UNROLLED for (int r = 0; r < Radix; ++r) {
                    v[r] = {first[r * apart + k], first[r * apart + across + k]};
                }
                butterfly<Radix>(v);
                UNROLLED for (int r = 0; r < Radix; ++r) {
                    const Complex value = r == 0 ? v[0] : v[r] * twiddles[r];
                    first[r * apart + k] = value.re;
                    first[r * apart + across + k] = value.im;
                }
            }
        }
    }

    /// Separates the two real columns of each pair.
    template <int Width, bool AsRows, class Group>
    HOST_DEVICE void store(const Group& group, const double* tile, double* out) const {
        const int across = Width == 1 ? pairs : Width;
        const Index runs = across / Width;
        for (Index item = group.lane(); item < length * runs; item += group.size()) {
            const Index wave = AsRows && Width == 1 ? item % length : item / runs;
            const Index column = AsRows && Width == 1 ? item / length : item % runs;
            const double* plus = tile + position[wave] * 2 * across + column;
            const double* minus =
                tile + position[wave == 0 ? 0 : length - wave] * 2 * across + column;
            double real[Width];
            double imaginary[Width];
            EACH_LANE for (int k = 0; k < Width; ++k) {
                real[k] = (plus[k] + minus[k] - (plus[across + k] - minus[across + k])) / 2;
                imaginary[k] = (plus[across + k] + minus[across + k] + (plus[k] - minus[k])) / 2;
            }
            if constexpr (AsRows) {
                UNROLLED for (int k = 0; k < Width; ++k) {
                    out[Offset{column + k} * length + wave] = real[k];
                    out[Offset{column + across + k} * length + wave] = imaginary[k];
                }
            } else {
                double* line = out + Offset{wave} * columns + column;
                EACH_LANE for (int k = 0; k < Width; ++k) {
                    line[k] = real[k];
                    line[across + k] = imaginary[k];
                }
            }
        }
    }

    template <int Width, class Group>
    HOST_DEVICE void run(const Group& group, Index number) const {
        const int across = Width == 1 ? pairs : Width;
        const Index tiles = columns / (2 * across);
        const Index first_column = number % tiles * 2 * across;
        const double* in = from + number / tiles * pitch + first_column;
        double* tile = spill != nullptr ? spill + Offset{number} * length * 2 * across
                                        : static_cast<double*>(group.scratch());
        for (Index item = group.lane() * Width; item < length * 2 * across;
             item += group.size() * Width) {
            const double* line = in + Offset{item / (2 * across)} * columns + item % (2 * across);
            EACH_LANE for (int k = 0; k < Width; ++k) {
                tile[item + k] = line[k];
            }
        }
        for (Index block = length; block > 1; block /= radix_of(block)) {
            group.sync();
            switch (radix_of(block)) {
                case 2:
                    pass<2, Width>(group, block, tile);
                    break;
                case 3:
                    pass<3, Width>(group, block, tile);
                    break;
                case 4:
                    pass<4, Width>(group, block, tile);
                    break;
                default:
                    pass<5, Width>(group, block, tile);
            }
        }
        group.sync();
        double* level = to + number / tiles * pitch;
        if (to == from) {
            store<Width, false>(group, tile, level + first_column);
        } else {
            store<Width, true>(group, tile, level + Offset{first_column} * length);
        }
    }
    template <class Group>
    HOST_DEVICE void operator()(const Group& group, Index number) const {
        run<1>(group, number);
    }
    [[nodiscard]] Cost cost(Index n) const {
        return per_item(n, 32.0 * pairs * length, 5.0 * pairs * length * std::log2(length));
    }
};

}  // namespace wavelane::kernels::electrode
