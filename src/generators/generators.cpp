#include "generators/generators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "io/text.hpp"
#include "wavelane/error.hpp"

namespace wavelane::generators {
namespace {

struct Generator {
    std::string_view name;
    Problem (*run)(Index n);
    Index largest_size;
};

/// The largest n for which `rows(n)` is within the limit on rows.
template <typename Rows>
consteval Index largest_size(Rows rows) {
    Index n = 1;
    while (rows(Offset{n} + 1) <= max_rows) {
        ++n;
    }
    return n;
}

constexpr Index largest_square = largest_size([](Offset n) { return n * n; });
constexpr Index largest_cube = largest_size([](Offset n) { return n * n * n; });
constexpr Index largest_solid = largest_size([](Offset n) { return 3 * n * (n + 1) * (n + 1); });

constexpr std::array known_generators{
    Generator{"laplace2d", laplace2d, largest_square},
    Generator{"laplace3d", laplace3d, largest_cube},
    Generator{"brick3d", brick3d, largest_cube},
    Generator{"varcoef3d", varcoef3d, largest_cube},
    Generator{"aniso2d", aniso2d, largest_square},
    Generator{"checker3d", checker3d, largest_cube},
    Generator{"elasticity3d", elasticity3d, largest_solid},
    Generator{"groundwater", groundwater, largest_cube},
    Generator{"fem2d", fem2d, largest_square},
    Generator{"fem3d", fem3d, largest_cube},
};

const Generator* find_generator(std::string_view name) {
    const auto* found = std::ranges::find(known_generators, name, &Generator::name);
    return found == known_generators.end() ? nullptr : found;
}

std::string generator_names() {
    std::string names;
    for (const Generator& generator : known_generators) {
        names += fmt::format("{}{}:N", names.empty() ? "" : ", ", generator.name);
    }
    return names;
}

}  // namespace

bool looks_like_generator(std::string_view source) {
    const std::string_view name = source.substr(0, source.find(':'));
    const bool has_size = name.size() < source.size();
    return find_generator(name) != nullptr ||
           (has_size && source.find_first_of("./\\") == std::string_view::npos);
}

Problem generate(std::string_view source) {
    const std::string_view name = source.substr(0, source.find(':'));
    const Generator* generator = find_generator(name);
    if (generator == nullptr) {
        throw InputError(fmt::format("{} is neither a file nor a generator; the generators are {}",
                                     io::quote(source), generator_names()));
    }
    const std::string_view size = source.substr(std::min(name.size() + 1, source.size()));
    const char* end = size.data() + size.size();
    Index n = 0;
    if (std::from_chars(size.data(), end, n).ptr != end || n < 1 || n > generator->largest_size) {
        throw InputError(
            fmt::format("{}: the size must be a whole number from 1 to {}; write it like {}:32",
                        io::quote(source), generator->largest_size, name));
    }
    return generator->run(n);
}

}  // namespace wavelane::generators
