#pragma once

// What the driver and the hardware agree on. The generator writes these names into a SystemVerilog
// package, so the enumerations are lists that it can read too.

#include <array>
#include <cstddef>
#include <cstdint>

// A sequencer's instruction has a target register t, source registers a and b, and a constant c.
#define WAVELANE_RTL_OPERATIONS(X)                                                       \
    X(set)              /* t = c */                                                      \
    X(add)              /* t = a + c, in whole numbers */                                \
    X(mask)             /* t = a & c */                                                  \
    X(shift)            /* t = a << c, for c below 8 */                                  \
    X(divide)           /* t = a / b, in double */                                       \
    X(root)             /* t = √a, in double */                                        \
    X(skip_if_less)     /* Skips c instructions if a < b as signed numbers */            \
    X(skip_unless_less) /* The opposite */                                               \
    X(load)             /* t = the word at byte a + c of the striped memory */           \
    X(store)            /* That word = b */                                              \
    X(vector)           /* Runs the vector unit; t = its reduction */                    \
    X(heat)             /* Runs the chain of heat steps */                               \
    X(sweep)            /* Runs the sweep of the adaptive mesh */                        \
    X(pairs)            /* Starts the pair engine of the bit in c, which must be idle */ \
    X(join)             /* Waits for the pair engines of the bits in c */

// clang-format off
// The first is always zero, the next seven are free, and the rest set the engines up. Places in
// memory are counted in beats, but that of x in lines.
#define WAVELANE_RTL_REGISTERS(X) \
    X(zero) X(r1) X(r2) X(r3) X(r4) X(r5) X(r6) X(r7) X(first_scalar) X(second_scalar) \
    X(first_input) X(second_input) X(third_input) X(first_output) X(second_output) X(formula) \
    X(flags) X(row_beats) X(last_words) X(matrix) X(steps) X(x) X(schedule) X(runs) X(lines) \
    X(rows) X(stride) X(written_beats) X(beats)

// What the registers from `first_scalar` on mean to the sweep. A run is the tiles of one variable.
// The next ghosts are counted in lines, and the sums in words. The bits of `outputs` ask for the
// tiles, the next ghosts and the sums.
#define WAVELANE_RTL_SWEEP(X) \
    X(scale) X(axes) X(half_x) X(half_y) X(half_z) X(blocks) X(variables) X(tiles) X(run_octets) \
    X(variable_stride) X(from) X(to) X(ghosts) X(ghost_beats) X(jobs) X(job_beats) X(next_ghosts) \
    X(next_ghost_lines) X(sums) X(sums_stride) X(pieces) X(outputs)

// The block that a face is made into ghosts for, beside the block that has the face.
#define WAVELANE_RTL_READERS(X) X(none) X(equal) X(finer) X(coarser)

// What they mean to a pair engine. The sums are counted in words. `own_column` is the one that the
// first row leaves out, and the lanes' scalars come last.
#define WAVELANE_RTL_PAIRS(X) \
    X(rows_at) X(rows) X(columns_at) X(columns) X(values_at) X(sums_at) X(groups) X(own_column) \
    X(wide) X(scalars)

// No chip holds all engines, so the core is built in several images.
#define WAVELANE_RTL_IMAGES(X) X(solver) X(amr) X(electrode64) X(electrode40) X(electrode32)

// The bits of the register `flags`.
#define WAVELANE_RTL_FLAGS(X) \
    X(reads_first) X(reads_second) X(reads_third) X(writes_first) X(writes_second) X(product) \
    X(magnitudes) X(maximum) X(west_halo) X(east_halo)

// What the host can read at `facts_address`, in words of 32 bits.
#define WAVELANE_RTL_FACTS(X) \
    X(design) X(image) X(matrix_channels) X(window_lines) X(heat_steps) X(heat_beats) \
    X(tile_octets) X(cycles_low) X(cycles_high) X(transfers) X(position) X(memory_failed) \
    X(zero_wave_lanes) X(short_range_lanes) X(wave_lanes) X(wide_zero_wave_lanes) \
    X(wide_short_range_lanes) X(wide_wave_lanes)
// clang-format on

namespace wavelane::rtl {

#define WAVELANE_RTL_NAME(name) name,
enum class Operation : std::uint8_t { WAVELANE_RTL_OPERATIONS(WAVELANE_RTL_NAME) };
enum class Register : std::uint8_t { WAVELANE_RTL_REGISTERS(WAVELANE_RTL_NAME) };
enum class Flag : std::uint8_t { WAVELANE_RTL_FLAGS(WAVELANE_RTL_NAME) };
enum class Fact : std::uint8_t { WAVELANE_RTL_FACTS(WAVELANE_RTL_NAME) };
enum class SweepSetting : std::uint8_t { WAVELANE_RTL_SWEEP(WAVELANE_RTL_NAME) };
enum class PairSetting : std::uint8_t { WAVELANE_RTL_PAIRS(WAVELANE_RTL_NAME) };
enum class Reader : std::uint8_t { WAVELANE_RTL_READERS(WAVELANE_RTL_NAME) };
enum class Image : std::uint8_t { WAVELANE_RTL_IMAGES(WAVELANE_RTL_NAME) };
#undef WAVELANE_RTL_NAME

#define WAVELANE_RTL_TEXT(name) #name,
inline constexpr std::array image_names{WAVELANE_RTL_IMAGES(WAVELANE_RTL_TEXT)};

template <class Enumeration>
Enumeration after(Enumeration first, std::size_t steps) {
    return static_cast<Enumeration>(static_cast<std::size_t>(first) + steps);
}

/// All zeros do nothing.
struct alignas(16) Instruction {
    std::uint64_t constant = 0;
    Operation operation = Operation::set;
    Register target = Register::zero;
    Register first = Register::zero;
    Register second = Register::zero;
    std::uint32_t unused = 0;
};

/// Has the sweep make one face of a tile into ghosts. The jobs of a tile follow each other.
struct GhostJob {
    std::uint32_t line = 0;  ///< Where the ghosts go, among those of their variable.
    std::uint8_t face = 0;
    Reader reader = Reader::none;
    std::uint8_t quarter = 0;  ///< Of the coarser of the two faces, which the finer covers.
    std::uint8_t ends = 0;

    static constexpr std::uint8_t ends_tile = 1;
    static constexpr std::uint8_t ends_list = 2;
};

// The AXI4-Lite registers. vitis/kernel.xml lists the arguments.
inline constexpr std::uint32_t control_address = 0x00;
inline constexpr std::uint32_t program_address = 0x10;
inline constexpr std::uint32_t instructions_address = 0x18;
inline constexpr std::uint32_t bases_address = 0x20;
inline constexpr std::uint32_t facts_address = 0x100;
inline constexpr std::uint32_t ap_start = 1;
inline constexpr std::uint32_t ap_idle = 4;

/// A vector is striped over so many channels: each has a beat of every line.
inline constexpr int vector_channels = 4;
inline constexpr std::size_t beat_bytes = 64;
inline constexpr std::size_t line_bytes = vector_channels * beat_bytes;
inline constexpr int beat_words = 8;
inline constexpr int line_words = vector_channels * beat_words;
inline constexpr int lanes_of_a_channel = 4;

/// Of the sources that the hardware is made from. The build defines it.
extern const std::uint32_t design_digest;

}  // namespace wavelane::rtl
