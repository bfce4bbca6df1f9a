#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wavelane::solver {

/// A solver or a part of one, as plain data. `Builder` turns it into an operator.
struct Spec {
    std::string kind;
    std::vector<Spec> parts;
    std::map<std::string, std::string, std::less<>> settings;

    bool operator==(const Spec& other) const;

    /// Such as "cg(amg(aggregation, chebyshev, precision=mixed))".
    [[nodiscard]] std::string line() const;
    /// Whether it is of that kind, or has such a part at any depth.
    [[nodiscard]] bool contains(std::string_view wanted) const;

    /// These throw InputError, so that a misspelling is never passed over.
    /// Checks the count of parts, and that there are no settings but these.
    void expect(std::size_t part_count, std::initializer_list<std::string_view> keys = {}) const;
    [[nodiscard]] double number(std::string_view key, double otherwise) const;
    /// Whether a setting is `other`. It may also be `usual`, or be left out.
    [[nodiscard]] bool chooses(std::string_view key, std::string_view usual,
                               std::string_view other) const;
};

}  // namespace wavelane::solver
