#pragma once

#include "cuda/tuned/amr_layout.cuh"

namespace wavelane::cuda {

/// One thread's view of the tiles that its CUDA block keeps in shared memory, with z running
/// fastest. The thread updates a run of cells along x, and handles one cell of each face.
///
/// A tile posts its faces in the spare array, where its neighbours poll for them. Values are never
/// negative, so the sign of each tells its generation, and neither a flag nor a fence is needed
/// (as in NCCL's low-latency protocol). Generations take turns in two places. One is overwritten
/// only after every neighbour has posted the next, and so has read it.
///
/// `Half` is one of CubeHalves.
template <int Half>
class ResidentTiles : public ResidentLayout {
    using Across = kernels::amr::Across;

public:
    __device__ ResidentTiles(const kernels::amr::Stages& stages, int run, int slots, int variables)
        : stages_(stages),
          run_(Half > 0 ? run_of(block()) : run),
          slots_(slots),
          generation_size_(variables * stages.blocks * block().surface()),
          x_(lane() / area() * run_),
          y_(lane() % area() / side(2)),
          z_(lane() % side(2)) {}

    /// Brings in item `item` of the field, which is tile `tile` of those on the chip.
    __device__ void load(int slot, int tile, int item) const {
        for_own_cells(slot, item, [](double& kept, const double& stored) { kept = stored; });
        if (const int face = lane(); face < faces) {
            const int number = tile % stages_.blocks;
            const kernels::amr::Link& link = stages_.links[number * faces + face];
            int start = block().face_start(link.across == Across::boundary ? face : face ^ 1);
            if (link.across == Across::coarser) {
                const int u = side(kernels::amr::u_axis(face / 2));
                const int v = side(kernels::amr::v_axis(face / 2));
                start += link.quarter / 2 * (u / 2) * v + link.quarter % 2 * (v / 2);
            }
            for (int quarter = 0; quarter < 4; ++quarter) {
                const int other = link.blocks[link.across == Across::finer ? quarter : 0];
                const bool coarser = link.across == Across::coarser;
                routes(slot)[4 * face + quarter] = {
                    coarser, !coarser || quarter == link.quarter,
                    static_cast<unsigned>((tile - number + other) * block().surface() + start)};
            }
        }
        __syncthreads();
    }

    __device__ void store(int slot, int item) const {
        for_own_cells(slot, item, [](const double& kept, double& stored) { stored = kept; });
    }

    /// Posts the faces. Towards a coarser block go the sums that it needs, in their quarter.
    __device__ void send(int slot, int tile, int generation) const {
        volatile double* mail = mail_of(generation) + tile * block().surface() + lane();
        const double sign = sign_of(generation);
#pragma unroll
        for (int face = 0; face < faces; ++face) {
            const int normal = face / 2;
            const FaceCell cell = face_cell(normal);
            if (lane() >= block().face_cells(normal)) {
                continue;
            }
            const int along_u = stride(kernels::amr::u_axis(normal));
            const int along_v = stride(kernels::amr::v_axis(normal));
            const double* layer = cells(slot) + face % 2 * (side(normal) - 1) * stride(normal);
            const Route route = routes(slot)[4 * face + cell.quarter()];
            if (!route.coarser) {
                mail[block().face_start(face)] =
                    copysign(layer[cell.u * along_u + cell.v * along_v], sign);
            } else if (route.sends) {
                const double* fine =
                    layer + 2 * cell.u_in_quarter() * along_u + 2 * cell.v_in_quarter() * along_v;
                mail[block().face_start(face)] = copysign(
                    fine[0] + fine[along_v] + fine[along_u] + fine[along_u + along_v], sign);
            }
        }
    }

    /// Waits for the neighbours' faces, and sweeps the tile in place.
    __device__ void update(int slot, int generation, kernels::amr::Stencil stencil,
                           bool checked) const {
        double ghosts[faces];
        receive(slot, generation, ghosts);
#pragma unroll
        for (int face = 2; face < faces; ++face) {
            if (needs(face)) {
                plane(face)[lane()] = ghosts[face];
            }
        }
        __syncthreads();
        double* own = cells(slot) + x_ * area() + y_ * side(2) + z_;
        double values[longest_run];
        if (has_run()) {
            sweep_run(own, ghosts[0], ghosts[1], stencil, values);
        }
        __syncthreads();
        double total = 0;
        if (has_run()) {
#pragma unroll
            for (int i = 0; i < longest_run; ++i) {
                if (i < run_) {
                    own[i * area()] = values[i];
                    total += values[i];
                }
            }
        }
        if (checked) {
            add_within_warps(total, shared());
        }
        __syncthreads();
    }

    /// Of the tile that was last updated and checked.
    [[nodiscard]] __device__ static double sum() {
        return add_warps(shared());
    }

private:
    struct FaceCell {
        int u;
        int v;
        int u_half;
        int v_half;

        [[nodiscard]] __device__ int quarter() const {
            return (u < u_half ? 0 : 2) + (v < v_half ? 0 : 1);
        }
        [[nodiscard]] __device__ int u_in_quarter() const { return u < u_half ? u : u - u_half; }
        [[nodiscard]] __device__ int v_in_quarter() const { return v < v_half ? v : v - v_half; }
    };

    __device__ static double* shared() {
        return static_cast<double*>(BlockGroup::scratch());
    }
    [[nodiscard]] __device__ double* plane(int face) const {
        return shared() + most_lanes / warp_lanes + block().face_start(face) -
               block().face_start(2);
    }
    [[nodiscard]] __device__ double* cells(int slot) const {
        return shared() + tiles_start(block()) + slot * block().cells();
    }
    [[nodiscard]] __device__ Route* routes(int slot) const {
        return reinterpret_cast<Route*>(shared() + routes_start(block(), slots_)) +
               slot * 4 * faces;
    }
    [[nodiscard]] __device__ double* mail_of(int generation) const {
        return stages_.spare + (generation & 1) * generation_size_;
    }
    __device__ static double sign_of(int generation) {
        return (generation & 2) == 0 ? 1.0 : -1.0;
    }

    __device__ static int lane() {
        return static_cast<int>(threadIdx.x);
    }
    [[nodiscard]] __device__ BlockShape block() const {
        return Half > 0 ? BlockShape{Half, Half, Half} : stages_.block;
    }
    [[nodiscard]] __device__ int side(int axis) const {
        return block().axis(axis).cells();
    }
    [[nodiscard]] __device__ int area() const {
        return block().face_cells(0);
    }
    [[nodiscard]] __device__ int stride(int axis) const {
        return axis == 0 ? area() : (axis == 1 ? side(2) : 1);
    }
    [[nodiscard]] __device__ bool has_run() const {
        return x_ < side(0);
    }

    [[nodiscard]] __device__ FaceCell face_cell(int normal) const {
        const int u_half = block().axis(kernels::amr::u_axis(normal)).half;
        const int v_half = block().axis(kernels::amr::v_axis(normal)).half;
        if (normal == 0) {
            return {y_, z_, u_half, v_half};
        }
        return {lane() / (2 * v_half), lane() % (2 * v_half), u_half, v_half};
    }

    /// Whether this thread fetches a ghost of a face. Those of x stay in its registers.
    [[nodiscard]] __device__ bool needs(int face) const {
        if (face < 2) {
            return x_ == (face == 0 ? 0 : side(0) - run_);
        }
        return lane() < block().face_cells(face / 2);
    }

    template <class Work>
    __device__ void for_own_cells(int slot, int item, const Work& work) const {
        double* stored = stages_.field + Offset{item} * block().cells();
        for (int x = x_; has_run() && x < x_ + run_; ++x) {
            work(cells(slot)[x * area() + y_ * side(2) + z_], stored[block().at(x, y_, z_)]);
        }
    }

    __device__ void receive(int slot, int generation, double (&ghosts)[faces]) const {
        const volatile double* mail = mail_of(generation);
        const double sign = sign_of(generation);
        unsigned places[faces];
        bool coarser[faces];
#pragma unroll
        for (int face = 0; face < faces; ++face) {
            const FaceCell cell = face_cell(face / 2);
            const Route route = routes(slot)[4 * face + cell.quarter()];
            const int row = 2 * cell.v_half;
            coarser[face] = route.coarser;
            places[face] = route.start + (route.coarser ? (cell.u >> 1) * row + (cell.v >> 1)
                                                        : cell.u * row + cell.v);
        }
        for (bool waiting = true; waiting;) {
            int wrong_signs = 0;
#pragma unroll
            for (int face = 0; face < faces; ++face) {
                ghosts[face] = needs(face) ? mail[places[face]] : sign;
                wrong_signs |= __double2hiint(ghosts[face]) ^ __double2hiint(sign);
            }
            waiting = wrong_signs < 0;
        }
#pragma unroll
        for (int face = 0; face < faces; ++face) {
            ghosts[face] = (coarser[face] ? 0.25 : 1.0) * fabs(ghosts[face]);
        }
    }

    /// A factor of 0 or 1 leaves an axis out, and costs nothing in a fused multiply-add.
    __device__ void sweep_run(const double* own, double low_ghost, double high_ghost,
                              kernels::amr::Stencil stencil, double (&values)[longest_run]) const {
        const double* sides[4];
        int steps[4];
#pragma unroll
        for (int face = 2; face < faces; ++face) {
            const int normal = face / 2;
            const int across = side(3 - normal);
            const bool outside = (normal == 1 ? y_ : z_) == face % 2 * (side(normal) - 1);
            sides[face - 2] = outside ? plane(face) + x_ * across + (normal == 1 ? z_ : y_)
                                      : own + (2 * (face % 2) - 1) * stride(normal);
            steps[face - 2] = outside ? across : area();
        }
        const double x = Half > 0 || stencil.uses(0) ? 1 : 0;
        const double y = Half > 0 || stencil.uses(1) ? 1 : 0;
        const double z = Half > 0 || stencil.uses(2) ? 1 : 0;
        const double beyond = needs(1) ? high_ghost : own[run_ * area()];
        double behind = needs(0) ? low_ghost : own[-area()];
        double centre = own[0];
#pragma unroll
        for (int i = 0; i < longest_run; ++i) {
            if (i < run_) {
                const double ahead = i + 1 < run_ ? own[(i + 1) * area()] : beyond;
                double sum = fma(y, sides[0][i * steps[0]], x * behind);
                sum = fma(z, sides[2][i * steps[2]], sum) + centre;
                sum = fma(z, sides[3][i * steps[3]], sum);
                sum = fma(y, sides[1][i * steps[1]], sum);
                values[i] = stencil.scale * fma(x, ahead, sum);
                behind = centre;
                centre = ahead;
            }
        }
    }

    const kernels::amr::Stages& stages_;
    int run_;
    int slots_;
    int generation_size_;
    int x_;  ///< Where the thread's run begins; past the block if it has none.
    int y_;
    int z_;
};

}  // namespace wavelane::cuda
