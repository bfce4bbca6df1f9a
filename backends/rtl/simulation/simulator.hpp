#pragma once

#include <functional>
#include <memory>

#include "rtl/driver/transport.hpp"
#include "rtl/simulation/model.hpp"

namespace wavelane::rtl {

/// The figures of a board file that a simulation uses.
struct BoardFigures {
    const char* description;
    double megahertz;
    double channel_megabytes;
    double channel_gigabytes_per_second;
    double latency_nanoseconds;
    double least_burst_bytes;
    double turnaround_nanoseconds;
};

/// Of the file that the build was given.
extern const BoardFigures simulated_board;

/// An image as fpga-sim has it.
std::unique_ptr<Model> make_model(Image image);

/// The transport to a simulated design, which starts as `model` and gets other images from `make`.
/// Tests can have its memory hold back whenever `stalls` says so.
std::unique_ptr<Transport> make_simulator(std::unique_ptr<Model> model,
                                          std::unique_ptr<Model> (*make)(Image),
                                          const BoardFigures& board,
                                          std::function<bool()> stalls = {});

}  // namespace wavelane::rtl
