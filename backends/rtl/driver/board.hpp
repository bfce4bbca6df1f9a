#pragma once

#include <vector>

#include "rtl/driver/channel_group.hpp"
#include "rtl/driver/interface.hpp"

namespace wavelane::rtl {

/// The parameters that the hardware was built with.
struct Design {
    Image image;
    int matrix_channels;
    int window_lines;
    int heat_steps;
    int heat_beats;
    int tile_octets;
    std::array<int, 3> pair_lanes{};       ///< By LaneKernel.
    std::array<int, 3> wide_pair_lanes{};  ///< Of 64 bits, beside narrow ones.
};

/// The hardware behind a transport: its memory, and the running of instructions.
class Board {
public:
    /// Throws std::runtime_error if the hardware was made from other sources than this driver.
    explicit Board(std::unique_ptr<Transport> transport);

    [[nodiscard]] const Transport& transport() const { return *transport_; }
    [[nodiscard]] const Design& design() const { return design_; }
    ChannelGroup& vectors() { return vectors_; }
    ChannelGroup& matrices() { return matrices_; }
    /// In which it has run instructions.
    [[nodiscard]] std::int64_t cycles() const { return cycles_; }

    /// Keeps the memory. Throws std::runtime_error if the image is missing or does not suit.
    void load(Image image);
    /// Returns when they have finished. Throws std::runtime_error if the hardware gets stuck or its
    /// memory fails, now or in an earlier call.
    void run(std::vector<Instruction> instructions);

private:
    std::uint32_t read(Fact fact);
    Design read_design();
    void require_working() const;
    void wait_for(const std::vector<Instruction>& instructions);

    std::unique_ptr<Transport> transport_;
    Design design_;
    ChannelGroup vectors_;
    ChannelGroup matrices_;
    std::int64_t cycles_ = 0;
    std::int64_t cycles_of_earlier_images_ = 0;
    bool is_broken_ = false;
};

}  // namespace wavelane::rtl
