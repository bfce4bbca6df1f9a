#pragma once

#include "kernels/amr/octet.hpp"
#include "kernels/amr/sweep.hpp"

namespace wavelane::kernels::amr {

/// Where a tile's data is, for a launcher that moves tiles about.
struct Placement {
    const double* const* blocks;  ///< Each block of the tile's variable. Null: as the sweep says.
    double* result;
    /// From the tile's cells and from its result to those that will be needed soon.
    Offset source_lead;
    Offset result_lead;
};

/// Sweeps tiles an octet at a time, for processors with vectors of `Width` doubles.
template <int Width, bool Prefetches>
class OctetSweep {
public:
    /// The scratch holds a stand-in block for each axis, and should begin on a cache line.
    static constexpr int scratch_blocks = 3;

    HOST_DEVICE OctetSweep(const Sweep& sweep, double* scratch)
        : sweep_(sweep), scratch_(scratch) {}

    HOST_DEVICE void operator()(Index item, const Placement* placement = nullptr) {
        Tile tile = sweep_.tile(item);
        place_ = placement != nullptr ? *placement
                                      : Placement{nullptr, sweep_.result_of(tile), 4096, 1024};
        tile.cells = neighbour(tile, sweep_.first_block + item % sweep_.blocks);
        find_neighbours<0>(tile);
        find_neighbours<1>(tile);
        find_neighbours<2>(tile);
        look_ahead(tile, item % sweep_.blocks + 1 < sweep_.blocks);
        const double sum = update_in_runs(tile);
        sweep_.store_sum(item, sum);
    }

private:
    using Cells = Octet<Width>;
    static constexpr std::make_integer_sequence<int, Width> lanes{};

    [[nodiscard]] HOST_DEVICE const double* neighbour(const Tile& tile, Index number) const {
        return place_.blocks != nullptr ? place_.blocks[number] : tile.neighbour(number);
    }

    /// Into the second-level cache, which can wait for many more lines at once than the first.
    HOST_DEVICE static void prefetch([[maybe_unused]] const double* address) {
        if constexpr (Prefetches) {
            __builtin_prefetch(address, 0, 2);
        }
    }

    /// The next block's high neighbours come later in memory, and so are not in the cache yet.
    HOST_DEVICE void look_ahead(const Tile& tile, bool has_next) {
        for (int axis = 0; axis < 3; ++axis) {
            const int face = faces + 2 * axis + 1;
            coming_[axis] = has_next && tile.links[face].across < Across::given
                                ? neighbour(tile, tile.links[face].blocks[0])
                                : tile.cells;
        }
    }

    /// Where a face has no block of equal level, its ghosts go into a stand-in for one.
    template <int Normal>
    HOST_DEVICE void find_neighbours(const Tile& tile) {
        double* stand_in = scratch_ + Offset{Normal} * tile.block.cells();
        for (int face = 2 * Normal; face < 2 * Normal + 2; ++face) {
            const bool equal = tile.links[face].across == Across::equal;
            neighbours_[face] = equal ? neighbour(tile, tile.links[face].blocks[0]) : stand_in;
            if (!equal && sweep_.stencil.uses(Normal)) {
                fill_face<Normal>(tile, face, stand_in);
            }
        }
    }

    template <int Normal>
    HOST_DEVICE void fill_face(const Tile& tile, int face, double* stand_in) const {
        const Link& link = tile.links[face];
        const Axis normal = tile.block.axis(Normal);
        const Axis u = tile.block.axis(u_axis(Normal));
        const Axis v = tile.block.axis(v_axis(Normal));
        const bool high = face % 2 != 0;
        const int depth = normal.end(!high);
        // Both faces share the octets of a block that is two cells thick.
        const bool shared = high && normal.half == 1;
        const auto fill = [&](const auto& value) {
            for (int a = 0; a < u.half; ++a) {
                for (int b = 0; b < v.half; ++b) {
                    const double quarters[] = {value(0, a, 0, b), value(0, a, 1, b),
                                               value(1, a, 0, b), value(1, a, 1, b)};
                    double* place =
                        stand_in + depth - depth % octants + a * u.stride + b * v.stride;
                    Cells octet = Cells::template spread<Normal>(quarters, lanes);
                    if (shared) {
                        octet = between<Normal>(octet, between<Normal>(Cells::load(place), octet));
                    }
                    octet.store(place);
                }
            }
        };
        if (link.across == Across::coarser) {
            const double* coarse = neighbour(tile, link.blocks[0]) + depth +
                                   link.quarter / 2 * u.bit + link.quarter % 2 * v.bit;
            fill([&](int u_half, int a, int v_half, int b) {
                return 0.25 * coarse[((u_half * u.half + a) >> 1) * u.stride +
                                     ((v_half * v.half + b) >> 1) * v.stride];
            });
        } else if (link.across == Across::finer) {
            const double* fine[] = {
                neighbour(tile, link.blocks[0]), neighbour(tile, link.blocks[1]),
                neighbour(tile, link.blocks[2]), neighbour(tile, link.blocks[3])};
            fill([&](int u_half, int a, int v_half, int b) {
                const double* low = fine[2 * u_half + v_half] + depth + u.at(2 * a);
                const double* next = fine[2 * u_half + v_half] + depth + u.at(2 * a + 1);
                return low[v.at(2 * b)] + low[v.at(2 * b + 1)] + next[v.at(2 * b)] +
                       next[v.at(2 * b + 1)];
            });
        } else if (link.across == Across::boundary) {
            const double* own = tile.cells + normal.end(high);
            fill([&](int u_half, int a, int v_half, int b) {
                return own[u_half * u.bit + a * u.stride + v_half * v.bit + b * v.stride];
            });
        } else if (link.across == Across::given_coarser) {
            const double* coarse = tile.given.quarter(link.blocks[0], u.half * v.half);
            fill([&](int u_half, int a, int v_half, int b) {
                return 0.25 *
                       coarse[((u_half * u.half + a) >> 1) * v.half + ((v_half * v.half + b) >> 1)];
            });
        } else {
            const auto quarter = [&](int k) {
                return tile.given.quarter(link.blocks[k], u.half * v.half);
            };
            const double* given[] = {quarter(0), quarter(1), quarter(2), quarter(3)};
            fill([&](int u_half, int a, int v_half, int b) {
                return given[2 * u_half + v_half][a * v.half + b];
            });
        }
    }

    template <int Normal>
    HOST_DEVICE static Cells between(const Cells& low, const Cells& high) {
        return Cells::template between<bit_of(Normal)>(low, high, lanes);
    }

    /// Where a run of octets along z is.
    struct Run {
        const double* cells;
        int position[3];
    };

    /// The octet past the end of an axis, given the one at its other end.
    template <int Face>
    HOST_DEVICE Cells wrapped(const double* other_end, const double* tile) const {
        const Cells own = Cells::load(other_end);
        const Cells beyond = Cells::load(neighbours_[Face] + (other_end - tile));
        return Face % 2 == 0 ? between<Face / 2>(beyond, own) : between<Face / 2>(own, beyond);
    }

    /// Gives `take(k, octet)` the neighbours of a run towards a face of x or y.
    template <int Face, int Length, class Take>
    HOST_DEVICE void beside(const Tile& tile, const Run& run, const Take& take) const {
        const Axis normal = tile.block.axis(Face / 2);
        const Offset step = Face % 2 == 0 ? -normal.stride : normal.stride;
        if (run.position[Face / 2] == (Face % 2 == 0 ? 0 : normal.half - 1)) {
#pragma GCC unroll 8
            for (int k = 0; k < Length; ++k) {
                take(k,
                     wrapped<Face>(run.cells - step * (normal.half - 1) + k * octants, tile.cells));
            }
        } else {
#pragma GCC unroll 8
            for (int k = 0; k < Length; ++k) {
                take(k, Cells::load(run.cells + step + k * octants));
            }
        }
    }

    /// Adds the middle terms of the stencil, those along z.
    template <int Length>
    HOST_DEVICE void add_along_z(const Tile& tile, const Run& run, Cells (&sums)[Length]) const {
        const Offset first = run.position[2];
        const Offset half = tile.block.half_z;
        Cells centre = Cells::load(run.cells);
        Cells behind = first == 0 ? wrapped<4>(run.cells + (half - 1) * octants, tile.cells)
                                  : Cells::load(run.cells - octants);
        const Cells beyond = first + Length == half
                                 ? wrapped<5>(run.cells - first * octants, tile.cells)
                                 : Cells::load(run.cells + Length * octants);
#pragma GCC unroll 8
        for (int k = 0; k < Length; ++k) {
            const Cells ahead =
                k + 1 < Length ? Cells::load(run.cells + (k + 1) * octants) : beyond;
            sums[k] += behind;
            sums[k] += centre;
            sums[k] += ahead;
            behind = centre;
            centre = ahead;
        }
    }

    /// The sums of a run stay in registers.
    template <int Length, bool Plain>
    HOST_DEVICE void update_run(const Tile& tile, const Run& run, Cells& total) const {
        const auto uses = [this](int axis) { return Plain || sweep_.stencil.uses(axis); };
        Cells sums[Length] = {};
        const auto add = [&sums](int k, const Cells& octet) { sums[k] += octet; };
        if (uses(0)) {
            beside<0, Length>(tile, run, [&sums](int k, const Cells& octet) { sums[k] = octet; });
        }
        if (uses(1)) {
            beside<2, Length>(tile, run, add);
        }
        if (uses(2)) {
            add_along_z(tile, run, sums);
        } else {
#pragma GCC unroll 8
            for (int k = 0; k < Length; ++k) {
                sums[k] += Cells::load(run.cells + k * octants);
            }
        }
        if (uses(1)) {
            beside<3, Length>(tile, run, add);
        }
        if (uses(0)) {
            beside<1, Length>(tile, run, add);
        }
        double* result = place_.result + (run.cells - tile.cells);
#pragma GCC unroll 8
        for (int k = 0; k < Length; ++k) {
            sums[k] *= sweep_.stencil.scale;
            sums[k].store(result + k * octants);
            prefetch(run.cells + k * octants + place_.source_lead);
            prefetch(result + k * octants + place_.result_lead);
        }
        if (sweep_.sums != nullptr) {
#pragma GCC unroll 8
            for (int k = 0; k < Length; ++k) {
                total += sums[k];
            }
        }
    }

    [[nodiscard]] HOST_DEVICE double update_in_runs(const Tile& tile) const {
        const int half = tile.block.half_z;
        const bool is_cube = tile.block.half_x == half && tile.block.half_y == half;
        switch (is_cube && sweep_.stencil.axes == all_axes ? half : 0) {
            case 2:
                return update<2, true>(tile);
            case 3:
                return update<3, true>(tile);
            case 4:
                return update<4, true>(tile);
            case 5:
                return update<5, true>(tile);
            default:
                return half % 5 == 0   ? update<5, false>(tile)
                       : half % 4 == 0 ? update<4, false>(tile)
                       : half % 3 == 0 ? update<3, false>(tile)
                                       : update<1, false>(tile);
        }
    }

    /// `Plain` promises a cube whose rows are one run, and all axes, which saves most branches.
    template <int Length, bool Plain>
    [[nodiscard]] HOST_DEVICE double update(Tile tile) const {
        tile.block = Plain ? BlockShape{Length, Length, Length} : tile.block;
        Cells total{};
        const double* cells = tile.cells;
        for (int i = 0; i < tile.block.half_x; ++i) {
            for (int j = 0; j < tile.block.half_y; ++j) {
                // In a cube, each face has as many octets as the block has rows.
                prefetch(coming_[0] + (i * tile.block.half_y + j) * octants);
                prefetch(coming_[1] + i * tile.block.axis(0).stride + j * octants);
                prefetch(coming_[2] + (cells - tile.cells));
                for (int k = 0; k < tile.block.half_z; k += Length, cells += Length * octants) {
                    update_run<Length, Plain>(tile, {cells, {i, j, k}}, total);
                }
            }
        }
        double by_octant[octants];
        total.store(by_octant);
        double sum = 0;
        for (const double part : by_octant) {
            sum += part;
        }
        return sum;
    }

    Sweep sweep_;
    double* scratch_;
    Placement place_{};
    const double* neighbours_[faces] = {};
    const double* coming_[3] = {};
};

}  // namespace wavelane::kernels::amr
