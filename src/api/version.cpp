#include "wavelane/version.hpp"

namespace wavelane {

std::string_view version() {
    return WAVELANE_VERSION;
}

}  // namespace wavelane
