#include "workloads/amr/objects.hpp"

#include <algorithm>
#include <cmath>

namespace wavelane::amr {
namespace {

constexpr int first_ellipsoid = 2;
constexpr int first_half_ellipsoid = 4;
constexpr int last_half_ellipsoid = 15;
constexpr int first_cylinder = 20;
constexpr int last_cylinder = 25;
constexpr int no_axis = -1;

/// How an object and a box lie to each other.
struct Encounter {
    const AmrObject& object;
    const Box& box;

    [[nodiscard]] double start(int axis) const {
        return object.centre[axis] - object.half_size[axis];
    }
    [[nodiscard]] double end(int axis) const {
        return object.centre[axis] + object.half_size[axis];
    }
    [[nodiscard]] bool overlaps(int axis) const {
        return box.high[axis] > start(axis) && box.low[axis] < end(axis);
    }
    [[nodiscard]] bool straddles(int axis) const {
        return (box.low[axis] < start(axis) && box.high[axis] < end(axis)) ||
               (box.low[axis] > start(axis) && box.high[axis] > end(axis));
    }
    [[nodiscard]] double squared_in_sizes(double distance, int axis) const {
        const double ratio = distance == 0 ? 0 : distance / object.half_size[axis];
        return ratio * ratio;
    }

    /// Whether the box's nearest point is inside the ellipsoid over all axes but one.
    [[nodiscard]] bool is_near(int left_out) const {
        int gaps = 0;
        bool within_size = false;
        double sum = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double centre = object.centre[axis];
            const double gap = std::max(box.low[axis] - centre, centre - box.high[axis]);
            if (axis != left_out && gap > 0) {
                ++gaps;
                within_size = gap < object.half_size[axis];
                sum += squared_in_sizes(gap, axis);
            }
        }
        return gaps == 1 ? within_size : sum < 1;
    }

    /// Whether its farthest point is outside.
    [[nodiscard]] bool is_far(int left_out) const {
        double sum = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const double centre = object.centre[axis];
            const double reach = std::max(centre - box.low[axis], box.high[axis] - centre);
            sum += axis == left_out ? 0 : squared_in_sizes(reach, axis);
        }
        return sum > 1;
    }

    /// This misses the middle of the z faces, and a box that lies wholly inside one block.
    [[nodiscard]] bool meets_box_surface() const {
        if (!overlaps(0) || !overlaps(2)) {
            return false;
        }
        if (straddles(0)) {
            return overlaps(1);
        }
        return straddles(overlaps(1) ? 1 : 2);
    }

    [[nodiscard]] bool meets_half() const {
        const int side = (object.type - first_half_ellipsoid) / 2;
        const int axis = side / 2;
        return side % 2 == 0 ? box.high[axis] >= object.centre[axis]
                             : box.low[axis] <= object.centre[axis];
    }
};

bool has_negative_size(const AmrObject& object) {
    return std::ranges::any_of(object.half_size, [](double size) { return size < 0; });
}

bool is_outside_cube(const AmrObject& object) {
    return std::ranges::any_of(std::array{0, 1, 2}, [&object](int axis) {
        return object.centre[axis] + object.half_size[axis] < 0 ||
               object.centre[axis] - object.half_size[axis] > 1;
    });
}

}  // namespace

bool is_object_type(int type) {
    return (type >= 0 && type <= last_half_ellipsoid) ||
           (type >= first_cylinder && type <= last_cylinder);
}

bool touches(const AmrObject& object, const Box& box) {
    if (has_negative_size(object)) {
        return false;
    }
    const Encounter both{object, box};
    const bool solid = object.type % 2 == 1;
    if (object.type < first_ellipsoid) {
        return solid ? both.overlaps(0) && both.overlaps(1) && both.overlaps(2)
                     : both.meets_box_surface();
    }
    if (object.type >= first_cylinder) {
        // The end caps are looked for along x, whatever the cylinder's axis.
        const int axis = (object.type - first_cylinder) / 2;
        return both.overlaps(axis) && both.is_near(axis) &&
               (solid || both.straddles(0) || both.is_far(axis));
    }
    return both.is_near(no_axis) && (solid || both.is_far(no_axis)) &&
           (object.type < first_half_ellipsoid || both.meets_half());
}

void move(AmrObject& object, double dt) {
    for (int axis = 0; axis < 3; ++axis) {
        double& centre = object.centre[axis];
        double& size = object.half_size[axis];
        // The products are rounded on their own: a fused multiply-add could change a mesh.
        const double shift = dt * object.velocity[axis];
        const double swelling = dt * object.growth[axis];
        centre += shift;
        size += swelling;
        if (object.bounce == 1 && (centre >= 1 || centre <= 0)) {
            centre = centre >= 1 ? 2 - centre : -centre;
            object.velocity[axis] *= -1;
        } else if (object.bounce == 2 && (centre + size >= 1 || centre - size <= 0)) {
            centre -= centre + size >= 1 ? centre + size - 1 : centre - size;
            object.velocity[axis] *= -1;
        }
    }
}

double step_for(std::span<const AmrObject> objects, const AmrOptions& options) {
    double fastest = 0;
    for (const AmrObject& object : objects) {
        // miniAMR looks no further than the first object that is out of play.
        if (has_negative_size(object) || is_outside_cube(object)) {
            break;
        }
        for (int axis = 0; axis < 3; ++axis) {
            const double half_cells =
                std::ldexp(1.0 * options.ranks[axis] * options.roots[axis] * options.cells[axis],
                           options.num_refine + 1);
            const double speed = std::abs(object.velocity[axis]) + std::abs(object.growth[axis]);
            fastest = std::max(fastest, speed * half_cells);
        }
    }
    return fastest > 0 ? 1 / fastest : 1;
}

}  // namespace wavelane::amr
