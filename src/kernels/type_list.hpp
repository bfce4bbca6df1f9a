#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

namespace wavelane::kernels {

template <class... Kernels>
struct List {
    template <class... Others>
    constexpr List<Kernels..., Others...> operator+(List<Others...> /*others*/) const {
        return {};
    }

    /// The place of a kernel in the list, or -1.
    template <class Kernel>
    static constexpr int find() {
        constexpr std::array<bool, sizeof...(Kernels)> matches{std::is_same_v<Kernel, Kernels>...};
        for (std::size_t place = 0; place < matches.size(); ++place) {
            if (matches[place]) {
                return static_cast<int>(place);
            }
        }
        return -1;
    }
};

}  // namespace wavelane::kernels
