#pragma once

// What the models of the circuits are written in. Nothing here branches, so loops of it vectorise.

#include <bit>
#include <cstdint>
#include <utility>

#define VECTORISED [[gnu::target_clones("default", "avx2")]]

namespace wavelane::rtl {

using Word = std::uint64_t;
using Signed = std::int64_t;
__extension__ using Integer = __int128;

/// A loop of so many turns needs no code for a remainder.
[[gnu::always_inline]] constexpr int whole_vectors(int count) {
    return (count + 7) & ~7;
}

template <class T>
[[gnu::always_inline]] inline T choose(Word flag, T if_set, T if_clear) {
    return if_clear ^ ((if_set ^ if_clear) & -static_cast<T>(flag));
}

/// The compiler has no vector code for the count, but it has for the exponent of a double.
template <int Width>
[[gnu::always_inline]] inline Word leading_zeros(Word x) {
    if constexpr (Width > 52) {
        const Word high = x >> 32U;
        return choose<Word>(high != 0, leading_zeros<Width - 32>(high),
                            Width - 32 + leading_zeros<32>(x & 0xFFFFFFFFU));
    } else {
        const double exact = std::bit_cast<double>(x | 1U | std::bit_cast<Word>(0x1p52)) - 0x1p52;
        return 1022 + Width - (std::bit_cast<Word>(exact) >> 52U);
    }
}

}  // namespace wavelane::rtl
