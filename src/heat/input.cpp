// A grid's field from a file.

#include <fmt/core.h>

#include <utility>

#include "io/format.hpp"
#include "io/matrix_market.hpp"
#include "io/npy.hpp"
#include "io/petsc.hpp"
#include "io/plain_columns.hpp"
#include "wavelane/error.hpp"
#include "wavelane/heat.hpp"

namespace wavelane {
namespace {

io::Table read_table(io::InputStream& input) {
    const io::Format format = io::detect_format(input);
    if (format == io::Format::harwell_boeing) {
        input.fail_file("this is a Harwell-Boeing matrix, not a field",
                        "give .npy, a Matrix Market array or rows of numbers");
    }
    if (format == io::Format::matrix_market) {
        return io::read_matrix_market_vectors(input, std::nullopt);
    }
    if (format == io::Format::petsc) {
        return io::read_petsc_vectors(input);
    }
    return format == io::Format::npy ? io::read_npy(input) : io::read_plain_columns(input);
}

}  // namespace

HeatField read_heat(const std::string& source, const Processes& processes) {
    io::InputStream input(source, {comm::communicator_of(processes)});
    io::Table table = read_table(input);
    if (table.rows != table.count) {
        throw InputError(
            fmt::format("{}: the array is {} x {}; give a square one, of the interior points",
                        source, table.rows, table.count));
    }
    const auto side = static_cast<Index>(table.rows);
    const HeatRows own = heat_rows(side, processes);
    const io::Window window{own.first, own.first + own.count};
    if (table.by_row && !table.has_labels) {
        return {side, std::move(table.values).take(window.times(side))};
    }
    const Vectors columns = io::take_rows(std::move(table), window);
    HeatField field{side, std::vector<double>(columns.values.size())};
    for (Index x = 0; x < side; ++x) {
        for (Index y = 0; y < own.count; ++y) {
            field.values[Offset{y} * side + x] = columns.column(x)[y];
        }
    }
    return field;
}

}  // namespace wavelane
