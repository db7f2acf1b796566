#include "calibrations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace xorcube::bench {
namespace {

constexpr int most_calibrations = 6;
constexpr int most_tries = 4;

double factor_between(Gauge a, Gauge b) {
  const auto factor = [](double x, double y) { return std::max(x / y, y / x); };
  return std::max(factor(a.short_seconds, b.short_seconds), factor(a.long_seconds, b.long_seconds));
}

bool alike(Gauge a, Gauge b) { return factor_between(a, b) < 1.35; }

}  // namespace

Calibrations::Calibrations(Cube& cube, Instruments instruments)
    : cube_{cube}, instruments_{std::move(instruments)} {
  while (states_.empty()) calibrate_present_state();
}

State& Calibrations::nearest(Gauge gauge) {
  return *std::ranges::min_element(
      states_, {}, [&](const State& state) { return factor_between(state.gauge, gauge); });
}

void Calibrations::calibrate_present_state() {
  const Gauge gauge = instruments_.read_gauge();
  Calibration calibration = instruments_.calibrate();
  const bool steady = cube_.allreduce(
      std::ranges::all_of(calibration.measurements, &Measurements::steady), std::logical_and{});
  const bool last_chance = ++calibrations_ == most_calibrations && states_.empty();
  if (!(steady && alike(gauge, instruments_.read_gauge())) && !last_chance) return;

  Settings settings = cube_.settings();
  settings.profile = calibration.profile;
  states_.push_back({gauge, states_.empty() ? "" : fmt::format(" (state {})", states_.size() + 1),
                     std::move(calibration), Cube{MPI_COMM_WORLD, settings}});
}

void Calibrations::in_one_state(const std::function<void(State&)>& timing) {
  for (int attempt = 0; attempt < most_tries; ++attempt) {
    Gauge before = instruments_.read_gauge();
    while (!alike(nearest(before).gauge, before) && calibrations_ < most_calibrations) {
      calibrate_present_state();
      before = instruments_.read_gauge();
    }
    State& state = nearest(before);
    timing(state);
    if (!alike(state.gauge, before)) break;
    if (alike(before, instruments_.read_gauge())) return;
  }
  ++unsteady_timings_;
}

Target Calibrations::steadiness() const {
  return {fmt::format("timings kept from a changing or uncalibrated state ({} calibrations, {} "
                      "kept)",
                      calibrations_, states_.size()),
          static_cast<double>(unsteady_timings_), Target::Bound::at_most, 0};
}

}  // namespace xorcube::bench
