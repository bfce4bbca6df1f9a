#pragma once

#include <cstdlib>
#include <memory>

#include "direct/fronts/lanes.hpp"

namespace wavelane::direct {

/// Aligned to a line, for std::free. Large blocks are in huge pages where those are quicker to get,
/// which so many threads try. Throws std::bad_alloc.
void* allocate_lines(Offset count, int threads);

/// Its lines start uninitialised. One more than were asked for may be read.
template <class Scalar>
class LineArray {
public:
    explicit LineArray(Offset count, int threads = 1)
        : memory_(allocate_lines(count + 1, threads)) {}

    [[nodiscard]] Line<Scalar>* data() const { return static_cast<Line<Scalar>*>(memory_.get()); }

private:
    struct Free {
        void operator()(void* memory) const { std::free(memory); }
    };
    std::unique_ptr<void, Free> memory_;
};

}  // namespace wavelane::direct
