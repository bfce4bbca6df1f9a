#pragma once

// Typed access to a file's JSON, whose refusals name the key and say what it must be.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "wavelane/error.hpp"

namespace wavelane::results {

using Json = nlohmann::json;

inline constexpr std::size_t max_results = 20'000;
inline constexpr double max_amount = 1e30;
inline constexpr double max_count = 1e9;

/// An object of the file. A key that is null counts as missing.
class Object {
public:
    /// `place` leads the name of each key in a message, such as "results[3].".
    Object(const Json& json, std::string place) : json_(json), place_(std::move(place)) {}

    [[nodiscard]] bool has(const std::string& key) const {
        return json_.contains(key) && !json_[key].is_null();
    }
    [[nodiscard]] bool is_null(const std::string& key) const {
        return json_.contains(key) && json_[key].is_null();
    }

    [[noreturn]] void refuse(const std::string& key, std::string_view expected) const {
        const std::string found = !json_.contains(key) ? "it is missing"
                                  : json_[key].is_number()
                                      ? "it is " + json_[key].dump()
                                      : fmt::format("its type is {}", json_[key].type_name());
        throw InputError(fmt::format("{}{:.60} must be {}, but {}", place_, key, expected, found));
    }

    [[nodiscard]] std::string text(const std::string& key) const {
        return typed(key, &Json::is_string, "a string").get<std::string>();
    }
    [[nodiscard]] std::string text_or(const std::string& key, const std::string& usual) const {
        return has(key) ? text(key) : usual;
    }
    [[nodiscard]] bool flag(const std::string& key) const {
        return typed(key, &Json::is_boolean, "true or false").get<bool>();
    }
    [[nodiscard]] double number(const std::string& key) const {
        return typed(key, &Json::is_number, "a number").get<double>();
    }
    [[nodiscard]] double amount(const std::string& key) const {
        const double value = number(key);
        if (value < 0 || value > max_amount) {
            refuse(key, fmt::format("a number from 0 to {:g}", max_amount));
        }
        return std::abs(value);
    }
    [[nodiscard]] std::optional<double> amount_if_given(const std::string& key) const {
        return has(key) ? std::optional(amount(key)) : std::nullopt;
    }
    [[nodiscard]] int count(const std::string& key, int least) const {
        const double value = number(key);
        if (value < least || value > max_count || value != std::floor(value)) {
            refuse(key, fmt::format("a whole number from {} to {:g}", least, max_count));
        }
        return static_cast<int>(value);
    }

    /// Empty if it is missing.
    [[nodiscard]] Object object(const std::string& key) const {
        static const Json empty = Json::object();
        return {has(key) ? typed(key, &Json::is_object, "an object") : empty, place_ + key + "."};
    }

    [[nodiscard]] std::vector<Object> objects(const std::string& key) const {
        const Json& list = typed(key, &Json::is_array, "a list");
        if (list.size() > max_results) {
            throw InputError(fmt::format("{}{} has {} entries, and the limit is {}", place_, key,
                                         list.size(), max_results));
        }
        std::vector<Object> found;
        for (const Json& item : list) {
            const std::string place = fmt::format("{}{}[{}]", place_, key, found.size());
            if (!item.is_object()) {
                throw InputError(fmt::format("{} must be an object, but its type is {}", place,
                                             item.type_name()));
            }
            found.emplace_back(item, place + ".");
        }
        return found;
    }

    /// Empty if it is missing.
    [[nodiscard]] std::vector<std::string> texts(const std::string& key) const {
        std::vector<std::string> found;
        if (!has(key)) {
            return found;
        }
        for (const Json& item : typed(key, &Json::is_array, "a list of strings")) {
            if (!item.is_string() || found.size() == max_results) {
                throw InputError(fmt::format("{}{} must be a list of at most {} strings", place_,
                                             key, max_results));
            }
            found.push_back(item.get<std::string>());
        }
        return found;
    }

    /// All of its members, which must be strings.
    [[nodiscard]] std::map<std::string, std::string> named_texts() const {
        std::map<std::string, std::string> found;
        for (const std::string& key : keys()) {
            found[key] = text(key);
        }
        return found;
    }

    [[nodiscard]] std::vector<std::string> keys() const {
        std::vector<std::string> found;
        for (auto item = json_.begin(); item != json_.end(); ++item) {
            if (!item->is_null()) {
                found.push_back(item.key());
            }
        }
        return found;
    }

private:
    [[nodiscard]] const Json& typed(const std::string& key, bool (Json::*is_right)() const noexcept,
                                    std::string_view expected) const {
        if (!json_.contains(key) || !(json_[key].*is_right)()) {
            refuse(key, expected);
        }
        return json_[key];
    }

    const Json& json_;
    std::string place_;
};

}  // namespace wavelane::results
