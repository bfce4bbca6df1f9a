#include "rtl/kernels/ghost_plan.hpp"

namespace wavelane::rtl {

using namespace kernels::amr;

GhostPlan::GhostPlan(const Sweep& sweep) : sweep_(sweep) {
    std::uint32_t line = 0;
    for (Index block = 0; block < sweep.blocks; ++block) {
        for (int face = 0; face < faces; ++face) {
            if (sweep.stencil.uses(face / 2)) {
                plan({block, face, line});
                line += (sweep.block.face_cells(face / 2) - 1) / line_words + 1;
            }
        }
        lines_of_block_ = block == 0 ? line : lines_of_block_;
    }
}

void GhostPlan::plan(const Face& face) {
    const Link& link = sweep_.links[Offset{sweep_.first_block + face.block} * faces + face.face];
    const auto add = [&](Index source, Reader reader, int quarter) {
        const int shown = link.across == Across::boundary ? face.face : face.face ^ 1;
        jobs_.emplace(source, GhostJob{face.line, static_cast<std::uint8_t>(shown), reader,
                                       static_cast<std::uint8_t>(quarter)});
    };
    switch (link.across) {
        case Across::boundary:
        case Across::equal:
            add(link.blocks[0], Reader::equal, 0);
            break;
        case Across::coarser:
            add(link.blocks[0], Reader::finer, link.quarter);
            break;
        case Across::finer:
            for (int quarter = 0; quarter < 4; ++quarter) {
                add(link.blocks[quarter], Reader::coarser, quarter);
            }
            break;
        case Across::given:
        case Across::given_coarser:
            given_.push_back(face);
    }
}

std::vector<GhostPlan::Run> GhostPlan::sources() const {
    // A run of its own would take about as long to fill and drain as so many cells to read.
    constexpr Offset cells_of_a_start = 4000;
    std::vector<Run> runs;
    Index end = 0;
    for (const auto& [block, job] : jobs_) {
        if (runs.empty() || Offset{block - end} * sweep_.block.cells() > cells_of_a_start) {
            runs.push_back({block, 0});
        }
        end = block + 1;
        runs.back().blocks = end - runs.back().first_block;
    }
    return runs;
}

std::vector<GhostJob> GhostPlan::jobs_of(Run run) const {
    std::vector<GhostJob> list;
    for (Index block = run.first_block; block < run.first_block + run.blocks; ++block) {
        const auto [first, end] = jobs_.equal_range(block);
        if (first == end) {
            list.emplace_back();
        }
        for (auto job = first; job != end; ++job) {
            list.push_back(job->second);
        }
        list.back().ends = GhostJob::ends_tile;
    }
    list.back().ends |= GhostJob::ends_list;
    return list;
}

void GhostPlan::copy_given(int variables, double* ghosts) const {
    for (int variable = 0; variable < variables; ++variable) {
        for (const auto& [block, face, line] : given_) {
            const Tile tile = sweep_.tile(variable * sweep_.blocks + block);
            const int u_half = tile.block.axis(u_axis(face / 2)).half;
            const int v_half = tile.block.axis(v_axis(face / 2)).half;
            double* next = ghosts + (variable * lines_of_variable() + line) * line_words;
            for (int place = 0; place < u_half * v_half; ++place) {
                for (int quarter = 0; quarter < 4; ++quarter) {
                    *next++ = tile.ghost(face, quarter / 2 * u_half + place / v_half,
                                         quarter % 2 * v_half + place % v_half);
                }
            }
        }
    }
}

}  // namespace wavelane::rtl
