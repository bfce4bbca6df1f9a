#pragma once

#include <array>
#include <span>

#include "wavelane/amr.hpp"

namespace wavelane::amr {

struct Box {
    std::array<double, 3> low;
    std::array<double, 3> high;
};

[[nodiscard]] bool is_object_type(int type);

/// miniAMR's test, with the blind spots that its meshes depend on.
[[nodiscard]] bool touches(const AmrObject& object, const Box& box);

void move(AmrObject& object, double dt);

/// The step in which no object's surface crosses more than half of a finest cell.
[[nodiscard]] double step_for(std::span<const AmrObject> objects, const AmrOptions& options);

}  // namespace wavelane::amr
