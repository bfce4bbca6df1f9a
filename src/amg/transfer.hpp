#pragma once

#include <memory>

#include "kernels/amg/list.hpp"
#include "linalg/matrix.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::amg {

/// What restricting with the prolongator's own rows needs.
struct ImplicitRestriction {
    device::Buffer<std::int64_t> sums;
    device::Buffer<double> largest_input;
    double largest_column = 0;
    std::unique_ptr<linalg::GhostBlock> ghosts;
};

/// P and R between a level and the next. They are in float whatever the levels' precision.
struct Transfer {
    std::shared_ptr<const linalg::Matrix<float>> prolongator;
    std::shared_ptr<const linalg::Matrix<float>> restriction;
    std::shared_ptr<const ImplicitRestriction> implicit;  ///< In place of `restriction`.
    bool is_symmetric = true;                             ///< R = Pᵀ.

    /// Takes R from any source of rows that have only the rank's own columns. Unless it is to be
    /// stored, it must be Pᵀ.
    template <class Rows>
    void set_restriction(const linalg::Context& context, Restriction kind, const Rows& own,
                         Index rows, Index columns, std::unique_ptr<linalg::GhostBlock> ghosts) {
        if (kind == Restriction::stored) {
            restriction = std::make_shared<linalg::Matrix<float>>(context, own, rows, columns,
                                                                  std::move(ghosts));
            return;
        }
        implicit = std::make_shared<ImplicitRestriction>(ImplicitRestriction{
            device::Buffer<std::int64_t>::zeros(context.device, rows),
            {context.device, 1},
            context.device.builder().reduce(rows, kernels::LargestRowSum<Rows>{{}, own}),
            std::move(ghosts)});
    }

    /// That of the transposed level.
    [[nodiscard]] Transfer transposed() const {
        return is_symmetric
                   ? *this
                   : Transfer{restriction->transposed(), prolongator->transposed(), {}, false};
    }

    [[nodiscard]] Offset bytes() const {
        const Offset unstored =
            implicit ? implicit->sums.bytes() + (implicit->ghosts ? implicit->ghosts->bytes() : 0)
                     : 0;
        return (prolongator ? prolongator->bytes() : 0) +
               (restriction ? restriction->bytes() : unstored);
    }
};

}  // namespace wavelane::amg
