#pragma once

#include <filesystem>
#include <memory>

#include "rtl/driver/transport.hpp"

namespace wavelane::rtl {

/// The AMD boards that XRT finds. Throws if it can look for none.
int count_xrt_boards();
std::string xrt_board_name(int ordinal);

/// Loads an image that vitis/make-image.sh has built, and returns the transport to it. It looks
/// for the other images in the same folder.
std::unique_ptr<Transport> open_xrt_board(int ordinal, const std::filesystem::path& image);

}  // namespace wavelane::rtl
