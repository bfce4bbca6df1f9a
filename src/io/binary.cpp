#include "io/binary.hpp"

#include <fmt/core.h>

#include <cmath>

namespace wavelane::io {

void read_values(InputStream& input, std::int64_t claimed, ValueType type, std::endian order,
                 DealtList<double>& values) {
    for (std::int64_t k = 0; k < claimed; ++k) {
        const std::string_view bytes = input.take(type.bytes);
        if (bytes.size() < type.bytes) {
            input.fail_truncated(k, claimed, "values");
        }
        const double value = type.to_double(bytes, order);
        if (!std::isfinite(value)) {
            input.fail(fmt::format("value {} is {}, not a finite number", k + 1, value),
                       "remove NaN and infinity where the file is made");
        }
        values.append(claimed, value);
    }
}

}  // namespace wavelane::io
