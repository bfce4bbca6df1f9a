#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "io/row_split.hpp"

namespace wavelane::io {

/// Gives all ranks the bytes that the first one reads. Its calls are collective.
class Relay {
public:
    /// Fills the span, unless the file ends, and returns the count. Only rank 0 calls it.
    using Read = std::function<std::size_t(std::span<char>)>;

    explicit Relay(comm::Communicator comm) : comm_(std::move(comm)) {}

    /// The next bytes, at most `count` and none only at the end of the file.
    std::string next(std::size_t count, const Read& read);

    /// The bytes in a window that is counted from the next one, as far as there are any. The ranks
    /// take turns to keep what is passed over.
    std::string look_ahead(Window ahead, const Read& read);

private:
    static constexpr Offset block_bytes = Offset{1} << 16;

    [[nodiscard]] int keeper(Offset block) const { return static_cast<int>(block % comm_.size()); }
    [[nodiscard]] std::string fresh(std::size_t count, const Read& read) const;
    [[nodiscard]] std::string recall(Window bytes) const;

    comm::Communicator comm_;
    Window kept_;  ///< What is still unread of all the bytes that were ever kept.
    std::map<Offset, std::string> blocks_;
};

}  // namespace wavelane::io
