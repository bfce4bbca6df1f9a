#pragma once

#include <cuda_runtime.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace wavelane::cuda {

/// Copies between pageable memory and a card, through pinned buffers. The driver does that too,
/// but with one thread, whose memcpy has a fifth of the link's rate.
class Staging {
public:
    /// Below this, the driver's own staging is as quick.
    static constexpr std::size_t fewest_bytes = std::size_t{256} << 10U;

    Staging() = default;
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    /// The card must be the current one, here and in the calls below.
    ~Staging();

    cudaError_t open(int ordinal, int cores);

    /// Ends any earlier copy, and starts this one. Earlier work on the card's array must be over.
    cudaError_t start(void* to, const void* from, std::size_t bytes, bool to_card);
    /// The calling thread helps with what is left.
    cudaError_t finish();

private:
    /// One thread's buffers: it fills one while the other is on its way.
    struct Lane {
        cudaStream_t stream = nullptr;
        std::array<cudaEvent_t, 2> moved{};
        std::array<std::byte*, 2> buffers{};
    };
    struct Piece {
        std::size_t first;
        std::size_t bytes;
    };

    Piece next_piece();
    cudaError_t run(const Lane& lane);
    cudaError_t upload(const Lane& lane);
    cudaError_t download(const Lane& lane);

    int ordinal_ = 0;
    std::byte* pinned_ = nullptr;
    std::vector<Lane> lanes_;
    std::vector<std::future<cudaError_t>> helpers_;
    std::byte* to_ = nullptr;
    const std::byte* from_ = nullptr;
    std::size_t bytes_ = 0;
    std::size_t piece_bytes_ = 0;
    bool to_card_ = false;
    std::atomic<std::size_t> taken_ = 0;
};

}  // namespace wavelane::cuda
