#pragma once

#include <optional>
#include <utility>

#include "sparse/ghost_block.hpp"
#include "sparse/sliced_matrix.hpp"
#include "sparse/system_matrix.hpp"

namespace wavelane::solver {

/// The system's matrix in the forms that an iteration multiplies with: rounded to T for the
/// smoother, and exact for the Krylov method. Both share one copy where that is quick.
/// On several ranks these are a rank's own columns, and the others are in a ghost block.
template <class T>
class FineMatrix {
public:
    FineMatrix(device::Executor& device, const sparse::SystemMatrix& matrix)
        : device_(device),
          matrix_(matrix),
          split_(device.builder(), matrix.for_setup(), matrix.rows()) {
        const kernels::Csr& csr = split_.own;
        // Blocks are as quick to multiply where they lie as in slices.
        in_blocks_ = device.traits().multiplies_in_place && csr.rows % 3 == 0 &&
                     csr.nonzeros % 9 == 0 &&
                     device.reduce(csr.rows, kernels::CountPartialBlocks{{}, csr}) == 0;
        if (!in_blocks_) {
            sliced_.emplace(device.builder(), csr, csr.rows, csr.rows);
        }
    }

    /// Takes the system's present values. After `install`, that needs a device that runs set-up.
    void fill() {
        if (std::exchange(filled_, true)) {
            split_ = {device_.builder(), matrix_.for_setup(), matrix_.rows()};
        }
        ghosts_ = sparse::GhostBlock::of(device_.builder(), matrix_.sharing(),
                                         std::exchange(split_.ghost_entries, {}));
        inexact_ = std::is_same_v<T, float> && matrix_.findings().inexact_rows > 0;
        if (sliced_) {
            sliced_->fill(device_.builder(), split_.own,
                          inexact_ && !device_.traits().multiplies_in_place);
        }
    }
    /// Brings the matrix from the builder to the device.
    void install() {
        if (sliced_) {
            sliced_->move_to(device_);
        }
        if (ghosts_) {
            ghosts_->move_to(device_);
        }
    }

    [[nodiscard]] const std::shared_ptr<sparse::GhostBlock>& ghosts() const { return ghosts_; }

    [[nodiscard]] kernels::Sliced<T> rounded() const {
        return sliced_ ? sliced_->view() : in_place();
    }
    [[nodiscard]] kernels::Sliced<T> exact() const {
        const bool copy_will_do = sliced_ && !(inexact_ && device_.traits().multiplies_in_place);
        return copy_will_do ? sliced_->view_with_tails() : in_place();
    }

private:
    [[nodiscard]] kernels::Sliced<T> in_place() const {
        return kernels::Sliced<T>::borrow(split_.own, in_blocks_);
    }

    device::Executor& device_;
    const sparse::SystemMatrix& matrix_;
    sparse::SplitRows split_;
    std::shared_ptr<sparse::GhostBlock> ghosts_;
    bool filled_ = false;
    bool in_blocks_ = false;
    bool inexact_ = false;
    std::optional<sparse::SlicedMatrix<T>> sliced_;
};

}  // namespace wavelane::solver
