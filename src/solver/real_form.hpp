#pragma once

#include <complex>
#include <vector>

#include "comm/communicator.hpp"
#include "linalg/scaling.hpp"

namespace wavelane::solver {

/// A rank's rows of a complex matrix, and those of its real form. Off the diagonal, that leaves out
/// the parts that are zero. Calls are collective, and throw InputError for a malformed matrix.
template <class Column>
class RealForm {
public:
    RealForm(comm::Communicator comm, const BasicComplexView<Column>& matrix);

    /// Takes pairs of parts. Returns whether the real form has kept its pattern and its field.
    bool update(std::span<const double> pairs);

    [[nodiscard]] linalg::Field field() const { return field_; }
    [[nodiscard]] Offset total_entries() const { return total_entries_; }

    std::vector<Offset> row_offsets;
    std::vector<Column> columns;
    std::vector<double> values;

private:
    void check(std::span<const double> pairs) const;
    [[nodiscard]] bool is_symmetric(std::span<const double> pairs) const;
    void fill(std::span<const double> pairs);

    comm::Communicator comm_;
    std::vector<Offset> given_offsets_;
    std::vector<Column> given_columns_;
    GlobalIndex first_row_ = 0;
    GlobalIndex total_rows_ = 0;
    Offset total_entries_ = 0;
    std::vector<bool> stored_;  ///< For each part of each entry.
    linalg::Field field_ = linalg::Field::complex;
};

extern template class RealForm<Index>;
extern template class RealForm<GlobalIndex>;

inline std::span<const double> as_pairs(std::span<const std::complex<double>> numbers) {
    return {reinterpret_cast<const double*>(numbers.data()), 2 * numbers.size()};
}

}  // namespace wavelane::solver
