// A blocked, left-looking factorisation. Its matrix product is that of Goto and van de Geijn
// (2008): a tile of the result stays in registers, a strip in the first-level cache, and a chunk of
// strips in the second.

#include "direct/fronts/dense.hpp"

#include <algorithm>

#include "direct/fronts/parallel.hpp"

namespace wavelane::direct {

struct Range {
    Index first;
    Index end;

    [[nodiscard]] Index size() const { return end - first; }
};

namespace {

/// A chunk of so many strips and columns takes 384 KiB.
constexpr Index block_columns = 128;
constexpr Index chunk_strips = 48;

/// The columns of one tile that a product is subtracted from.
struct TileColumns {
    Index count;
    Offset lines_apart;
    bool fresh;  ///< They hold nothing yet.
};

template <class Scalar, int Width>
class DenseSteps {
public:
    explicit DenseSteps(const Front<Scalar>& front) : front_(front), shape_(front.shape) {}

    /// Subtracts from some strips of a block of the panels what the columns `done` add to them.
    void update_panels(Range strips, Range block, Range done) {
        for (Index column = block.first; column < block.end && done.size() > 0; column += tile) {
            const Index diagonal = column / tile;
            for (int side = 0; side < front_.sides; ++side) {
                multiply(side, {std::max(strips.first, diagonal), strips.end}, diagonal, done,
                         {columns_in(diagonal), 1, false},
                         [&](Index number) { return strip(side, number) + column; });
            }
        }
    }

    /// Finishes some strips of a block. They include its diagonal, or else that is finished.
    void factor_block(Range strips, Range block) {
        for (Index column = block.first; column < block.end; column += tile) {
            const Index diagonal = column / tile;
            update_panels(strips, {column, column + 1}, {block.first, column});
            if (diagonal >= strips.first) {
                factor_tile(diagonal);
            }
            for (int side = 0; side < front_.sides; ++side) {
                divide(side, {std::max(strips.first, diagonal + 1), strips.end}, diagonal);
            }
        }
    }

    /// Subtracts from some strips of the update matrices what the columns `done` add to them.
    void update_border(Range strips, Range done) {
        const Index above = shape_.pivot_strips;
        for (int side = 0; side < front_.sides; ++side) {
            for (Index diagonal = above; diagonal < strips.end; ++diagonal) {
                Line<Scalar>* column =
                    front_.updates[side] + shape_.column_start(diagonal - above, 0);
                multiply(side, {std::max(strips.first, diagonal), strips.end}, diagonal, done,
                         {tile, shape_.strips() - diagonal, done.first == 0},
                         [&](Index number) { return column + (number - above); });
            }
        }
    }

private:
    using Vector = Lanes<Scalar, Width>;
    static constexpr Index tile = tile_of<Scalar>;
    /// What the registers hold of a product.
    static constexpr int strips_at_once = Width == 8 ? 3 : 1;
    static constexpr int columns_at_once = std::min(Width, tile);

    [[nodiscard]] int other(int side) const { return front_.sides - 1 - side; }
    [[nodiscard]] Line<Scalar>* strip(int side, Index number) const {
        return front_.panels[side] + shape_.strip_start(number);
    }
    [[nodiscard]] Index columns_in(Index diagonal) const {
        return std::min(tile, shape_.pivots - diagonal * tile);
    }

    /// Leaves the strip's columns, times their pivots, in `scaled_`.
    void scale_strip(int side, Index number, Range columns) {
        const Line<Scalar>* lines = strip(side, number) + columns.first;
        const Scalar* pivots = front_.pivots + columns.first;
        for (Index k = 0; k < columns.size(); ++k) {
            Vector line(lines[k]);
            line.multiply(pivots[k]);
            line.store(scaled_[k]);
        }
    }

    /// Subtracts the product of some strips and the other side's strip `across`, over the columns
    /// `done`. `target(strip)` is the first line that this changes in a strip.
    template <class Target>
    void multiply(int side, Range strips, Index across, Range done, const TileColumns& columns,
                  const Target& target) {
        scale_strip(other(side), across, done);
        const auto take = [&]<int Count>(std::integral_constant<int, Count> /*count*/) {
            std::array<const Line<Scalar>*, Count> factors;
            std::array<Line<Scalar>*, Count> results;
            for (int i = 0; i < Count; ++i, ++strips.first) {
                factors[i] = strip(side, strips.first) + done.first;
                results[i] = target(strips.first);
            }
            for (Index first = 0; first < columns.count; first += columns_at_once) {
                multiply_in_registers<Count>(factors, done.size(), results, first, columns);
            }
        };
        while (strips.size() >= strips_at_once) {
            take(std::integral_constant<int, strips_at_once>());
        }
        if constexpr (strips_at_once == 3) {
            if (strips.size() == 2) {
                take(std::integral_constant<int, 2>());
            } else if (strips.size() == 1) {
                take(std::integral_constant<int, 1>());
            }
        }
    }

    template <int Count>
    void multiply_in_registers(const std::array<const Line<Scalar>*, Count>& factors, Index depth,
                               const std::array<Line<Scalar>*, Count>& results, Index first,
                               const TileColumns& columns) const {
        constexpr int lines = Count * columns_at_once;
        const auto result = [&](int line) -> Line<Scalar>& {
            return results[line % Count][(first + line / Count) * columns.lines_apart];
        };
        const Index used = (columns.count - first) * Count;
        Vector sums[lines];
#pragma GCC unroll 24
        for (int line = 0; line < lines; ++line) {
            if (line < used) {
                __builtin_prefetch(&result(line));
            }
        }
        Index k = 0;
        do {
#pragma GCC unroll 24
            for (int line = 0; line < lines; ++line) {
                sums[line].subtract_product(Vector(factors[line % Count][k]),
                                            scaled_[k].rows[first + line / Count]);
            }
        } while (++k < depth);
#pragma GCC unroll 24
        for (int line = 0; line < lines; ++line) {
            if (line < used) {
                if (!columns.fresh) {
                    sums[line].add(Vector(result(line)));
                }
                sums[line].store(result(line));
            }
        }
    }

    void factor_tile(Index diagonal) {
        const Index first = diagonal * tile;
        const Index count = columns_in(diagonal);
        const std::array<Line<Scalar>*, 2> tiles{strip(0, diagonal) + first,
                                                 strip(other(0), diagonal) + first};
        for (Index j = 0; j < count; ++j) {
            const Scalar pivot = tiles[0][j].rows[j];
            const Scalar reciprocal = 1.0 / pivot;
            front_.pivots[first + j] = pivot;
            front_.reciprocals[first + j] = reciprocal;
            for (int side = 0; side < front_.sides; ++side) {
                Vector(tiles[other(side)][j]).store(scaled_[side]);
            }
            for (int side = 0; side < front_.sides; ++side) {
                Vector column(tiles[side][j]);
                column.multiply(reciprocal);
                column.keep_below(j);
                column.store(tiles[side][j]);
                for (Index later = j + 1; later < count; ++later) {
                    Vector line(tiles[side][later]);
                    line.subtract_product(column, scaled_[side].rows[later]);
                    line.store(tiles[side][later]);
                }
            }
        }
    }

    /// Solves with a finished tile of the diagonal, in the strips below it.
    void divide(int side, Range strips, Index diagonal) {
        const Index first = diagonal * tile;
        const Index count = columns_in(diagonal);
        const Line<Scalar>* triangle = strip(other(side), diagonal) + first;
        const Scalar* reciprocals = front_.reciprocals + first;
        for (Index number = strips.first; number < strips.end; ++number) {
            Line<Scalar>* lines = strip(side, number) + first;
            Vector solved[tile];
#pragma GCC unroll 8
            for (Index j = 0; j < tile; ++j) {
                if (j == count) {
                    break;
                }
                solved[j] = Vector(lines[j]);
#pragma GCC unroll 8
                for (Index k = 0; k < j; ++k) {
                    solved[j].subtract_product(solved[k], triangle[k].rows[j]);
                }
                Vector line = solved[j];
                line.multiply(reciprocals[j]);
                line.store(lines[j]);
            }
        }
    }

    const Front<Scalar>& front_;
    FrontShape shape_;
    // As a plain member, complex numbers would be set to zero for each front.
    union {
        Line<Scalar> scaled_[block_columns];
    };
};

/// Calls `work(steps, chunk)` for chunks of the strips, the last first, as it has the most to do.
template <class Scalar, class Work>
void for_each_chunk(const Front<Scalar>& front, Range strips, int vector_width, int threads,
                    const Work& work) {
    constexpr Index least_strips = 6;
    constexpr Index chunks_per_thread = 4;
    const Index size =
        threads == 1 ? chunk_strips
                     : std::clamp(strips.size() / (least_strips * chunks_per_thread * threads) *
                                      least_strips,
                                  least_strips, chunk_strips);
    for_each_task((strips.size() + size - 1) / size, threads, [&](Index task) {
        const Index end = strips.end - task * size;
        with_vectors(vector_width, [&](auto width) {
            DenseSteps<Scalar, width> steps(front);
            work(steps, Range{std::max(end - size, strips.first), end});
        });
    });
}

}  // namespace

template <class Scalar>
void eliminate(const Front<Scalar>& front, int vector_width, int threads) {
    const FrontShape& shape = front.shape;
    const auto block_from = [&](Index first) {
        return Range{first, std::min(first + block_columns, shape.pivots)};
    };
    for (Index first = 0; first < shape.pivots; first += block_columns) {
        const Range block = block_from(first);
        const auto finish = [&](auto& steps, Range chunk) {
            for (Index done = 0; done < first; done += block_columns) {
                steps.update_panels(chunk, block, block_from(done));
            }
            steps.factor_block(chunk, block);
        };
        // The others need the block's diagonal, so one thread takes that first.
        const Index top = first / shape.tile;
        const Index below = std::min(
            top + (threads == 1 ? chunk_strips : block_columns / shape.tile), shape.strips());
        for_each_chunk(front, {top, below}, vector_width, 1, finish);
        for_each_chunk(front, {below, shape.strips()}, vector_width, threads, finish);
    }
    for_each_chunk(front, {shape.pivot_strips, shape.strips()}, vector_width, threads,
                   [&](auto& steps, Range chunk) {
                       for (Index done = 0; done < shape.pivots; done += block_columns) {
                           steps.update_border(chunk, block_from(done));
                       }
                   });
}
template void eliminate(const Front<double>&, int, int);
template void eliminate(const Front<Complex>&, int, int);

}  // namespace wavelane::direct
