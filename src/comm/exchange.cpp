#include "comm/exchange.hpp"

#include "device/buffer.hpp"

namespace wavelane::comm {
namespace {

bool mpi_reaches(const device::Executor& device, const Communicator& comm) {
    return device.traits().shares_host_memory ||
           (device.traits().cuda_memory && comm.reaches_cuda());
}

/// Calls `copy(place in the buffer, place among the staged, count)` once for runs that adjoin.
template <class Copy>
void for_each_stretch(const std::vector<Run>& runs, const Copy& copy) {
    Offset staged = 0;
    for (std::size_t next = 0; next < runs.size();) {
        const Offset first = runs[next].first;
        Offset count = 0;
        for (; next < runs.size() && runs[next].first == first + count; ++next) {
            count += runs[next].count;
        }
        copy(first, staged, count);
        staged += count;
    }
}

/// The runs in which a rank's items lie with the ranks of another ownership.
std::vector<Run> overlaps(const Ownership& own, int rank, const Ownership& other) {
    std::vector<Run> runs;
    for (GlobalIndex item = own.first(rank); item < own.end(rank); item += runs.back().count) {
        const int peer = other.owner(item);
        runs.push_back(
            {peer, item - own.first(rank), std::min(own.end(rank), other.end(peer)) - item});
    }
    return runs;
}

}  // namespace

std::vector<Message> messages_of(const std::vector<Run>& runs, std::size_t item_bytes,
                                 const void* buffer, std::vector<std::byte>* staged) {
    auto* bytes = static_cast<std::byte*>(const_cast<void*>(buffer));
    std::size_t total = 0;
    for (const Run& run : runs) {
        total += run.count * item_bytes;
    }
    if (staged != nullptr && staged->size() < total) {
        staged->resize(total);
    }
    std::vector<Message> messages;
    messages.reserve(runs.size());
    std::size_t used = 0;
    for (const Run& run : runs) {
        messages.push_back(
            {run.rank, staged != nullptr ? staged->data() + used : bytes + run.first * item_bytes,
             run.count * item_bytes});
        used += messages.back().bytes;
    }
    return messages;
}

Exchange Exchange::between(device::Executor& device, const Communicator& comm,
                           const Ownership& from, const Ownership& to) {
    return {device, comm, overlaps(from, comm.rank(), to), overlaps(to, comm.rank(), from)};
}

Exchange::Exchange(device::Executor& device, Communicator comm, std::vector<Run> sends,
                   std::vector<Run> receives)
    : device_(&device),
      comm_(std::move(comm)),
      sends_(std::move(sends)),
      receives_(std::move(receives)),
      direct_(mpi_reaches(device, comm_)) {}

void Exchange::start_bytes(const std::byte* outgoing, std::byte* incoming, std::size_t item_bytes) {
    incoming_ = incoming;
    item_bytes_ = item_bytes;
    const auto sends = messages_of(sends_, item_bytes, outgoing, direct_ ? nullptr : &staged_out_);
    const auto receives =
        messages_of(receives_, item_bytes, incoming, direct_ ? nullptr : &staged_in_);
    if (direct_) {
        device_->wait();
    } else {
        for_each_stretch(sends_, [&](Offset first, Offset staged, Offset count) {
            device_->copy(staged_out_.data() + staged * item_bytes, outgoing + first * item_bytes,
                          count * item_bytes);
        });
    }
    flight_ = comm_.start(sends, receives);
}

void Exchange::finish() {
    comm_.finish(std::move(flight_));
    if (!direct_) {
        for_each_stretch(receives_, [&](Offset first, Offset staged, Offset count) {
            device_->copy(incoming_ + first * item_bytes_, staged_in_.data() + staged * item_bytes_,
                          count * item_bytes_);
        });
    }
}

void sum_on_device(device::Executor& device, const Communicator& comm, double* values,
                   Offset count) {
    if (comm.alone()) {
        return;
    }
    if (mpi_reaches(device, comm)) {
        device.wait();
        comm.reduce(std::span(values, count));
    } else {
        std::vector<double> host = device::to_host(device, values, count);
        comm.reduce(host);
        device.copy(values, host.data(), count);
    }
}

}  // namespace wavelane::comm
