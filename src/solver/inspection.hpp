#pragma once

#include <type_traits>
#include <vector>

#include "linalg/index_map.hpp"

namespace wavelane::solver {

/// Lends a device's arrays to its builder, for a kernel that inspects them.
class Inspection {
public:
    /// Where the builder is not the device itself, the time is added to `seconds`.
    Inspection(device::Executor& device, double& seconds) : device_(device), seconds_(seconds) {}
    Inspection(const Inspection&) = delete;
    Inspection& operator=(const Inspection&) = delete;
    ~Inspection() { seconds_ += copies_.empty() ? 0 : watch_.seconds(); }

    template <class T>
    T* take(T* array, Offset size) {
        if (device_.traits().runs_setup || array == nullptr) {
            return array;
        }
        auto* copy = static_cast<std::remove_const_t<T>*>(
            copies_.emplace_back(device_.builder().allocate(size * sizeof(T))).get());
        device_.copy(copy, array, size);
        return copy;
    }
    kernels::AnyVector take(kernels::AnyVector vector, Offset size) {
        return vector.doubles() != nullptr ? kernels::AnyVector(take(vector.doubles(), size))
                                           : kernels::AnyVector(take(vector.floats(), size));
    }
    kernels::Csr take(kernels::Csr matrix) {
        matrix.offsets = take(matrix.offsets, matrix.rows);
        matrix.ends = take(matrix.ends, matrix.rows);
        matrix.columns = take(matrix.columns, matrix.nonzeros);
        matrix.values = take(matrix.values, matrix.nonzeros);
        return matrix;
    }

private:
    device::Executor& device_;
    double& seconds_;
    device::Stopwatch watch_;
    std::vector<device::Executor::Memory> copies_;
};

}  // namespace wavelane::solver
