#pragma once

#include <optional>

#include "comm/migration.hpp"
#include "sparse/shared_rows.hpp"
#include "wavelane/solver.hpp"

namespace wavelane::solver {

/// Where a system's rows are solved, which need not be where its caller has them: too few rows go
/// to fewer ranks, uneven shares are evened out, and a bad cut is repartitioned. Everything here is
/// collective over the caller's ranks.
class Distribution {
public:
    /// Checks the rows, and copies them to the builder of the ranks that will work. The options'
    /// vectors move with them.
    Distribution(const sparse::Context& callers, const LocalRowsView& given,
                 SolverOptions& options);

    /// Null on a rank that sits the solve out.
    [[nodiscard]] const sparse::SharedRows* rows() const { return rows_ ? &*rows_ : nullptr; }
    [[nodiscard]] Index given_rows() const { return given_rows_; }
    [[nodiscard]] bool some_sit_out() const { return some_sit_out_; }
    [[nodiscard]] int first_worker() const { return first_worker_; }
    [[nodiscard]] bool moves_rows() const { return !moves_.empty(); }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    /// Throws InputError, and changes nothing, unless they fit.
    void update_values(std::span<const double> values);

    [[nodiscard]] Vectors to_workers(Vectors vectors) const;
    [[nodiscard]] Vectors to_callers(Vectors vectors) const;

private:
    struct Move {
        comm::Migration migration;
        std::vector<Offset> row_offsets;  ///< Before it.
    };

    void move_modes(MultigridOptions& options, int block) const;

    comm::Communicator comm_;
    Index given_rows_;
    Offset given_nonzeros_;
    std::vector<Move> moves_;
    std::optional<sparse::SharedRows> rows_;
    bool some_sit_out_ = false;
    int first_worker_ = 0;
    std::vector<std::string> warnings_;
};

/// Runs work that is collective among some of the ranks and empty on the rest, and throws their
/// InputError on all.
void share_input_errors(const comm::Communicator& comm, const std::function<void()>& work);

}  // namespace wavelane::solver
