#pragma once

#include <map>
#include <memory>
#include <string>

#include "rtl/driver/transport.hpp"

namespace wavelane::rtl {

/// Channels whose space is handed out together, at the same beats in each.
class ChannelGroup {
public:
    /// `contents` names what they hold, for the message when they are full.
    ChannelGroup(Transport& transport, int first, int count, std::string contents);

    /// Its space is free again when it goes, which must be before the group does.
    struct Region {
        std::size_t first_beat;
        std::size_t beats;
    };
    /// Throws std::length_error if there is no room.
    std::shared_ptr<const Region> allocate(std::size_t beats);
    /// Tells the hardware where the channels' buffers are.
    void announce();

    [[nodiscard]] int channels() const { return count_; }
    /// `channel` counts within the group.
    void write(int channel, const Region& region, std::span<const std::byte> bytes);
    /// Deals the beats out to the channels in turn, and collects them.
    void write_striped(const Region& region, std::span<const std::byte> bytes);
    void read_striped(const Region& region, std::span<std::byte> bytes);

private:
    void reserve(std::size_t beats);

    Transport& transport_;
    int first_;
    int count_;
    std::string contents_;
    std::map<std::size_t, std::size_t> taken_;  ///< The end of each region, by its first beat.
    std::size_t reserved_beats_ = 0;
};

}  // namespace wavelane::rtl
