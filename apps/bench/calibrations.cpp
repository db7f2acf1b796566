#include "calibrations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "race.hpp"

namespace xorcube::bench {
namespace {

constexpr int most_calibrations = 6;
constexpr int most_tries = 4;

double factor_between(double a, double b) { return std::max(a / b, b / a); }
bool alike(double a, double b) { return factor_between(a, b) < 1.6; }

}  // namespace

Calibrations::Calibrations(Cube& cube) : cube_{cube} {
  while (states_.empty()) calibrate_present_state();
}

double Calibrations::read_gauge() {
  if (is_large(cube_) || cube_.oversubscribed()) return 1;
  const std::array in{1.0};
  std::array out{0.0};
  return race({contender([&](int) { cube_.exchange(in, out, 0); })},
              {.batches = 7, .calls_per_batch = 200})[0];
}

State& Calibrations::nearest(double gauge) {
  return *std::ranges::min_element(
      states_, {}, [&](const State& state) { return factor_between(state.gauge, gauge); });
}

void Calibrations::calibrate_present_state() {
  const double gauge = read_gauge();
  Calibration calibration = calibrate(cube_);
  const bool steady = cube_.allreduce(
      std::ranges::all_of(calibration.measurements, &Measurements::steady), std::logical_and{});
  const bool last_chance = ++calibrations_ == most_calibrations && states_.empty();
  if (!(steady && alike(gauge, read_gauge())) && !last_chance) return;

  Settings settings = cube_.settings();
  settings.profile = calibration.profile;
  states_.push_back({gauge, gauge == 1 ? "" : fmt::format(" ({:.0f} ns state)", gauge * 1e9),
                     std::move(calibration), Cube{MPI_COMM_WORLD, settings}});
}

void Calibrations::in_one_state(const std::function<void(State&)>& timing) {
  for (int attempt = 0; attempt < most_tries; ++attempt) {
    double before = read_gauge();
    while (!alike(nearest(before).gauge, before) && calibrations_ < most_calibrations) {
      calibrate_present_state();
      before = read_gauge();
    }
    State& state = nearest(before);
    timing(state);
    if (!alike(state.gauge, before)) break;
    if (alike(before, read_gauge())) return;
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
