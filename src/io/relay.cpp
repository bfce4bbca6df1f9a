#include "io/relay.hpp"

namespace wavelane::io {

std::string Relay::next(std::size_t count, const Read& read) {
    if (kept_.count() == 0) {
        return fresh(count, read);
    }
    std::string bytes = recall({kept_.first, kept_.first + static_cast<Offset>(count)});
    kept_.first += std::ssize(bytes);
    blocks_.erase(blocks_.begin(), blocks_.lower_bound(kept_.first / block_bytes));
    return bytes;
}

std::string Relay::look_ahead(Window ahead, const Read& read) {
    // Only the file's last block is short.
    while (kept_.count() < ahead.end && kept_.end % block_bytes == 0) {
        std::string bytes = fresh(block_bytes, read);
        if (bytes.empty()) {
            break;
        }
        const Offset block = kept_.end / block_bytes;
        kept_.end += std::ssize(bytes);
        if (keeper(block) == comm_.rank()) {
            blocks_[block] = std::move(bytes);
        }
    }
    return recall(ahead.after(kept_.first));
}

std::string Relay::fresh(std::size_t count, const Read& read) const {
    std::string bytes;
    comm_.together([&] {
        if (comm_.rank() == 0) {
            bytes.resize(count);
            bytes.resize(read(bytes));
        }
    });
    comm_.broadcast(bytes);
    return bytes;
}

std::string Relay::recall(Window bytes) const {
    std::string all;
    for (Offset next = bytes.first; next < std::min(bytes.end, kept_.end);) {
        const Offset block = next / block_bytes;
        std::string piece;
        if (keeper(block) == comm_.rank()) {
            piece = blocks_.at(block).substr(next % block_bytes, bytes.end - next);
        }
        comm_.broadcast(piece, keeper(block));
        all += piece;
        next += std::ssize(piece);
    }
    return all;
}

}  // namespace wavelane::io
