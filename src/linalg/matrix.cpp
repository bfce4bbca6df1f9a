#include "linalg/matrix.hpp"

#include <utility>

namespace wavelane::linalg {

template <class Stored>
Matrix<Stored>::Matrix(const Context& context, const DistributedRows& rows) : context_(context) {
    const SplitRows split(context.device.builder(), rows.matrix, rows.map.own());
    copy(split.own, split.own.rows, rows.map.own());
    ghosts_ = GhostBlock::of(context.device, rows.map, split.ghost_entries);
}

template <class Stored>
void Matrix<Stored>::take_values(const DistributedRows& rows, bool fit_float) {
    transposed_.reset();
    fits_float_ = fit_float;
    SplitRows& split = split_.emplace(context_.device.builder(), rows.matrix, rows.map.own());
    ghosts_ = GhostBlock::of(context_.device, rows.map, std::exchange(split.ghost_entries, {}));
    keep(split.own);
}

template <class Stored>
void Matrix<Stored>::keep(const kernels::Csr& own) {
    device::Executor& device = context_.device;
    const bool in_place = device.traits().multiplies_in_place;
    bool in_blocks = rounded_.in_blocks_of_three;
    if (rows() == 0 || !device.traits().runs_setup) {
        // Blocks are as quick to multiply where they lie as in slices.
        in_blocks = in_place && own.rows % 3 == 0 && own.nonzeros % 9 == 0 &&
                    device.reduce(own.rows, kernels::CountPartialBlocks{{}, own}) == 0;
        if (!in_blocks && !borrows_) {
            sliced_ = {device.builder(), own, own.rows, own.rows};
        }
    }
    if (sliced_.bytes() == 0) {
        rounded_ = exact_ = kernels::Sliced<Stored>::borrow(own, in_blocks);
        return;
    }
    const bool loses_digits = std::is_same_v<Stored, float> && !fits_float_;
    sliced_.fill(device.builder(), own, loses_digits && !in_place);
    sliced_.move_to(device);
    rounded_ = sliced_.view();
    exact_ = loses_digits && in_place ? kernels::Sliced<Stored>::borrow(own, false)
                                      : sliced_.view_with_tails();
}

template <class Stored>
Offset Matrix<Stored>::nonzeros() const {
    // Rows that are multiplied in place count their ghost entries already.
    return rounded_.nonzeros + (ghosts_ && rounded_.slices != nullptr ? ghosts_->nonzeros() : 0);
}

template <class Stored>
Offset Matrix<Stored>::bytes() const {
    return (rounded_.slices != nullptr ? rounded_.bytes : 0) + (ghosts_ ? ghosts_->bytes() : 0);
}

template <class Stored>
DeviceCsr Matrix<Stored>::transposed_block() const {
    device::Executor& builder = context_.device.builder();
    const auto of = [&](const auto& source) {
        return transpose_block(builder, source, rows(), exact_.columns);
    };
    if (exact_.slices == nullptr) {
        return of(exact_.in_place);
    }
    if (context_.device.traits().runs_setup) {
        return of(kernels::SlicedRows<Stored>{exact_});
    }
    return of(
        kernels::SlicedRows<Stored>{sliced_.copy_on_builder(context_.device).view_with_tails()});
}

template <class Stored>
std::shared_ptr<const Matrix<Stored>> Matrix<Stored>::transposed() const {
    if (transposed_) {
        return transposed_;
    }
    auto result = std::make_shared<Matrix>(context_, borrows_);
    result->keeps_digits_ = keeps_digits_;
    result->fits_float_ = fits_float_;
    result->ghosts_ = ghosts_ ? ghosts_->transposed(rows()) : nullptr;
    DeviceCsr block = transposed_block();
    if (keeps_digits_) {
        result->keep(block.view());
    } else {
        result->copy(block.view(), exact_.columns, rows());
    }
    if (result->exact_.slices == nullptr) {
        result->own_rows_ = std::move(block);
    }
    transposed_ = result;
    return result;
}

template class Matrix<float>;
template class Matrix<double>;

}  // namespace wavelane::linalg
