#include "io/electrode/frame.hpp"

namespace wavelane {

struct Trajectory::State {
    State(const std::filesystem::path& path, ElectrodeInput cell, ElectrodeUnits units)
        : lines(path, ""), frame(lines, std::move(cell), units) {}

    io::WordLines lines;
    io::FrameBuilder frame;
    bool is_dump = false;
};

Trajectory::Trajectory(const std::filesystem::path& path, ElectrodeInput cell, ElectrodeUnits units)
    : state_(std::make_unique<State>(path, std::move(cell), units)) {}

Trajectory::Trajectory(Trajectory&&) noexcept = default;
Trajectory& Trajectory::operator=(Trajectory&&) noexcept = default;
Trajectory::~Trajectory() = default;

bool Trajectory::advance() {
    auto& [lines, frame, is_dump] = *state_;
    if (!lines.next()) {
        if (frame.frames() == 0) {
            lines.fail_file("there is no frame", "check the step that should have written it");
        }
        return false;
    }
    if (frame.frames() == 0) {
        is_dump = lines.keyword(0) == "item:";
    }
    (is_dump ? io::read_dump_frame : io::read_xyz_frame)(lines, frame);
    lines.warn_if_cut();
    frame.finish();
    return true;
}

const ElectrodeInput& Trajectory::frame() const {
    return state_->frame.cell();
}

}  // namespace wavelane
