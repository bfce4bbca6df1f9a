// PᵀAP a row at a time: first the row of PᵀA, then its product with P, each summed in a dense
// array (Gustavson, 1978). Terms go in four at a time, all loads before any store, since a load
// that follows a store to a computed address may have to wait for it.

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "cpu/prefetch.hpp"
#include "cpu/tuned/galerkin_support.hpp"
#include "cpu/tuned/ranks.hpp"
#include "cpu/tuned/sparse.hpp"

namespace wavelane::cpu {
namespace {

using kernels::prolongator_width;

/// Adds terms under distinct keys, and lists the keys whose sum was zero. A sum that cancels may
/// be listed twice, so whoever reads a sum clears it. Returns the list's new end.
template <int Count, class Value>
[[gnu::always_inline]] inline Index* add_terms(double* sums, Index* list, const Index* keys,
                                               const Value* values, double factor) {
    std::array<Offset, Count> places{};
    std::array<double, Count> old{};
    std::array<double, Count> next{};
    for (int k = 0; k < Count; ++k) {
        places[k] = keys[k];
        old[k] = sums[places[k]];
        next[k] = old[k] + factor * values[k];
    }
    for (int k = 0; k < Count; ++k) {
        sums[places[k]] = next[k];
        *list = static_cast<Index>(places[k]);
        list += std::bit_cast<std::uint64_t>(old[k]) == 0 ? 1 : 0;
    }
    return list;
}

class RowProduct {
public:
    explicit RowProduct(const kernels::GalerkinProduct& kernel)
        : kernel_(kernel),
          left_sums_(make_zeroed<double>(kernel.matrix.width())),
          whole_sums_(make_zeroed<double>(Offset{kernel.coarse_rows} + 1)) {
        // Unused sources add zero under key −1, which this keeps off the list.
        *whole_sums_ = 1;
    }

    /// Rows are handed over in batches. One at a time, threads would fight over the count, and over
    /// the cache lines in which their rows meet.
    void operator()(Part aggregates) {
        constexpr Offset batch_entries = 4096;
        Index first = aggregates.first;
        for (Index aggregate = first; aggregate < aggregates.end; ++aggregate) {
            add_to_batch(aggregate, multiply(restrict_rows(aggregate)));
            if (batched_ >= batch_entries || aggregate + 1 == aggregates.end) {
                hand_over(std::exchange(first, aggregate + 1), aggregate + 1);
            }
        }
    }

private:
    /// Beyond this length, sorting a row is quicker than ranking it.
    static constexpr Index most_to_rank = 96;

    static Index* with_room(std::vector<Index>& list, Offset size) {
        if (std::ssize(list) < size) {
            list.resize(2 * size);
        }
        return list.data();
    }

    /// The next aggregates will use the rows that follow these. There are too many such streams for
    /// the hardware's own prefetching.
    static constexpr Offset rows_ahead = 12;
    [[gnu::always_inline]] static void fetch_after(const kernels::Prolongator& p, Index i) {
        __builtin_prefetch(p.sources + i + rows_ahead);
        __builtin_prefetch(p.weights + (i + rows_ahead) * prolongator_width);
    }
    [[gnu::always_inline]] void fetch_after(const kernels::Csr::Row& row, Index i) const {
        const Offset entries = Offset{8} * row.length;
        __builtin_prefetch(kernel_.matrix.offsets + i + 2 * rows_ahead);
        fetch_ahead(row.columns);
        fetch_ahead(row.values);
        __builtin_prefetch(row.columns + entries);
        __builtin_prefetch(row.values + entries);
        __builtin_prefetch(row.values + entries + 8);
        fetch_after(kernel_.restriction.prolongator, i);
    }

    std::span<const Index> restrict_rows(Index aggregate) {
        const kernels::Restriction::Row support = kernel_.restriction.row(aggregate);
        const kernels::Prolongator& p = support.p;
        weighted_rows_.resize(std::max<std::size_t>(weighted_rows_.size(), support.length));
        Offset terms = 0;
        for (Index k = 0; k < support.length; ++k) {
            const Index i = support.nodes[k];
            kernels::Csr::Row row = kernel_.matrix.row(i);
            row.scale *= p.weights[Offset{i} * prolongator_width + p.sources[i].find(aggregate)];
            weighted_rows_[k] = row;
            fetch_after(row, i);
            terms += row.length;
        }
        double* sums = left_sums_.get();
        Index* end = with_room(left_keys_, terms + 1);
        for (const kernels::Csr::Row row : std::span(weighted_rows_).first(support.length)) {
            Index k = 0;
            for (; k + 4 <= row.length; k += 4) {
                end = add_terms<4>(sums, end, row.columns + k, row.values + k, row.scale);
            }
            if (row.length - k == 3) {
                end = add_terms<3>(sums, end, row.columns + k, row.values + k, row.scale);
            } else if (row.length - k == 2) {
                end = add_terms<2>(sums, end, row.columns + k, row.values + k, row.scale);
            } else if (row.length - k == 1) {
                end = add_terms<1>(sums, end, row.columns + k, row.values + k, row.scale);
            }
        }
        return {left_keys_.data(), end};
    }

    std::span<Index> multiply(std::span<const Index> columns) {
        const kernels::Prolongator p = kernel_.restriction.prolongator;
        double* left = left_sums_.get();
        double* sums = whole_sums_.get() + 1;
        Index* end = with_room(whole_keys_, std::ssize(columns) * prolongator_width + rank_padding);
        for (const Index j : columns) {
            const double factor = left[j];
            __builtin_prefetch(left + j + rows_ahead);
            fetch_after(p, j);
            end = add_terms<prolongator_width>(sums, end, p.sources[j].aggregates.data(),
                                               p.weights + Offset{j} * prolongator_width, factor);
            left[j] = 0;
        }
        return {whole_keys_.data(), end};
    }

    void add_to_batch(Index aggregate, std::span<Index> keys) {
        double* sums = whole_sums_.get() + 1;
        Index* columns = with_room(columns_, std::ssize(keys) + batched_) + batched_;
        values_.resize(columns_.size());
        double* values = values_.data() + batched_;
        Index* ranks = with_room(ranks_, std::ssize(keys) + rank_padding);
        unsorted_.resize(ranks_.size());
        Index length = 0;
        for (const Index key : keys) {
            const double sum = std::exchange(sums[key], 0);
            keys[length] = key;
            unsorted_[length] = sum;
            length += sum != 0 ? 1 : 0;
        }
        if (length <= most_to_rank) {
            rank_keys(keys.data(), length, ranks);
            for (Index k = 0; k < length; ++k) {
                columns[ranks[k]] = keys[k];
                values[ranks[k]] = unsorted_[k];
            }
        } else {
            for (Index k = 0; k < length; ++k) {
                sums[keys[k]] = unsorted_[k];
            }
            sort_keys(keys.first(length), columns);
            for (Index k = 0; k < length; ++k) {
                values[k] = std::exchange(sums[columns[k]], 0);
            }
        }
        kernel_.out.starts[aggregate] = batched_;
        kernel_.out.ends[aggregate] = batched_ += length;
    }

    void hand_over(Index first, Index end) {
        const kernels::StagedRows& out = kernel_.out;
        const Offset start = kernels::atomic_add(out.used, batched_);
        for (Index aggregate = first; aggregate < end; ++aggregate) {
            out.starts[aggregate] += start;
            out.ends[aggregate] += start;
        }
        if (start + batched_ <= out.capacity) {
            std::copy_n(columns_.data(), batched_, out.columns + start);
            std::copy_n(values_.data(), batched_, out.values + start);
        }
        batched_ = 0;
    }

    kernels::GalerkinProduct kernel_;
    Zeroed<double> left_sums_;
    Zeroed<double> whole_sums_;
    std::vector<kernels::Csr::Row> weighted_rows_;
    std::vector<Index> left_keys_;
    std::vector<Index> whole_keys_;
    std::vector<Index> ranks_;
    std::vector<double> unsorted_;
    std::vector<Index> columns_;
    std::vector<double> values_;
    Offset batched_ = 0;
};

}  // namespace

void multiply_scalars(const kernels::GalerkinProduct& kernel, Part aggregates) {
    RowProduct product(kernel);
    product(aggregates);
}

void launch_tuned(const Team& team, const kernels::GalerkinProduct& kernel, Index /*n*/) {
    const kernels::Prolongator& p = kernel.restriction.prolongator;
    const auto multiply = p.block == 1 && p.modes == 1 ? multiply_scalars : multiply_blocks;
    team.run(kernel.coarse_rows / p.modes, [&](Part part) { multiply(kernel, part); });
}

}  // namespace wavelane::cpu
