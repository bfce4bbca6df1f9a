// PᵀAP an aggregate at a time: first its rows of PᵀA, then their product with P. Both are summed
// in sparse accumulators (Gilbert, Moler and Schreiber, 1992) that never branch on a new key.

#include <algorithm>
#include <array>
#include <vector>

#include "cpu/tuned/galerkin_support.hpp"
#include "kernels/amg/block_prolongator.hpp"

namespace wavelane::cpu {
namespace {

using kernels::prolongator_width;

/// Gives each key that it meets the next free place, counted from one.
class Accumulator {
public:
    Accumulator(Offset key_count, int width)
        : places_(make_zeroed<Index>(key_count)), width_(width) {}

    /// Raw pointers and a count, which the compiler keeps in registers.
    struct Cursor {
        Index* places;
        Index* keys;
        double* sums;
        Index next;

        Index place(Index key) {
            const Index known = places[key];
            const Index fresh = known == 0 ? 1 : 0;
            const Index found = known + (next & -fresh);
            keys[next] = key;
            places[key] = found;
            next += fresh;
            return found;
        }
    };

    /// A cursor with room for so many more keys. Hand it back to `keep`.
    Cursor reserve(Offset more) {
        const auto needed = static_cast<std::size_t>(next_ + more + 1);
        if (needed > keys_.size()) {
            keys_.resize(2 * needed);
            sums_.resize(2 * needed * width_);
        }
        return {places_.get(), keys_.data(), sums_.data(), next_};
    }
    void keep(const Cursor& cursor) { next_ = cursor.next; }

    void clear() {
        for (Index place = 1; place < next_; ++place) {
            places_.get()[keys_[place]] = 0;
        }
        std::fill_n(sums_.begin(), std::min(sums_.size(), std::size_t{1} * next_ * width_), 0.0);
        next_ = 1;
    }

private:
    Zeroed<Index> places_;
    std::vector<Index> keys_;
    std::vector<double> sums_;
    int width_;
    Index next_ = 1;
};

/// `Modes` is the count of modes where that is known when compiling, and otherwise 0.
template <int Modes>
class AggregateProduct {
public:
    explicit AggregateProduct(const kernels::GalerkinProduct& kernel)
        : kernel_(kernel),
          p_(kernel.restriction.prolongator),
          left_(kernel.matrix.width(), modes()),
          whole_(kernel.coarse_rows / modes(), modes() * modes()) {}

    void operator()(Index aggregate) {
        restrict_rows(aggregate);
        multiply_by_prolongator();
        store(aggregate);
        left_.clear();
        whole_.clear();
    }

private:
    [[nodiscard]] int modes() const { return Modes > 0 ? Modes : p_.modes; }

    void restrict_rows(Index aggregate) {
        const kernels::Restriction& restriction = kernel_.restriction;
        const int k = modes();
        for (Offset entry = restriction.offsets[aggregate];
             entry < restriction.offsets[aggregate + 1]; ++entry) {
            const Index node = restriction.support[entry];
            const int source = p_.sources[node].find(aggregate);
            for (Index i = node * p_.block; i < (node + 1) * p_.block; ++i) {
                const kernels::Csr::Row row = kernel_.matrix.row(i);
                std::array<double, (Modes > 0 ? Modes : kernels::max_modes)> weights{};
                for (int mode = 0; mode < k; ++mode) {
                    weights[mode] = row.scale * p_.row_weights(i)[source * k + mode];
                }
                Accumulator::Cursor left = left_.reserve(row.length);
                for (Index place = 0; place < row.length; ++place) {
                    double* sums = left.sums + Offset{left.place(row.columns[place])} * k;
                    const double value = row.values[place];
                    for (int mode = 0; mode < k; ++mode) {
                        sums[mode] += weights[mode] * value;
                    }
                }
                left_.keep(left);
            }
        }
    }

    void multiply_by_prolongator() {
        const int k = modes();
        const Accumulator::Cursor left = left_.reserve(0);
        Accumulator::Cursor whole = whole_.reserve(
            std::min<Offset>(Offset{left.next} * prolongator_width, kernel_.coarse_rows / k + 1));
        for (Index place = 1; place < left.next; ++place) {
            const Index j = left.keys[place];
            const kernels::Sources sources = p_.row_sources(j);
            const float* weights = p_.row_weights(j);
            const double* factors = left.sums + Offset{place} * k;
            for (int source = 0; source < prolongator_width; ++source) {
                const Index key = sources.aggregates[source];
                if (key == kernels::left_out) {
                    break;
                }
                double* sums = whole.sums + Offset{whole.place(key)} * k * k;
                for (int column = 0; column < k; ++column) {
                    const double weight = weights[source * k + column];
#pragma omp simd
                    for (int mode = 0; mode < k; ++mode) {
                        sums[column * k + mode] += factors[mode] * weight;
                    }
                }
            }
        }
        whole_.keep(whole);
    }

    void store(Index aggregate) {
        const int k = modes();
        const kernels::StagedRows& out = kernel_.out;
        const Accumulator::Cursor whole = whole_.reserve(0);
        order_.resize(whole.next - 1);
        sort_keys({whole.keys + 1, order_.size()}, order_.data());
        const Offset length = std::ssize(order_) * k;
        const Offset start = kernels::atomic_add(out.used, length * k);
        for (int mode = 0; mode < k; ++mode) {
            Offset entry = start + mode * length;
            out.starts[aggregate * k + mode] = entry;
            out.ends[aggregate * k + mode] = entry + length;
            if (start + length * k > out.capacity) {
                continue;
            }
            for (const Index key : order_) {
                const double* sums = whole.sums + Offset{whole.places[key]} * k * k;
                for (int column = 0; column < k; ++column, ++entry) {
                    out.columns[entry] = key * k + column;
                    out.values[entry] = sums[column * k + mode];
                }
            }
        }
    }

    kernels::GalerkinProduct kernel_;
    kernels::Prolongator p_;
    Accumulator left_;
    Accumulator whole_;
    std::vector<Index> order_;
};

template <int Modes>
void run(const kernels::GalerkinProduct& kernel, Part aggregates) {
    AggregateProduct<Modes> product(kernel);
    for (Index aggregate = aggregates.first; aggregate < aggregates.end; ++aggregate) {
        product(aggregate);
    }
}

}  // namespace

void multiply_blocks(const kernels::GalerkinProduct& kernel, Part aggregates) {
    constexpr int rigid_motions = 6;
    if (kernel.restriction.prolongator.modes == rigid_motions) {
        run<rigid_motions>(kernel, aggregates);
    } else {
        run<0>(kernel, aggregates);
    }
}

}  // namespace wavelane::cpu
