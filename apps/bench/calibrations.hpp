// A virtual machine's processors can move, from one second to the next, between sharing a cache and
// not. That changes every time several-fold, so each such state gets a calibration of its own.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include <xorcube/calibrate.hpp>

#include "benchmark.hpp"

namespace xorcube::bench {

/// A cluster, real or simulated, where every call counts and there is no one state to watch.
inline bool is_large(const Cube& cube) { return cube.size() > 16; }

struct State {
  double gauge;  ///< the time of a short exchange, by which the state is known
  std::string label;
  Calibration calibration;
  Cube cube;  ///< with that profile
};

/// All calls are collective.
class Calibrations {
 public:
  explicit Calibrations(Cube& cube);

  State& first() { return states_.front(); }

  /// Runs `timing` with the present state's calibration, and again if the state changed meanwhile.
  /// Only the gauge decides that, never the result. After a few tries, the last one stands.
  void in_one_state(const std::function<void(State&)>& timing);

  /// How many timings stood although the state changed or had no calibration.
  Target steadiness() const;

 private:
  double read_gauge();
  State& nearest(double gauge);
  void calibrate_present_state();

  Cube& cube_;
  std::deque<State> states_;
  int calibrations_ = 0;
  int unsteady_timings_ = 0;
};

}  // namespace xorcube::bench
