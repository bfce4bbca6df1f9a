#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/survey.hpp"

namespace wavelane::report {

enum class Measure : std::uint8_t { seconds, joules };

/// 0 where the entry has none.
double amount_of(const Entry& entry, Measure measure);

/// "12.3 ms", "over 1.20 ms", "4.50 J (estimate)" or "11.5 J (near idle)"
std::string amount_text(const Entry& entry, Measure measure);

enum class Lead : std::uint8_t {
    none,      ///< No result counts.
    alone,     ///< There is nothing to compare with.
    close,     ///< The difference may be noise or a busy machine, or is too small to matter.
    untested,  ///< There is a difference, but no spread to judge it by.
    clear,
};

/// The word that the JSON uses.
std::string_view to_string(Lead lead);

/// The best results of the best two contenders, among the cases that both ran.
struct Ranking {
    Measure measure;
    Lead lead = Lead::none;
    const Entry* first = nullptr;
    const Entry* second = nullptr;
    /// Contenders whose results count, but lack this measure.
    std::vector<std::string> unmeasured;

    [[nodiscard]] bool has_winner() const { return lead == Lead::clear || lead == Lead::untested; }
    /// The second's amount over the first's.
    [[nodiscard]] double factor() const;
    /// The winner, or why there is none.
    [[nodiscard]] std::string outcome() const;
    /// By how much, and how far to trust it.
    [[nodiscard]] std::string reason() const;
};

/// It points into the job.
Ranking rank(const Job& job, Measure measure);

/// Whether a contender has a better method than `auto`.
struct MethodVerdict {
    const Entry* automatic;
    /// The fastest that beats it beyond noise, or that works where it does not. Null if none does.
    const Entry* better = nullptr;
    bool has_rivals = false;  ///< Another method found the answer too.

    /// "cpu: cg+jacobi, 2.70× as fast as auto (cg+amg)"
    [[nodiscard]] std::string text() const;
};

struct Verdict {
    const Job* job;
    Ranking time;
    Ranking energy;
    /// Such as "cuda:0 (wrong)", for each contender with such a result. Emulators, simulations and
    /// estimates are listed only where nothing else ran.
    std::vector<std::string> not_counted;
    std::vector<MethodVerdict>
        methods;  ///< For each contender that found an answer, and tried `auto`.
};

/// The ceilings have none: they are no work that anybody wants done.
std::vector<Verdict> verdicts_of(const Survey& survey);

}  // namespace wavelane::report
