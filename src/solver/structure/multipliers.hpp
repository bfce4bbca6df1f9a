#pragma once

#include <optional>

#include "linalg/scaling.hpp"

namespace wavelane::solver {

/// The second block of a saddle-point matrix [A U; L C]: Lagrange multipliers, or a pressure. Its
/// arrays are on the builder, and go on over the ghosts.
struct Multipliers {
    /// How they are best dealt with. Whatever the first two leave is looked at again.
    enum class Kind : std::uint8_t {
        constraints,  ///< Most can be eliminated, each with an unknown that no other touches.
        border,       ///< A few of them, or those with dense rows, can be solved for exactly.
        field,        ///< They need an approximate Schur complement.
        irregular,    ///< They are a field in the stopping test, and no more.
    };

    Kind kind = Kind::irregular;
    linalg::Buffer<Index> labels;  ///< One for a multiplier, and else zero.
    GlobalIndex count = 0;
    bool has_diagonal = false;

    /// For the first two kinds: the same labels for the rows that are split off, slaves included,
    /// the multipliers among those, and the column of each eliminated row's partner.
    linalg::Buffer<Index> split_off;
    GlobalIndex split_off_count = 0;
    linalg::Buffer<Index> partners;

    double ratio = 1;      ///< L is about this times Uᵀ,
    double agreement = 1;  ///< and this is the squared cosine between the two.
    double unit = 1;       ///< The power of two that brings the Schur complement to A's size.

    /// Whether a weight and a unit for the whole block prepare the matrix well.
    [[nodiscard]] bool is_mirrored() const;
    /// Whether L is Uᵀ to rounding once it is prepared, and there is no C.
    [[nodiscard]] bool is_exact_mirror() const;
};

/// Collective. They show by zeros or the rarer sign on the diagonal or, if `seeks_skew_pairs`, by
/// couplings whose mirrors have the other sign. With `fields`, which are numbered from zero, they
/// are whole fields. If none shows, the last one is taken where it fits or is `required`.
std::optional<Multipliers> find_multipliers(const linalg::Context& context,
                                            const linalg::SystemMatrix& matrix,
                                            std::span<const Index> fields, bool seeks_skew_pairs,
                                            bool required);

/// Collective. Replaces a scaling by one that keeps its fixed rows, makes L equal to Uᵀ and, if
/// `may_change_units`, brings both blocks to one size. A residual then weighs them alike.
void balance_blocks(const linalg::Context& context, const linalg::SystemMatrix& matrix,
                    const Multipliers& multipliers, bool may_change_units,
                    linalg::Scaling& scaling);

/// Collective. The vector that is one on the multipliers, if the matrix annihilates it, as it does
/// the pressure of an enclosed flow.
std::optional<Vectors> constant_multiplier(const linalg::Context& context,
                                           const linalg::SystemMatrix& matrix,
                                           const Multipliers& multipliers);

/// Collective. Fills in the ghosts' labels.
void share_labels(device::Executor& builder, const linalg::IndexMap& map,
                  const linalg::Buffer<Index>& labels);

}  // namespace wavelane::solver
