#pragma once

// The table that a report opens with: whole jobs by devices.

#include <deque>
#include <string>
#include <vector>

#include "report/verdict.hpp"

namespace wavelane::report {

/// One case of a whole job. Its rankings point into it, so it stays in its place.
struct Row {
    std::string title;  ///< "Sparse solve"
    Job job;            ///< An entry for each product that ran the case.
    Ranking time{Measure::seconds};
    Ranking energy{Measure::joules};

    /// Null if that product did not run it.
    [[nodiscard]] const Entry* entry_of(const std::string& product) const;
    /// Whether it has a projected time, which lacks a set-up that is much of a measured one.
    [[nodiscard]] bool lacks_setup() const;
};

/// The share of a measured time that a simulation or an estimate would cover.
double solve_share(const Entry& entry);

/// Each problem of the user's. Of the studies' problems, for each workload: the longest that most
/// devices ran, that was simulated, that was estimated, and that each device wins.
std::deque<Row> opening_rows(const Survey& survey);

}  // namespace wavelane::report
