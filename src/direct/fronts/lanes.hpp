#pragma once

#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

#include "direct/fronts/shape.hpp"
#include "direct/scalar_matrix.hpp"

namespace wavelane::direct {

template <class Scalar>
constexpr Index tile_of = line_bytes / sizeof(Scalar);

/// Some rows of one column of a front.
template <class Scalar>
struct alignas(line_bytes) Line {
    std::array<Scalar, tile_of<Scalar>> rows;
};

template <int Width>
struct VectorOf {
    using Aligned [[gnu::vector_size(8 * Width)]] = double;
    using Unaligned [[gnu::vector_size(8 * Width), gnu::aligned(8), gnu::may_alias]] = double;
};

/// A Line in vector registers of `Width` doubles.
template <class Scalar, int Width>
class Lanes {
public:
    /// Zeros.
    Lanes() = default;
    explicit Lanes(const Line<Scalar>& line) : Lanes(line.rows.data()) {}
    explicit Lanes(const Scalar* rows) {
        for (int p = 0; p < count; ++p) {
            parts_[p] = reinterpret_cast<const Unaligned*>(rows)[p];
        }
    }

    void store(Line<Scalar>& line) const { store(line.rows.data()); }
    void store(Scalar* rows) const {
        for (int p = 0; p < count; ++p) {
            reinterpret_cast<Unaligned*>(rows)[p] = parts_[p];
        }
    }

    void add(const Lanes& other) {
        for (int p = 0; p < count; ++p) {
            parts_[p] += other.parts_[p];
        }
    }

    void multiply(const Scalar& factor) {
        for (Vector& part : parts_) {
            if constexpr (is_complex) {
                part = part * factor.real() + times_i(part).value * factor.imag();
            } else {
                part *= factor;
            }
        }
    }

    void subtract_product(const Lanes& lanes, const Scalar& factor) {
        for (int p = 0; p < count; ++p) {
            if constexpr (is_complex) {
                parts_[p] -= lanes.parts_[p] * factor.real();
                parts_[p] -= times_i(lanes.parts_[p]).value * factor.imag();
            } else {
                parts_[p] -= lanes.parts_[p] * factor;
            }
        }
    }

    /// Row by row.
    void subtract_product(const Lanes& lanes, const Lanes& factors) {
        for (int p = 0; p < count; ++p) {
            if constexpr (is_complex) {
                parts_[p] -= lanes.parts_[p] * in_pairs<0, 0>(factors.parts_[p]).value;
                parts_[p] -=
                    times_i(lanes.parts_[p]).value * in_pairs<1, 1>(factors.parts_[p]).value;
            } else {
                parts_[p] -= lanes.parts_[p] * factors.parts_[p];
            }
        }
    }

    /// Sets the rows up to this one to zero.
    void keep_below(Index row) {
        const Index last = is_complex ? 2 * row + 1 : row;
        for (int p = 0; p < count; ++p) {
            parts_[p] = numbers(Each()).value > last - p * Width + 0.0 ? parts_[p] : Vector{};
        }
    }

    [[nodiscard]] Scalar sum() const {
        Vector all = parts_[0];
        for (int p = 1; p < count; ++p) {
            all += parts_[p];
        }
        if constexpr (Width == 8) {
            all += exchanged<4>(all, Each()).value;
        }
        if constexpr (Width >= 4) {
            all += exchanged<2>(all, Each()).value;
        }
        if constexpr (is_complex) {
            return {all[0], all[1]};
        } else {
            return all[0] + all[1];
        }
    }

private:
    static constexpr bool is_complex = std::is_same_v<Scalar, Complex>;
    static constexpr int count = line_bytes / sizeof(double) / Width;
    using Each = std::make_integer_sequence<int, Width>;
    using Vector = typename VectorOf<Width>::Aligned;
    using Unaligned = typename VectorOf<Width>::Unaligned;
    /// A bare vector would be returned in another way by each instruction set.
    struct Result {
        Vector value;
    };

    template <int... Lane>
    static Result numbers(std::integer_sequence<int, Lane...> /*each*/) {
        return {Vector{Lane...}};
    }
    template <int Distance, int... Lane>
    static Result exchanged(const Vector& vector, std::integer_sequence<int, Lane...> /*each*/) {
        return {__builtin_shufflevector(vector, vector, (Lane ^ Distance)...)};
    }
    /// Each pair of lanes takes these two of its own.
    template <int Even, int Odd>
    static Result in_pairs(const Vector& vector) {
        return [&]<int... Lane>(std::integer_sequence<int, Lane...>)->Result {
            return {__builtin_shufflevector(vector, vector,
                                            (Lane / 2 * 2 + Even + Lane % 2 * (Odd - Even))...)};
        }
        (Each());
    }
    static Result times_i(const Vector& vector) {
        return [&]<int... Lane>(std::integer_sequence<int, Lane...>)->Result {
            return {in_pairs<1, 0>(vector).value * Vector{(Lane % 2 == 0 ? -1 : 1)...}};
        }
        (Each());
    }

    Vector parts_[count]{};
};

/// The doubles in this CPU's widest vector.
inline int widest_vector() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return __builtin_cpu_supports("avx512f") ? 8 : 4;
    }
#endif
    return 2;
}

template <int Width>
using VectorWidth = std::integral_constant<int, Width>;

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx512f,fma"), gnu::flatten]] void with_avx512(const Work& work) {
    work(VectorWidth<8>());
}
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Work& work) {
    work(VectorWidth<4>());
}
#endif

/// Calls `work(VectorWidth<width>())`, which is compiled for the instructions of that width.
template <class Work>
void with_vectors([[maybe_unused]] int width, const Work& work) {
#ifdef __x86_64__
    if (width > 2) {
        return width == 8 ? with_avx512(work) : with_avx2(work);
    }
#endif
    work(VectorWidth<2>());
}

}  // namespace wavelane::direct
