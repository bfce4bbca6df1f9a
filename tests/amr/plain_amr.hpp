#pragma once

// The method at its plainest, sharing nothing with the library: a map of blocks, in which every
// neighbour is looked up by its place. Its objects are solid boxes that neither bounce nor grow.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <set>
#include <vector>

#include "wavelane/amr.hpp"

namespace wavelane::test {

class PlainAmr {
public:
    using Triple = std::array<int, 3>;
    using Key = std::pair<int, Triple>;  ///< A level, and a block's or a cell's place on it.

    /// Runs one variable.
    PlainAmr(const AmrOptions& options, int variable) : options_(options) {
        fill_roots(variable);
        regrid();
        for (int step = 1; step <= *options.num_tsteps; ++step) {
            for (int stage = 0; stage < options.stages_per_ts; ++stage) {
                sweep();
            }
            for (AmrObject& object : options_.objects) {
                for (int axis = 0; axis < 3; ++axis) {
                    object.centre[axis] += object.velocity[axis];
                }
            }
            if (step % options.refine_freq == 0) {
                regrid();
            }
        }
    }

    std::map<Key, std::vector<double>> blocks;

private:
    template <class Visit>
    static void for_each(const Triple& sides, const Visit& visit) {
        for (int i = 0; i < sides[0] * sides[1] * sides[2]; ++i) {
            visit(Triple{i / sides[2] / sides[1], i / sides[2] % sides[1], i % sides[2]});
        }
    }
    static Key parent(const Key& key) {
        const auto [x, y, z] = key.second;
        return {key.first - 1, {x / 2, y / 2, z / 2}};
    }
    static std::vector<Key> children(const Key& key) {
        std::vector<Key> all;
        const Triple& at = key.second;
        for_each({2, 2, 2}, [&](const Triple& c) {
            all.push_back({key.first + 1, {2 * at[0] + c[0], 2 * at[1] + c[1], 2 * at[2] + c[2]}});
        });
        return all;
    }
    static Key shifted(Key key, int axis, int by) {
        key.second[axis] += by;
        return key;
    }

    void fill_roots(int variable) {
        const auto [nx, ny, nz] = options_.cells;
        const auto [rx, ry, rz] = options_.roots;
        srandom(1);
        for_each({rz, ry, rx}, [&, size = nx * ny * nz](const Triple& root) {
            for (int i = 0; i < options_.num_vars * size; ++i) {
                const double value = static_cast<double>(random()) / 2147483647;
                if (i / size == variable) {
                    blocks[{0, {root[2], root[1], root[0]}}].push_back(value);
                }
            }
        });
    }

    /// Null for a cell of no leaf.
    [[nodiscard]] const double* find(const Key& cell) const {
        const auto [x, y, z] = cell.second;
        const auto [nx, ny, nz] = options_.cells;
        const auto block = blocks.find({cell.first, {x / nx, y / ny, z / nz}});
        return block == blocks.end() ? nullptr
                                     : &block->second[(x % nx * ny + y % ny) * nz + z % nz];
    }

    template <class Value>
    [[nodiscard]] std::vector<double> compute(const Key& block, const Value& value) const {
        std::vector<double> values;
        const Triple& at = block.second;
        const Triple& n = options_.cells;
        for_each(n, [&](const Triple& c) {
            values.push_back(value(
                Key{block.first, {at[0] * n[0] + c[0], at[1] * n[1] + c[1], at[2] * n[2] + c[2]}}));
        });
        return values;
    }

    [[nodiscard]] Key clamped(Key cell) const {
        for (int axis = 0; axis < 3; ++axis) {
            const int side = options_.roots[axis] * options_.cells[axis] << cell.first;
            cell.second[axis] = std::clamp(cell.second[axis], 0, side - 1);
        }
        return cell;
    }

    [[nodiscard]] double neighbour(const Key& cell, int axis, int by) const {
        const Key next = clamped(shifted(cell, axis, by));
        if (const double* equal = find(next)) {
            return *equal;
        }
        if (const double* coarse = find(parent(next))) {
            return *coarse / 4;
        }
        double sum = 0;
        for (const Key& fine : children(next)) {
            sum += fine.second[axis] % 2 == (by < 0 ? 1 : 0) ? *find(fine) : 0;
        }
        return sum;
    }

    [[nodiscard]] double mean_around(const Key& cell) const {
        double sum = 0;
        if (options_.stencil == 27) {
            const Triple& at = cell.second;
            for_each({3, 3, 3}, [&](const Triple& d) {
                sum += *find(
                    clamped({cell.first, {at[0] + d[0] - 1, at[1] + d[1] - 1, at[2] + d[2] - 1}}));
            });
            return sum / 27;
        }
        for (int axis = 0; axis < 3; ++axis) {
            sum += neighbour(cell, axis, -1) + neighbour(cell, axis, 1);
        }
        return (sum + *find(cell)) / 7;
    }

    void sweep() {
        auto next = blocks;
        for (auto& [block, values] : next) {
            values = compute(block, [this](const Key& cell) { return mean_around(cell); });
        }
        blocks = next;
    }

    [[nodiscard]] bool is_touched(const Key& block) const {
        bool touched = options_.uniform_refine;
        for (const AmrObject& box : options_.objects) {
            int overlaps = 0;
            for (int axis = 0; axis < 3; ++axis) {
                const double across = options_.roots[axis] << block.first;
                const int place = block.second[axis];
                overlaps += (place + 1) / across > box.centre[axis] - box.half_size[axis] &&
                            place / across < box.centre[axis] + box.half_size[axis];
            }
            touched = touched || overlaps == 3;
        }
        return touched;
    }

    /// The places of its level that share a face with a block.
    [[nodiscard]] std::vector<Key> around(const Key& block) const {
        std::vector<Key> all;
        for (int face = 0; face < 6; ++face) {
            const Key next = shifted(block, face / 2, face % 2 == 0 ? -1 : 1);
            if (const int place = next.second[face / 2];
                place >= 0 && place < options_.roots[face / 2] << block.first) {
                all.push_back(next);
            }
        }
        return all;
    }

    void mark(const Key& block, std::set<Key>& splitting) const {
        if (splitting.insert(block).second) {
            for (const Key& next : around(block)) {
                if (blocks.contains(parent(next))) {
                    mark(parent(next), splitting);
                }
            }
        }
    }

    [[nodiscard]] bool is_free(const Key& block, const std::set<Key>& splitting) const {
        return blocks.contains(block) && !is_touched(block) && !splitting.contains(block) &&
               std::ranges::all_of(around(block), [&](const Key& next) {
                   return blocks.contains(parent(next)) ||
                          (blocks.contains(next) && !splitting.contains(next));
               });
    }

    void pass() {
        std::set<Key> splitting;
        for (const auto& [block, values] : blocks) {
            if (block.first < options_.num_refine && is_touched(block)) {
                mark(block, splitting);
            }
        }
        const auto sum_of_children = [this](const Key& cell) {
            double sum = 0;
            for (const Key& fine : children(cell)) {
                sum += *find(fine);
            }
            return sum;
        };
        const auto may_merge = [&](const Key& sibling) { return is_free(sibling, splitting); };
        std::map<Key, std::vector<double>> next;
        for (const auto& [block, values] : blocks) {
            if (splitting.contains(block)) {
                for (const Key& child : children(block)) {
                    next[child] =
                        compute(child, [this](const Key& cell) { return *find(parent(cell)) / 8; });
                }
            } else if (block.first == 0 ||
                       !std::ranges::all_of(children(parent(block)), may_merge)) {
                next[block] = values;
            } else if (!next.contains(parent(block))) {
                next[parent(block)] = compute(parent(block), sum_of_children);
            }
        }
        blocks = next;
    }

    void regrid() {
        for (int done = 0; done < options_.num_refine; ++done) {
            pass();
        }
    }

    AmrOptions options_;
};

}  // namespace wavelane::test
