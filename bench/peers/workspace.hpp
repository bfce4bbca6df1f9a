#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <utility>
#include <vector>

#include "wavelane/matrix.hpp"

namespace wavelane::bench {

inline constexpr double tolerance = 1e-8;

/// What the solvers run on.
struct Hardware {
    int cores = 2;  ///< Threads for AMGCL, ranks for hypre, and either for wavelane.
    bool gpu = false;
};

struct Shape {
    Index rows = 0;
    int block_size = 1;
    Index near_nullspace_count = 0;
};

/// What a solver's process reports on itself.
struct Measurement {
    double setup_seconds = 0;
    double solve_seconds = 0;
    double upload_seconds = 0;  ///< To and from a GPU. It is no part of the total.
    std::int64_t iterations = 0;
    std::int64_t idle_bytes = 0;  ///< Resident once its runtime has started, before any data.
    std::int64_t peak_bytes = 0;

    [[nodiscard]] double total_seconds() const { return setup_seconds + solve_seconds; }
    [[nodiscard]] std::int64_t memory_bytes() const { return peak_bytes - idle_bytes; }
};

/// A file of raw values, so that a process can read its own part and hold nothing else.
template <typename T>
class ArrayFile {
public:
    explicit ArrayFile(std::filesystem::path path) : path_(std::move(path)) {}

    void write(std::span<const T> values) const { put(values, std::ios::trunc); }
    void append(std::span<const T> values) const { put(values, std::ios::app); }

    [[nodiscard]] std::vector<T> read(std::int64_t first, std::int64_t last) const {
        std::vector<T> values(last - first);
        std::ifstream file(path_, std::ios::binary);
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file.seekg(first * value_bytes);
        file.read(reinterpret_cast<char*>(values.data()), (last - first) * value_bytes);
        return values;
    }
    [[nodiscard]] std::vector<T> read() const {
        return read(0, static_cast<std::int64_t>(std::filesystem::file_size(path_)) / value_bytes);
    }

private:
    static constexpr std::int64_t value_bytes = sizeof(T);

    void put(std::span<const T> values, std::ios::openmode mode) const {
        std::ofstream file(path_, std::ios::binary | mode);
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file.write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * value_bytes);
        file.close();
    }

    std::filesystem::path path_;
};

/// The folder through which the benchmark hands a system to a solver and gets the answer back.
struct Workspace {
    std::filesystem::path folder;
    ArrayFile<Hardware> hardware{folder / "hardware"};
    ArrayFile<Shape> shape{folder / "shape"};
    ArrayFile<Offset> row_offsets{folder / "row_offsets"};
    ArrayFile<Index> columns{folder / "columns"};
    ArrayFile<double> values{folder / "values"};
    ArrayFile<double> near_nullspace{folder / "near_nullspace"};
    ArrayFile<double> rhs{folder / "rhs"};
    ArrayFile<double> solution{folder / "solution"};
    ArrayFile<Measurement> measurement{folder / "measurement"};
};

}  // namespace wavelane::bench
