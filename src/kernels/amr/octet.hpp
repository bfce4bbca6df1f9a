#pragma once

#include <utility>

#include "kernels/amr/block.hpp"

namespace wavelane::kernels::amr {

/// An octet in vectors of `Width` doubles. The compilers' own vector types serve the CPU backend
/// and SYCL alike.
template <int Width>
struct Octet {
    static constexpr int count = octants / Width;
    // NOLINTNEXTLINE(modernize-use-using): g++ drops these attributes from an alias.
    typedef double Vector __attribute__((vector_size(Width * sizeof(double)), aligned(8)));

    Vector parts[count];

    HOST_DEVICE static Octet load(const double* from) {
        Octet octet;
        for (int part = 0; part < count; ++part) {
            octet.parts[part] = *reinterpret_cast<const Vector*>(from + part * Width);
        }
        return octet;
    }
    HOST_DEVICE void store(double* to) const {
        for (int part = 0; part < count; ++part) {
            *reinterpret_cast<Vector*>(to + part * Width) = parts[part];
        }
    }
    HOST_DEVICE void operator+=(const Octet& other) {
        for (int part = 0; part < count; ++part) {
            parts[part] += other.parts[part];
        }
    }
    HOST_DEVICE void operator*=(double factor) {
        for (int part = 0; part < count; ++part) {
            parts[part] *= factor;
        }
    }

    /// Along the axis of `Bit`: the high half of `low`, followed by the low half of `high`.
    template <int Bit, int... Lane>
    HOST_DEVICE static Octet between(const Octet& low, const Octet& high,
                                     std::integer_sequence<int, Lane...> /*lanes*/) {
        Octet octet;
        for (int part = 0; part < count; ++part) {
            if constexpr (Bit >= Width) {
                octet.parts[part] =
                    ((part * Width & Bit) == 0 ? low : high).parts[part ^ (Bit / Width)];
            } else {
                octet.parts[part] =
                    __builtin_shufflevector(low.parts[part], high.parts[part],
                                            ((Lane ^ Bit) + ((Lane & Bit) != 0 ? Width : 0))...);
            }
        }
        return octet;
    }

    /// The value of each quarter of a face, in both halves of its normal.
    template <int Normal, int... Lane>
    HOST_DEVICE static Octet spread(const double (&quarters)[4],
                                    std::integer_sequence<int, Lane...> /*lanes*/) {
        Octet octet;
        for (int part = 0; part < count; ++part) {
            octet.parts[part] =
                Vector{quarters[2 * ((part * Width + Lane) / bit_of(u_axis(Normal)) % 2) +
                                (part * Width + Lane) / bit_of(v_axis(Normal)) % 2]...};
        }
        return octet;
    }
};

}  // namespace wavelane::kernels::amr
