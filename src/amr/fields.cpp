#include "amr/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "amr/random.hpp"
#include "device/capacity.hpp"
#include "kernels/amr/list.hpp"
#include "wavelane/error.hpp"

namespace wavelane::amr {
namespace {

using device::Buffer;

/// Fills one tile, x outermost, and returns the exact sum of the numbers that it drew.
std::uint64_t fill_tile(const BlockShape& shape, GlibcRandom& random, double* tile) {
    std::uint64_t sum = 0;
    for (int x = 0; x < shape.axis(0).cells(); ++x) {
        for (int y = 0; y < shape.axis(1).cells(); ++y) {
            for (int z = 0; z < shape.axis(2).cells(); ++z) {
                const std::uint32_t number = random.next();
                tile[shape.at(x, y, z)] = number / double{GlibcRandom::largest};
                sum += number;
            }
        }
    }
    return sum;
}

}  // namespace

Fields::Fields(device::Executor& device, const AmrOptions& options)
    : device_(device),
      shape_{options.cells[0] / 2, options.cells[1] / 2, options.cells[2] / 2},
      variables_(options.num_vars),
      in_one_batch_(options.schedule != AmrSchedule::all_blocks) {}

Offset Fields::batch_cells() const {
    // Both copies then take 2 MB of a thread's cache.
    constexpr Offset cells_per_worker = Offset{1} << 17U;
    // A launch then lasts far longer than it takes to start.
    constexpr Offset cells_per_lane = 32;
    constexpr Offset cells_elsewhere = Offset{1} << 26U;
    const device::Traits& traits = device_.traits();
    if (traits.serial_workers > 0) {
        return cells_per_worker * traits.serial_workers;
    }
    return traits.busy_lanes > 0 ? cells_per_lane * traits.busy_lanes : cells_elsewhere;
}

int Fields::batch_width(double blocks) const {
    if (in_one_batch_) {
        return variables_;
    }
    // A thread takes whole tiles. It does best with whole variables, if their spare copies are few.
    constexpr double tiles_per_worker = 8;
    constexpr double variables_per_spare = 8;
    const double workers = std::max(device_.traits().serial_workers, 1);
    double width = std::floor(static_cast<double>(batch_cells()) / (blocks * shape_.cells()));
    if (width < workers && variables_per_spare * workers <= variables_) {
        width = workers;
    } else if (width < workers && blocks < tiles_per_worker * workers) {
        width = std::ceil(workers / (blocks < workers ? blocks : workers / 2));
    } else if (width >= workers && width < variables_) {
        width -= std::fmod(width, workers);
    }
    return static_cast<int>(std::clamp<double>(width, 1, variables_));
}

void Fields::require_room(double blocks) const {
    constexpr double link_bytes = kernels::amr::faces * sizeof(Link);
    constexpr double mesh_bytes = 2 * link_bytes;
    constexpr const char* remedy = "Use fewer levels, roots or variables, or smaller blocks.";
    const int width = batch_width(blocks);
    const double copies = variables_ + std::min(2.0 * width, 1.0 * variables_);
    const std::string what =
        fmt::format("A mesh of {:.0f} block{}", blocks, blocks == 1 ? "" : "s");
    const double block_bytes = copies * shape_.cells() * sizeof(double) + link_bytes +
                               (device_.traits().shares_host_memory ? mesh_bytes : 0);
    device::require_memory(device_, blocks * block_bytes, what, remedy);
    device::require_host_memory(blocks * mesh_bytes, what, remedy);
    if (blocks * width > std::numeric_limits<Index>::max()) {
        throw InputError(fmt::format("{} has too many variables for one launch. {}", what, remedy));
    }
}

Buffer<double> Fields::allocate(int variables, Offset blocks) const {
    return {device_, variables * blocks * shape_.cells()};
}

std::vector<double> Fields::fill_roots(Index roots, Index roots_per_rank) {
    blocks_ = roots;
    const int width = batch_width(roots);
    for (Offset first = 0; first < variables_; first += width) {
        const auto count = static_cast<int>(std::min<Offset>(width, variables_ - first));
        batches_.push_back({static_cast<int>(first), count, allocate(count, roots)});
    }

    // The sequence runs through all variables of a root, so a few roots at a time go via the host.
    constexpr Offset staged_cells = Offset{1} << 21U;
    const Offset cells = shape_.cells();
    const auto chunk =
        static_cast<Index>(std::clamp<Offset>(staged_cells / (cells * variables_), 1, roots));
    const bool whole_roots = cells * variables_ <= staged_cells;
    std::vector<double> staged(whole_roots ? chunk * cells * variables_ : cells);
    std::vector<double> sums(variables_);
    GlibcRandom random;
    for (Index root = 0; root < roots; ++root) {
        const Index first = root - root % chunk;
        const Index count = std::min(chunk, roots - first);
        if (root % roots_per_rank == 0) {
            random = GlibcRandom();
        }
        for (int variable = 0; variable < variables_; ++variable) {
            const Offset tile = whole_roots ? Offset{variable} * count + root - first : 0;
            sums[variable] +=
                static_cast<double>(fill_tile(shape_, random, &staged[tile * cells])) /
                GlibcRandom::largest;
            if (!whole_roots) {
                device_.copy(find(variable) + root * cells, staged.data(), cells);
            }
        }
        if (whole_roots && root + 1 == first + count) {
            upload(first, count, staged.data());
        }
    }
    return sums;
}

void Fields::upload(Index first_block, Index count, const double* values) {
    const Offset length = Offset{count} * shape_.cells();
    if (count == blocks_) {
        for (const Batch& batch : batches_) {
            device_.copy(batch.values.data(), values + batch.first * length, batch.values.size());
        }
        return;
    }
    for (int variable = 0; variable < variables_; ++variable) {
        device_.copy(find(variable) + Offset{first_block} * shape_.cells(),
                     values + variable * length, length);
    }
}

double* Fields::find(int variable) const {
    const Batch& batch = batches_[variable / batches_.front().variables];
    return batch.values.data() + Offset{variable - batch.first} * blocks_ * shape_.cells();
}

std::vector<double> Fields::download(int variable) const {
    return device::to_host(device_, find(variable), Offset{blocks_} * shape_.cells());
}

void Fields::regrid(std::span<const Pass> passes) {
    if (passes.empty()) {
        return;
    }
    std::vector<Buffer<kernels::amr::Origin>> tables;
    Offset most_blocks = 0;
    for (const Pass& pass : passes) {
        tables.emplace_back(device_, std::span(pass));
        most_blocks = std::max(most_blocks, tables.back().size());
    }
    const auto transfer = [&](std::size_t pass, int variables, const double* from, double* to) {
        const auto before = static_cast<Index>(pass == 0 ? blocks_ : tables[pass - 1].size());
        const auto after = static_cast<Index>(tables[pass].size());
        device_.launch(variables * after, kernels::amr::Transfer{shape_, tables[pass].data(),
                                                                 before, after, from, to});
    };

    // Each new batch goes through all passes, and old batches are released as they are used up.
    const int width = batch_width(static_cast<double>(most_blocks));
    std::vector<Batch> batches;
    auto old = batches_.begin();
    for (int variable = 0; variable < variables_;) {
        const int count = std::min(width, variables_ - variable);
        Batch batch{variable, count, allocate(count, tables[0].size())};
        while (variable < batch.first + count) {
            const int old_end = old->first + old->variables;
            const int taken = std::min(batch.first + count, old_end) - variable;
            transfer(
                0, taken, find(variable),
                batch.values.data() + (variable - batch.first) * tables[0].size() * shape_.cells());
            variable += taken;
            if (variable == old_end) {
                (old++)->values = {};
            }
        }
        for (std::size_t pass = 1; pass < passes.size(); ++pass) {
            Buffer<double> next = allocate(count, tables[pass].size());
            transfer(pass, count, batch.values.data(), next.data());
            batch.values = std::move(next);
        }
        batches.push_back(std::move(batch));
    }
    batches_ = std::move(batches);
    blocks_ = static_cast<Index>(tables.back().size());
}

State::State(Device started, AmrOptions chosen)
    : device(std::move(started)),
      options(std::move(chosen)),
      fields(device::executor_of(device), options),
      mesh(options, [this](double blocks) {
          require_within_limit(options, blocks);
          fields.require_room(blocks);
      }) {}

}  // namespace wavelane::amr
