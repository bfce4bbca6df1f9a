#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "rtl/driver/interface.hpp"

namespace wavelane::rtl {

/// The assumptions behind a simulation's figures.
struct SimulatedBoard {
    double hertz;
    std::string memory_model;
};

/// The way to the hardware's registers and memory channels. Failures are exceptions.
class Transport {
public:
    Transport() = default;
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    virtual ~Transport() = default;

    [[nodiscard]] virtual std::string name() const = 0;
    /// Nothing for a real board.
    [[nodiscard]] virtual std::optional<SimulatedBoard> simulated() const = 0;
    [[nodiscard]] virtual std::size_t channel_bytes() const = 0;

    /// Gives the chip another image, whose registers start afresh. The buffers keep their contents,
    /// but may move.
    virtual void load(Image image) = 0;
    virtual void write_register(std::uint32_t address, std::uint32_t value) = 0;
    virtual std::uint32_t read_register(std::uint32_t address) = 0;
    /// Lets the hardware work for a moment, and returns its length in the hardware's seconds.
    virtual double pause() = 0;

    /// Makes a channel's buffer at least so long, keeping its contents. It may move.
    virtual void reserve(int channel, std::size_t bytes) = 0;
    /// Where the hardware finds that buffer, at a multiple of 4,096.
    [[nodiscard]] virtual std::uint64_t address_of(int channel) const = 0;
    virtual void write(int channel, std::size_t offset, std::span<const std::byte> bytes) = 0;
    virtual void read(int channel, std::size_t offset, std::span<std::byte> bytes) = 0;
};

}  // namespace wavelane::rtl
