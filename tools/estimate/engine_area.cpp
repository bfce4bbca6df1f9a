#include "estimate/engine_area.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace wavelane::tools {
namespace {

/// The defaults of wavelane_core.sv.
constexpr ByKernel<int> lanes_in_double{16, 8, 2};
constexpr ByKernel<int> narrow_lanes{32, 16, 4};
constexpr ByKernel<int> lanes_beside_narrow{4, 2, 1};

Area counted(const std::string& part) {
    static const auto parts = nlohmann::json::parse(
#include "rtl_area.inc"
                                  )
                                  .at("parts");
    return {parts.at(part).at("luts"), parts.at(part).at("dsps")};
}

int sum_of(const ByKernel<int>& lanes) {
    return std::reduce(lanes.begin(), lanes.end());
}

/// What a lane adds to the rest of an image, by the two images that were counted.
double luts_around_lane() {
    return std::round(
        (counted("narrow_electrode_shell").luts - counted("wide_electrode_shell").luts) /
        (sum_of(narrow_lanes) + sum_of(lanes_beside_narrow) - sum_of(lanes_in_double)));
}

ByKernel<Area> lanes_of(int bits) {
    const auto lane = [bits](const char* kernel) {
        const Area alone = counted(fmt::format("{}_{}", kernel, bits));
        return Area{alone.luts + luts_around_lane(), alone.dsps};
    };
    return {lane("zero_wave"), lane("short_range"), lane("waves")};
}

}  // namespace

Area solver_image_area() {
    return counted("wavelane_core");
}

Area amr_image_area() {
    return counted("amr_image");
}

PairImage::PairImage(int bits)
    : lane(lanes_of(bits)),
      rest(counted("wide_electrode_shell")),
      usual_lanes(bits == 64 ? lanes_in_double : narrow_lanes) {
    rest.luts -= sum_of(lanes_in_double) * luts_around_lane();
    const ByKernel<Area> wide = lanes_of(64);
    for (std::size_t kernel = 0; kernel < lane.size() && bits < 64; ++kernel) {
        const double share = 1.0 * lanes_beside_narrow[kernel] / narrow_lanes[kernel];
        lane[kernel] = {lane[kernel].luts + share * wide[kernel].luts,
                        lane[kernel].dsps + share * wide[kernel].dsps};
    }
}

int PairImage::refining_lanes(std::size_t kernel, int narrow) {
    return std::max(1, narrow * lanes_beside_narrow[kernel] / narrow_lanes[kernel]);
}

}  // namespace wavelane::tools
