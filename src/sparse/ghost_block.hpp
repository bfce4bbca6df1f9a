#pragma once

#include <memory>

#include "sparse/sharing.hpp"

namespace wavelane::sparse {

/// The entries of a rank's rows that lie in other ranks' columns, and the halo that they need.
class GhostBlock {
public:
    /// Collective. The entries have global columns. Null for a lone process.
    static std::shared_ptr<GhostBlock> of(const Context& context, const comm::Ownership& columns,
                                          std::vector<Entry> entries);
    /// The same for entries that are in the order of their rows, and have local columns.
    static std::shared_ptr<GhostBlock> of(device::Executor& device, const Sharing& sharing,
                                          const std::vector<Entry>& entries);

    GhostBlock(device::Executor& device, const Sharing& sharing, const std::vector<Entry>& entries);

    /// Brings the block from a device's builder to that device.
    void move_to(device::Executor& device);

    /// Fetches the ghosts of x while `multiply_own(dot)` launches the product with the rank's own
    /// columns, and then adds their part to the target and to `dot`, which may be null.
    template <class T, class Multiply>
    void multiply(const T* x, int width, const kernels::GhostTarget<T>& target, double* dot,
                  const Multiply& multiply_own) {
        if (ghosts_.size() < Offset{pattern_.ghosts} * width) {
            ghosts_ = {*device_, Offset{pattern_.ghosts} * width};
        }
        T* ghosts = reinterpret_cast<T*>(ghosts_.data());
        double* own_dot = dots_.data();
        halo_.start(x, ghosts, width);
        multiply_own(rows_.size() > 0 ? own_dot : dot);
        halo_.finish();
        if (rows_.size() > 0) {
            device_->launch(
                static_cast<Index>(rows_.size() * width),
                kernels::AddGhostProducts<T>{rows_.data(), offsets_.data(), columns_.data(),
                                             values_.data(), nonzeros(), ghosts, width, target,
                                             own_dot, dot != nullptr ? dot : own_dot + 1});
        }
    }

    /// The ghosts' part alone.
    template <class T>
    void add_product(const T* x, const kernels::GhostTarget<T>& target) {
        multiply(x, 1, target, nullptr, [](double* /*dot*/) {});
    }

    [[nodiscard]] Offset nonzeros() const { return values_.size(); }
    [[nodiscard]] Offset bytes() const {
        return rows_.bytes() + offsets_.bytes() + columns_.bytes() + values_.bytes();
    }

private:
    device::Executor* device_;
    comm::Communicator comm_;
    comm::HaloPattern pattern_;
    comm::Halo halo_;
    Buffer<Index> rows_;
    Buffer<Offset> offsets_;
    Buffer<Index> columns_;
    Buffer<double> values_;
    Buffer<double> ghosts_;
    Buffer<double> dots_;  ///< That of the own columns, and a place for one that nobody wants.
};

}  // namespace wavelane::sparse
