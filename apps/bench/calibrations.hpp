// A virtual machine's processors can move, from one second to the next, between sharing a cache and
// not, and other guests come and go on the same cores. That changes every time, up to several-fold,
// so each such state gets a calibration of its own.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include <xorcube/calibrate.hpp>

#include "benchmark.hpp"

namespace xorcube::bench {

/// The times of two exchanges, by which a state is known. All ranks read the same.
struct Gauge {
  double short_seconds = 1;
  double long_seconds = 1;
};

struct Instruments {
  std::function<Gauge()> read_gauge;
  std::function<Calibration()> calibrate;
};

struct State {
  Gauge gauge;
  std::string label;
  Calibration calibration;
  Cube cube;  ///< with that profile
};

/// All calls are collective.
class Calibrations {
 public:
  Calibrations(Cube& cube, Instruments instruments);

  State& first() { return states_.front(); }

  /// Runs `timing` with the present state's calibration, and again if the state changed meanwhile.
  /// Only the gauge decides that, never the result. After a few tries, the last one stands.
  void in_one_state(const std::function<void(State&)>& timing);

  /// How many timings stood although the state changed or had no calibration.
  Target steadiness() const;

 private:
  State& nearest(Gauge gauge);
  void calibrate_present_state();

  Cube& cube_;
  Instruments instruments_;
  std::deque<State> states_;
  int calibrations_ = 0;
  int unsteady_timings_ = 0;
};

}  // namespace xorcube::bench
