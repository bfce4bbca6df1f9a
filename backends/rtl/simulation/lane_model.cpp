#include "rtl/simulation/lane_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>

namespace wavelane::rtl {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr int bin_bits = 32;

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

void WideSum::add(std::uint64_t term) {
    const auto exponent = static_cast<int>(term >> 52U & 0x7FFU);
    const int bin = exponent / bin_bits;
    spoilt_ = spoilt_ || exponent == 0x7FF;
    for (; top_ < bin; ++top_) {
        bins_ = {bins_[1], bins_[2], 0};
    }
    if (exponent == 0 || top_ - bin > 2) {
        return;
    }
    const Wide digits =
        (Wide{1} << 64U | term << 12U) << exponent % bin_bits >> (top_ - bin) * bin_bits;
    const std::int64_t sign = 1 - 2 * static_cast<std::int64_t>(term >> 63U);
    bins_[0] += sign * static_cast<std::uint32_t>(digits);
    bins_[1] += sign * static_cast<std::uint32_t>(digits >> bin_bits);
    bins_[2] += sign * static_cast<std::uint32_t>(digits >> 2 * bin_bits);
}

double WideSum::result() const {
    if (spoilt_) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    Wide total = 0;
    for (int k = 0; k < 3; ++k) {
        total += static_cast<Wide>(bins_[k]) << k * bin_bits;
    }
    const bool negative = total >> 127U != 0;
    total = negative ? -total : total;
    int exponent = top_ * bin_bits - 1023 - 2 * bin_bits;
    for (; total >> 54U != 0; total >>= 1U) {
        ++exponent;
    }
    // A 54th digit is rounded away from zero.
    const bool rounds = total >> 53U != 0;
    const bool underflows =
        exponent + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(total))) < -1021;
    const double size =
        underflows ? 0
                   : std::ldexp(static_cast<double>(rounds ? total + total % 2 : total), exponent);
    return negative ? -size : size;
}

LaneModel::LaneModel(LaneKernel kernel, int bits)
    : kernel_(kernel), halves_{&terms_of(kernel, bits)} {
    if (kernel == LaneKernel::waves) {
        halves_ = {&circuit_model("waves_half0_terms", bits),
                   &circuit_model("waves_half1_terms", bits)};
    }
}

void LaneModel::add(const std::uint64_t* words) {
    const std::uint64_t half = kernel_ == LaneKernel::waves ? words[0] & 1U : 0;
    std::array<std::uint64_t, std::tuple_size_v<Sums>> terms;
    halves_[half]->evaluate(words, terms.data());
    for (int k = 0; k < (half == 0 ? layout_of(kernel_).sums : 1); ++k) {
        sums_[k].add(terms[k]);
    }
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
