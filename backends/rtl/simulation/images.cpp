#include "rtl/simulation/simulator.hpp"

namespace wavelane::rtl {

std::unique_ptr<Model> make_model(Image image) {
#define WAVELANE_RTL_MAKER(name) make_##name##_model,
    constexpr std::array makers{WAVELANE_RTL_IMAGES(WAVELANE_RTL_MAKER)};
#undef WAVELANE_RTL_MAKER
    return makers.at(static_cast<std::size_t>(image))();
}

}  // namespace wavelane::rtl
