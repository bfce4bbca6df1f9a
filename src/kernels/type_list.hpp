#pragma once

#include <array>
#include <cstdint>
#include <string_view>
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

    /// Changes with the names, order and sizes of the kernels, which exposes a stale plugin.
    static constexpr std::uint64_t signature() {
        std::uint64_t hash = 0;
        [[maybe_unused]] const auto add = [&hash](std::string_view name, std::size_t size) {
            for (const char letter : name) {
                hash = hash * 131 + static_cast<unsigned char>(letter);
            }
            hash = hash * 131 + size;
        };
        (add(Kernels::name, sizeof(Kernels)), ...);
        return hash;
    }
};

}  // namespace wavelane::kernels
