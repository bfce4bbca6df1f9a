#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "cpu/team.hpp"
#include "kernels/amr/octet_sweep.hpp"

namespace wavelane::cpu {

/// One thread's share of stages that are nearly in place. A tile's result goes to the slot that was
/// vacated last, which is still in the cache. That saves a third of the traffic to main memory, and
/// little more than one copy of the field has to fit in the cache.
class RecyclingPart {
public:
    /// Where each tile of the launch is.
    using Places = std::vector<double*>;

    RecyclingPart() = default;
    RecyclingPart(const kernels::amr::Stages& stages, Part part, Places& places)
        : part_(part), blocks_(stages.blocks), cells_(stages.block.cells()), field_(stages.field) {
        for (Index item = part.end - 1; item >= part.first; --item) {
            places[item] = home(item);
            vacant_.push_back(stages.spare + item * cells_);
            vacated_.emplace_back(last_reader(stages.links, item), item);
        }
        std::ranges::sort(vacated_);
    }

    /// Calls `update(item, placement)` for the part's tiles. All parts must have finished the
    /// sweep before.
    template <class Update>
    void sweep(const Places& before, Places& after, Update& update) {
        vacant_.insert(vacant_.end(), shared_.begin(), shared_.end());
        shared_.clear();
        auto leaving = vacated_.begin();
        double* result = take_slot();
        for (Index item = part_.first; item < part_.end; ++item) {
            double* next_result = item + 1 < part_.end ? take_slot() : result;
            const double* later = before[std::min(item + 2, part_.end - 1)];
            const kernels::amr::Placement placement{&before[item - item % blocks_], result,
                                                    later - before[item], next_result - result};
            update(item, &placement);
            after[item] = std::exchange(result, next_result);
            for (; leaving != vacated_.end() && leaving->first == item; ++leaving) {
                vacant_.push_back(before[leaving->second]);
            }
        }
        for (; leaving != vacated_.end(); ++leaving) {
            shared_.push_back(before[leaving->second]);
        }
    }

    /// Puts the tiles back in the field, by way of the spare array for those that are in the way.
    void return_home(Places& places) {
        const auto is_in_field = [this](const double* slot) {
            return !std::less()(slot, home(part_.first)) && std::less()(slot, home(part_.end));
        };
        vacant_.insert(vacant_.end(), shared_.begin(), shared_.end());
        std::erase_if(vacant_, is_in_field);
        for (Index item = part_.first; item < part_.end; ++item) {
            if (is_in_field(places[item])) {
                double* slot = take_slot();
                std::copy_n(std::exchange(places[item], slot), cells_, slot);
            }
        }
        for (Index item = part_.first; item < part_.end; ++item) {
            std::copy_n(places[item], cells_, home(item));
        }
    }

private:
    [[nodiscard]] double* home(Index item) const { return field_ + item * cells_; }

    double* take_slot() {
        double* slot = vacant_.back();
        vacant_.pop_back();
        return slot;
    }

    /// The last tile of a sweep that reads this one, or the part's end if another part does.
    [[nodiscard]] Index last_reader(const kernels::amr::Link* links, Index item) const {
        const Index block = item % blocks_;
        Index last = item;
        for (int face = 0; face < kernels::amr::faces; ++face) {
            const kernels::amr::Link& link = links[Offset{block} * kernels::amr::faces + face];
            for (int k = 0; k < (link.across == kernels::amr::Across::finer ? 4 : 1); ++k) {
                const Index reader = item - block + link.blocks[k];
                last = std::max(last, reader < part_.first ? part_.end : reader);
            }
        }
        return std::min(last, part_.end);
    }

    Part part_{};
    Index blocks_ = 0;
    Offset cells_ = 0;
    double* field_ = nullptr;
    std::vector<std::pair<Index, Index>> vacated_;  ///< After which tile, and whose slot.
    std::vector<double*> vacant_;
    std::vector<double*> shared_;  ///< Vacant once the other parts have finished the sweep too.
};

}  // namespace wavelane::cpu
