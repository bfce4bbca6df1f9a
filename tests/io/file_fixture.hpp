#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "wavelane/error.hpp"
#include "wavelane/problem.hpp"

namespace wavelane::test {

using Dense = std::vector<std::vector<double>>;

/// The matrix row by row, after checking that its columns ascend.
inline Dense dense(const CsrMatrix& matrix) {
    Dense rows(matrix.rows(), std::vector<double>(matrix.column_count));
    for (Index i = 0; i < matrix.rows(); ++i) {
        Index previous = -1;
        for (Offset k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
            EXPECT_GT(matrix.columns[k], previous) << "in row " << i;
            previous = matrix.columns[k];
            rows[i].at(previous) = matrix.values[k];
        }
    }
    return rows;
}

inline Dense columns_of(const Vectors& vectors) {
    Dense columns;
    for (Index k = 0; k < vectors.count; ++k) {
        columns.emplace_back(vectors.column(k).begin(), vectors.column(k).end());
    }
    return columns;
}

/// The message of the exception that `action` throws.
template <typename Exception = InputError, typename Action>
std::string refusal(Action action) {
    try {
        action();
    } catch (const Exception& error) {
        return error.what();
    }
    return "nothing was refused";
}

inline std::string contents(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

/// A file's content and a part of the message that should refuse it.
struct BadFile {
    std::string content;
    std::string message;
};

/// Runs each test inside a folder of its own.
class FileFixture : public testing::Test {
protected:
    void SetUp() override {
        std::string name = testing::TempDir() + "wavelane-io-XXXXXX";
        ASSERT_NE(mkdtemp(name.data()), nullptr);
        folder_ = std::filesystem::absolute(name);
        std::filesystem::current_path(folder_);
    }
    void TearDown() override {
        std::filesystem::current_path(original_folder_);
        std::filesystem::remove_all(folder_);
    }

    static std::string file(const std::string& content, const std::string& name = "input") {
        std::filesystem::remove(name);  // Overwriting makes some file systems wait for the disk.
        std::ofstream(name, std::ios::binary) << content;
        return name;
    }
    static Problem load(const std::string& content) { return load_problem(file(content)); }
    static Dense matrix_in(const std::string& content) { return dense(load(content).matrix); }
    static Dense vectors_in(const std::string& content) {
        return columns_of(read_vectors(file(content)));
    }

    static void expect_refused_as_matrix(const std::vector<BadFile>& files) {
        for (const BadFile& bad : files) {
            EXPECT_THAT(refusal([&] { load(bad.content); }), testing::HasSubstr(bad.message));
        }
    }
    static void expect_refused_as_vectors(const std::vector<BadFile>& files) {
        for (const BadFile& bad : files) {
            EXPECT_THAT(refusal([&] { vectors_in(bad.content); }), testing::HasSubstr(bad.message));
        }
    }

private:
    std::filesystem::path original_folder_ = std::filesystem::current_path();
    std::filesystem::path folder_;
};

}  // namespace wavelane::test
