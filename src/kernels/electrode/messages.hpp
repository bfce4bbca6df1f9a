#pragma once

// Moves a mesh between a rank's own order and its messages, a strip at a time.

#include "kernels/electrode/levels.hpp"

namespace wavelane::kernels::electrode {

/// A strip's place in a message. Messages follow each other, and each holds one level after the
/// other. All three count the strips of one level.
struct Slot {
    Index start = 0;  ///< Of the message.
    Index size = 0;   ///< Of the message; 0 for no slot.
    Index place = 0;
};

/// Where the slabs of two ranks overlap, a strip has a slot for each.
struct Slots {
    Slot each[2];
};

/// Copies each strip to its slots, or replaces it by their sum. Launched for each mesh point.
struct MoveStrips {
    static constexpr const char* name = "move-strips";
    static constexpr Shape shape = Shape::index;
    static constexpr int width = strip;
    const Slots* slots;
    Index strips;  ///< Of one level.
    Index levels;
    Offset pitch;
    bool packs;
    double* mesh;
    double* messages;

    template <int Width>
    HOST_DEVICE void run(Index first) const {
        const Index level = first / strip / strips;
        const Index number = first / strip % strips;
        double* own = mesh + level * pitch + number * strip + first % strip;
        double sums[Width]{};
        for (const Slot slot : slots[number].each) {
            const Offset place =
                Offset{slot.start} * levels + Offset{slot.size} * level + slot.place;
            double* message = messages + place * strip + first % strip;
            if (slot.size > 0 && packs) {
                EACH_LANE for (int k = 0; k < Width; ++k) {
                    message[k] = own[k];
                }
            } else if (slot.size > 0) {
                EACH_LANE for (int k = 0; k < Width; ++k) {
                    sums[k] += message[k];
                }
            }
        }
        if (!packs) {
            EACH_LANE for (int k = 0; k < Width; ++k) {
                own[k] = sums[k];
            }
        }
    }
    HOST_DEVICE void operator()(Index i) const { run<1>(i); }
    static Cost cost(Index n) { return per_item(n, 16); }
};

}  // namespace wavelane::kernels::electrode
