#include "rtl/simulation/lane_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>

#include "rtl/simulation/model_arithmetic.hpp"

namespace wavelane::rtl {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr int bin_bits = 32;

VECTORISED Signed largest_exponent(std::span<const Word> terms) {
    Signed largest = 0;
    for (const Word term : terms) {
        largest = std::max(largest, static_cast<Signed>(term >> 52U & 0x7FFU));
    }
    return largest;
}

/// The sum of the terms' digits that lie in a bin.
VECTORISED Signed sum_in_bin(std::span<const Word> terms, Signed bin) {
    Word sum = 0;
    for (const Word term : terms) {
        const auto exponent = static_cast<Signed>(term >> 52U & 0x7FFU);
        const Word digits =
            (term << 12U >> 12U | Word{1} << 52U) & -static_cast<Word>(exponent != 0);
        const Signed places = exponent - 52 - bin * bin_bits;
        const Word piece =
            digits << std::clamp<Signed>(places, 0, 63) >> std::clamp<Signed>(-places, 0, 63) &
            0xFFFFFFFFU;
        sum += choose(term >> 63U, -piece, piece);
    }
    return static_cast<Signed>(sum);
}

const CircuitModel& terms_of(LaneKernel kernel, int bits) {
    constexpr std::array names{"zero_wave_terms", "short_range_terms", "waves_terms"};
    return circuit_model(names[static_cast<int>(kernel)], bits);
}

}  // namespace

const CircuitModel& circuit_model(std::string_view name, int bits) {
    const std::string module = std::string(name) + "_" + std::to_string(bits);
    const auto found = std::ranges::find(circuit_models(), module, &CircuitModel::name);
    if (found == circuit_models().end()) {
        throw std::invalid_argument("this build has no circuit " + module +
                                    "; WAVELANE_RTL_LANE_BITS lists its widths");
    }
    return *found;
}

void WideSum::add(std::span<const Word> terms) {
    const Signed exponent = largest_exponent(terms);
    spoilt_ = spoilt_ || exponent == 0x7FF;
    for (; top_ < exponent / bin_bits; ++top_) {
        bins_ = {bins_[1], bins_[2], 0};
    }
    for (int k = 0; k < 3; ++k) {
        bins_[k] += sum_in_bin(terms, top_ - 2 + k);
    }
}

double WideSum::result() const {
    if (spoilt_) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    Wide total = 0;
    for (int k = 0; k < 3; ++k) {
        total += static_cast<Wide>(bins_[k]) << k * bin_bits;
    }
    if (total == 0) {
        return 0;
    }
    // The leading copies of the sign go. The next 53 digits stay, and the one after rounds them.
    const bool negative = total >> 127U != 0;
    int exponent = top_ * bin_bits - 2 * bin_bits + 127;
    for (; (total >> 127U != 0) == negative; total <<= 1U) {
        --exponent;
    }
    const auto digits = static_cast<std::uint64_t>((negative ? ~total : total) >> 74U);
    const double size =
        exponent < 1 ? 0
                     : std::ldexp(static_cast<double>((digits + 1) >> 1U), exponent - 1023 - 52);
    return negative ? -size : size;
}

LaneModel::LaneModel(LaneKernel kernel, int bits)
    : kernel_(kernel), halves_{&terms_of(kernel, bits)} {
    if (kernel == LaneKernel::waves) {
        halves_ = {&circuit_model("waves_half0_terms", bits),
                   &circuit_model("waves_half1_terms", bits)};
    }
}

void LaneModel::add(const Word* words) {
    const LaneLayout layout = layout_of(kernel_);
    for (int k = 0; k < layout.scalars + layout.row + layout.column; ++k) {
        words_[k][waiting_] = words[k];
    }
    if (++waiting_ == batch_size) {
        add_waiting();
    }
}

void LaneModel::add_waiting() {
    const Word half = kernel_ == LaneKernel::waves ? words_[0][0] & 1U : 0;
    std::array<Batch, std::tuple_size_v<Sums>> terms;
    halves_[half]->evaluate(words_.data(), terms.data(), waiting_);
    for (int k = 0; k < (half == 0 ? layout_of(kernel_).sums : 1); ++k) {
        sums_[k].add(std::span(terms[k]).first(waiting_));
    }
    waiting_ = 0;
}

void LaneModel::add(const double* scalars, const double* row, const double* column) {
    const LaneLayout layout = layout_of(kernel_);
    std::array<std::uint64_t, most_words> words{};
    std::memcpy(words.data(), scalars, sizeof(double) * layout.scalars);
    std::memcpy(&words[layout.scalars], row, sizeof(double) * layout.row);
    std::memcpy(&words[layout.scalars + layout.row], column, sizeof(double) * layout.column);
    add(words.data());
}

LaneModel::Sums LaneModel::close() {
    add_waiting();
    Sums results{};
    std::ranges::transform(sums_, results.begin(), &WideSum::result);
    sums_ = {};
    return results;
}

int lane_latency(LaneKernel kernel, int bits) {
    return terms_of(kernel, bits).latency + sum_latency;
}

}  // namespace wavelane::rtl

// What simulation/operators/pair_lane.sv imports.
extern "C" {

using wavelane::rtl::LaneModel;

void* wavelane_lane_open(int kernel, int bits) {
    return new LaneModel(static_cast<wavelane::rtl::LaneKernel>(kernel), bits);
}

void wavelane_lane_add(void* lane, const std::uint32_t* packed) {
    std::array<std::uint64_t, LaneModel::most_words> words;
    std::memcpy(words.data(), packed, sizeof(words));
    static_cast<LaneModel*>(lane)->add(words.data());
}

void wavelane_lane_close(void* lane, std::uint32_t* packed) {
    const LaneModel::Sums sums = static_cast<LaneModel*>(lane)->close();
    std::memcpy(packed, sums.data(), sizeof(sums));
}

void wavelane_lane_free(void* lane) {
    delete static_cast<LaneModel*>(lane);
}
}
