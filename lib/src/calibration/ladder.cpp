#include "calibration/ladder.hpp"

#include <algorithm>
#include <cmath>

namespace xorcube::calibration {
namespace {

constexpr std::size_t always_reached = std::size_t{1} << 20;
constexpr double slow_message = 0.02;
constexpr double sudden_step = 1.15;
/// Four halvings place a step within 2% of its size; this allows them for three steps.
constexpr int most_halvings = 12;
constexpr double narrowest_gap = 1.03;

std::size_t whole_doubles(double bytes) {
  return static_cast<std::size_t>(std::llround(bytes / sizeof(double))) * sizeof(double);
}

std::size_t midway(const Sample& below, const Sample& above) {
  return whole_doubles(std::sqrt(double(below.bytes) * double(above.bytes)));
}

/// Along a line, time neither falls nor grows faster than size. This is the factor by which it did,
/// or 1 if there is no room left between the two.
double step_between(const Sample& below, const Sample& above) {
  const double growth = double(above.bytes) / double(below.bytes);
  if (growth < narrowest_gap || above.bytes - below.bytes < 4 * sizeof(double)) return 1;
  const double rise = above.seconds / below.seconds;
  return std::max(rise / growth, 1 / rise);
}

}  // namespace

std::vector<Sample> climb_ladder(std::size_t largest_bytes,
                                 const std::function<double(std::size_t bytes)>& time) {
  std::vector<Sample> rungs;
  for (int half_octaves = 7;; ++half_octaves) {
    const std::size_t bytes = whole_doubles(std::exp2(half_octaves / 2.0));
    if (bytes > largest_bytes) break;
    rungs.push_back({bytes, time(bytes)});
    const bool slow = rungs.back().seconds > std::max(slow_message, 10 * rungs.front().seconds);
    if (slow && bytes >= always_reached) break;
  }

  for (int halving = 0; halving < most_halvings; ++halving) {
    auto above = rungs.end();
    double steepest = sudden_step;
    for (auto rung = rungs.begin() + 1; rung != rungs.end(); ++rung) {
      const double step = step_between(rung[-1], *rung);
      // No protocol changes among the longest messages, whose times are the noisiest.
      if (step > steepest && rung->bytes <= always_reached) {
        steepest = step;
        above = rung;
      }
    }
    if (above == rungs.end()) break;
    const std::size_t bytes = midway(above[-1], *above);
    rungs.insert(above, {bytes, time(bytes)});
  }
  return rungs;
}

}  // namespace xorcube::calibration
