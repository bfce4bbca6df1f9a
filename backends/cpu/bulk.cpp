#include "cpu/bulk.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

namespace wavelane::cpu {
namespace {

/// Waking a thread costs about as much as a tenth of this.
constexpr std::size_t bytes_per_part = std::size_t{256} << 10U;

int parts_for(const Threads& threads, std::size_t bytes) {
    return static_cast<int>(std::clamp<std::size_t>(bytes / bytes_per_part, 1, threads.count()));
}

/// Calls `work(part, first, count)` for even shares of the items.
template <class Work>
void share_out(Threads& threads, std::size_t items, std::size_t item_bytes, const Work& work) {
    const int parts = parts_for(threads, items * item_bytes);
    const auto run_part = [&](int part) {
        const std::size_t first = items * part / parts;
        work(part, first, items * (part + 1) / parts - first);
    };
    threads.run(parts, static_cast<double>(items * item_bytes), std::cref(run_part));
}

}  // namespace

void zero_bytes(Threads& threads, void* memory, std::size_t bytes) {
    share_out(threads, bytes, 1, [=](int /*part*/, std::size_t first, std::size_t count) {
        std::memset(static_cast<char*>(memory) + first, 0, count);
    });
}

void copy_bytes(Threads& threads, void* to, const void* from, std::size_t bytes) {
    share_out(threads, bytes, 1, [=](int /*part*/, std::size_t first, std::size_t count) {
        std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first, count);
    });
}

void scan_counts(Threads& threads, Offset* counts, Index n) {
    counts[n] = 0;
    const std::size_t items = std::size_t{1} + n;
    std::vector<Offset> starts(parts_for(threads, items * sizeof(Offset)));
    if (starts.size() > 1) {
        share_out(threads, items, sizeof(Offset),
                  [&](int part, std::size_t first, std::size_t count) {
                      starts[part] = std::reduce(counts + first, counts + first + count);
                  });
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Offset{0});
    }
    share_out(threads, items, sizeof(Offset), [&](int part, std::size_t first, std::size_t count) {
        std::exclusive_scan(counts + first, counts + first + count, counts + first, starts[part]);
    });
}

}  // namespace wavelane::cpu
