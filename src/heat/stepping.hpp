#pragma once

// What grids and meshes have in common.

#include <functional>
#include <span>
#include <string_view>

#include "wavelane/heat.hpp"

namespace wavelane::heat {

inline constexpr int max_steps = 1'000'000'000;

/// Each throws InputError.
void require_positive(double value, std::string_view what);
void require_initial(std::span<const double> values, std::size_t count, std::string_view place);
int steps_or(const HeatOptions& options, std::int64_t fallback);

/// The fewest steps over `time` that are no longer than `longest`.
std::int64_t steps_within(double time, double longest);

/// What would cover the same time stably, in words.
std::string stable_choice(const HeatResult& result);

void warn(const HeatOptions& options, const std::string& message);

/// Calls `advance(count)` until all steps are done or it returns false, and reports progress.
void advance_in_batches(const HeatOptions& options, int steps, int batch,
                        const std::function<bool(int)>& advance);

/// Sets the range from a field's values, and the failure if they have overflowed.
void measure_field(std::span<const double> values, HeatResult& result);
void note_overflow(HeatResult& result);

}  // namespace wavelane::heat
