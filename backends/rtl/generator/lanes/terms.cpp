#include "rtl/generator/lanes/terms.hpp"

#include <fmt/format.h>

#include "kernels/electrode/rules.hpp"
#include "rtl/driver/lane_layout.hpp"

namespace wavelane::rtl::lanes {
namespace {

namespace rules = kernels::electrode;

struct Point {
    Real x;
    Real y;
    Real z;
};

Point point_of(const std::vector<Real>& words) {
    return {words[0], words[1], words[2]};
}

/// A circuit with a kernel's inputs, each registered and rounded to the format.
struct Lane {
    Lane(const Units& units, LaneKernel kernel, std::string_view name)
        : circuit{fmt::format("{}_terms_{}", name, units.format.bits)} {
        const auto words = [&](std::string_view port, int count, bool steady) {
            std::vector<Real> values;
            for (int k = 0; k < count; ++k) {
                const Wire word = circuit.input(fmt::format("{}{}", port, k), 64, steady);
                values.push_back(from_double(units, delayed(word, 1)));
            }
            return values;
        };
        scalars = words("scalar", layout_of(kernel).scalars, true);
        row = words("row", layout_of(kernel).row, false);
        column = words("column", layout_of(kernel).column, false);
    }

    void output(const Real& term) {
        circuit.outputs.push_back({fmt::format("term{}", circuit.outputs.size()), to_double(term)});
    }

    Circuit circuit;
    std::vector<Real> scalars;
    std::vector<Real> row;
    std::vector<Real> column;
};

}  // namespace

Circuit zero_wave_terms(const Units& units) {
    Lane lane(units, LaneKernel::zero_wave, "zero_wave");
    const Real alpha{&units, lane.scalars[0].bits, lane.scalars[1].bits};
    lane.output(rules::zero_wave_term(lane.column[0] - lane.row[0], alpha, lane.scalars[2],
                                      lane.column[1], std::identity()));
    return lane.circuit;
}

Circuit short_range_terms(const Units& units) {
    Lane lane(units, LaneKernel::short_range, "short_range");
    const Real square = rules::square_image_distance(point_of(lane.row), point_of(lane.column),
                                                     point_of(lane.scalars));
    lane.output(rules::short_range_term(square, lane.scalars[4], lane.scalars[3],
                                        lane.row[3] + lane.column[3], lane.column[4],
                                        std::identity()));
    return lane.circuit;
}

Circuit wave_terms(const Units& units, std::optional<int> half) {
    Lane lane(units, LaneKernel::waves, half ? fmt::format("waves_half{}", *half) : "waves");
    const Wire second_half = half ? *half : field(lane.circuit.inputs[0].wire, 0, 1);
    const auto along = [&](int axis) {
        // A product's last bit may depend on the order, and both halves must see the same phases.
        const Real& row = lane.row[axis];
        const Real& column = lane.column[axis];
        const auto [cosine, sine] =
            phase(either(second_half, column, row) * either(second_half, row, column));
        return rules::Phase<Real>{cosine, sine};
    };
    const auto x = along(0);
    const auto y = along(1);
    const auto z = along(2);
    auto terms = rules::structure_terms(x, y, z, lane.row[3] * lane.column[3]);
    terms[0] = either(second_half, rules::wave_potential_term(x, y, z, &lane.column[4]), terms[0]);
    for (std::size_t k = 0; k < (half == 1 ? 1 : terms.size()); ++k) {
        lane.output(terms[k]);
    }
    return lane.circuit;
}

}  // namespace wavelane::rtl::lanes
