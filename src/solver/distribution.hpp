#pragma once

#include <array>
#include <optional>

#include "comm/migration.hpp"
#include "linalg/localized_rows.hpp"
#include "solver/system.hpp"

namespace wavelane::solver {

/// Where a system's rows are solved, which need not be where its caller has them: too few rows go
/// to fewer ranks, uneven shares are evened out, and a bad cut is repartitioned. The rows of a
/// function, or of two matrices, stay where they are. Everything here is collective over the
/// caller's ranks.
class Distribution {
public:
    /// Checks the rows, and copies them to the builder of the ranks that will work. The options'
    /// vectors move with them.
    Distribution(const linalg::Context& callers,
                 const std::variant<LocalRowsView, MatrixFunction>& matrix, SolverOptions& options);

    /// Null on a rank that sits the solve out, and for a matrix that has no stored rows.
    [[nodiscard]] const linalg::LocalizedRows* rows(Role role) const {
        const auto& rows = stored_[static_cast<int>(role)].rows;
        return rows ? &*rows : nullptr;
    }
    [[nodiscard]] bool works() const { return works_; }
    /// The ranks that work, or those that do not.
    [[nodiscard]] const comm::Communicator& team() const { return team_; }
    /// Of the constructor or of the last update.
    [[nodiscard]] double upload_seconds() const { return upload_seconds_; }
    [[nodiscard]] Index given_rows() const { return given_rows_; }
    [[nodiscard]] bool some_sit_out() const { return some_sit_out_; }
    [[nodiscard]] int first_worker() const { return first_worker_; }
    [[nodiscard]] bool moves_rows() const { return !moves_.empty(); }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    /// Throws InputError, and changes nothing, unless they fit.
    void update_values(std::span<const double> values, Role role);

    [[nodiscard]] Vectors to_workers(Vectors vectors) const;
    [[nodiscard]] Vectors to_callers(Vectors vectors) const;

private:
    struct Move {
        comm::Migration migration;
        std::vector<Offset> row_offsets;  ///< Before it.
    };

    struct Stored {
        std::optional<Offset> given_nonzeros;
        std::optional<linalg::LocalizedRows> rows;
    };

    /// Returns the rows where they are best solved. `moved` keeps them if they had to move.
    LocalRowsView balance(LocalRowsView rows, LocalRows& moved, const SolverOptions& options,
                          int block);
    void move_vectors(SolverOptions& all_options, int block) const;

    comm::Communicator comm_;
    Index given_rows_;
    std::vector<Move> moves_;
    std::array<Stored, 2> stored_;  ///< By Role.
    comm::Communicator team_;
    double upload_seconds_ = 0;
    bool works_ = false;
    bool some_sit_out_ = false;
    int first_worker_ = 0;
    std::vector<std::string> warnings_;
};

/// Runs work that is collective among some of the ranks and empty on the rest, and throws their
/// InputError on all.
void share_input_errors(const comm::Communicator& comm, const std::function<void()>& work);

}  // namespace wavelane::solver
