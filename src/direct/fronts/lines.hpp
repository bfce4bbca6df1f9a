#pragma once

#include <sys/mman.h>

#include <memory>
#include <new>

#include "direct/fronts/lanes.hpp"

namespace wavelane::direct {

/// An uninitialised array of lines. A large one asks for huge pages, as faults of small ones would
/// take longer than the factorisation of a mesh in 2D.
template <class Scalar>
class Lines {
public:
    explicit Lines(Offset count) {
        constexpr std::size_t huge_page = std::size_t{2} << 20U;
        const std::size_t bytes = count * line_bytes;
        const std::size_t unit = bytes < huge_page / 2 ? line_bytes : huge_page;
        const std::size_t rounded = (bytes / unit + 1) * unit;
        memory_.reset(std::aligned_alloc(unit, rounded));
        if (!memory_) {
            throw std::bad_alloc();
        }
        if (unit == huge_page) {
            madvise(memory_.get(), rounded, MADV_HUGEPAGE);
        }
    }

    /// A line more than was asked for may be read.
    [[nodiscard]] Line<Scalar>* data() const { return static_cast<Line<Scalar>*>(memory_.get()); }

private:
    struct Free {
        void operator()(void* memory) const { std::free(memory); }
    };
    std::unique_ptr<void, Free> memory_;
};

}  // namespace wavelane::direct
