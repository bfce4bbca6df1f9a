#include "direct/fronts/line_array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "device/stopwatch.hpp"
#include "direct/fronts/parallel.hpp"

namespace wavelane::direct {
namespace {

constexpr Offset huge_page_bytes = Offset{2} << 20U;
/// The faults of as many bytes in small pages, on a virtual Zen 5 core.
constexpr double seconds_for_small_pages = 1e-3;
/// More than a stray delay.
constexpr double tolerated_seconds_lost = 3e-3;

/// A huge page usually takes a tenth of the time of small ones. But it takes several times as long
/// if the kernel must compact memory for it, or get it back from a virtual machine's host. So the
/// pages are touched by the clock, and the rest stay small once that shows a loss.
void map_huge_pages(char* page, char* end) {
    madvise(page, end - page, MADV_HUGEPAGE);
    for (double lost = 0; page < end && lost < tolerated_seconds_lost; page += huge_page_bytes) {
        const device::Stopwatch watch;
        *static_cast<volatile char*>(page) = 0;
        lost = std::max(lost + watch.seconds() - seconds_for_small_pages, 0.0);
    }
    madvise(page, end - page, MADV_NOHUGEPAGE);
}

}  // namespace

void* allocate_lines(Offset count, int threads) {
    const Offset bytes = count * line_bytes;
    const Offset pages = bytes < huge_page_bytes / 2 ? 0 : (bytes - 1) / huge_page_bytes + 1;
    auto* memory = static_cast<char*>(
        pages == 0 ? std::aligned_alloc(line_bytes, bytes)
                   : std::aligned_alloc(huge_page_bytes, pages * huge_page_bytes));
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    const auto parts = static_cast<Index>(std::min<Offset>(pages, threads));
    for_each_task(parts, threads, [&](Index part) {
        map_huge_pages(memory + pages * part / parts * huge_page_bytes,
                       memory + pages * (part + 1) / parts * huge_page_bytes);
    });
    return memory;
}

}  // namespace wavelane::direct
