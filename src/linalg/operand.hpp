#pragma once

#include <memory>
#include <vector>

#include "linalg/matrix.hpp"
#include "linalg/operator.hpp"

namespace wavelane::linalg {

/// What the parts of a solver may assume of a matrix.
struct Properties {
    bool symmetric = false;
    bool fits_float = false;   ///< No value has more digits than a float.
    bool suits_float = false;  ///< A copy in float is a good likeness.
    bool annihilates_constants = false;
    double constant_energy = 0;  ///< The sum of all entries.
};

/// The square matrix that a solver is built for. Its parts set themselves up from the rows, and
/// share the copies to multiply with. All calls are collective.
class Operand {
public:
    /// The rows are on the device's builder. They and their map must stay until the next values.
    Operand(const Context& context, const DistributedRows& rows, const Properties& properties)
        : context_(context), matrix_(rows.matrix), map_(&rows.map), properties_(properties) {}

    /// Takes rows with the same pattern. The layout of the copies is kept.
    void take_new_values(const DistributedRows& rows, const Properties& properties);

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] Index size() const { return matrix_.rows; }
    [[nodiscard]] DistributedRows rows() const { return {matrix_, *map_}; }
    [[nodiscard]] const Properties& properties() const { return properties_; }

    /// Of a singular matrix with a known null space: this rank's rows where more on the diagonal
    /// would make it regular.
    std::vector<Index> rows_to_ground;

    /// The copy in float or double, with the present values. One that is in use stays the same
    /// object.
    template <class T>
    std::shared_ptr<const Matrix<T>> matrix();

    /// The exact product. It shares the copy in double if a part is using that, and else takes the
    /// one in float where that suits, or on a CPU none if no part has one. The operand must outlive
    /// it.
    std::unique_ptr<Operator> product();

private:
    template <class T>
    struct Copy {
        std::shared_ptr<Matrix<T>> matrix;
        bool current = false;
    };

    Context context_;
    kernels::Csr matrix_;
    const IndexMap* map_;
    Properties properties_;
    std::tuple<Copy<float>, Copy<double>> copies_;
};

}  // namespace wavelane::linalg
