// How an array algorithm scales with the number of ranks, by the cost model.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/machine.hpp>

namespace xorcube {

struct PredictOptions {
  double efficiency = 0.5;  ///< to be held; above 0 and below 1
  int most_ranks = most_predicted_ranks;
};

struct ScalingPoint {
  int ranks = 1;
  double seconds = 0;
  double speed_up = 1;  ///< over one rank
  double efficiency = 1;
  /// The fewest elements with which this many ranks reach the wanted efficiency, if any do.
  std::optional<std::uint64_t> iso_efficiency_elements;
};

struct Prediction {
  std::string title;                 ///< the problem and the machine, in words
  double efficiency = 0;             ///< the wanted one
  std::vector<ScalingPoint> points;  ///< at 1, 2, 4, … ranks
  ScalingPoint fastest;
  ScalingPoint cost_optimal;  ///< the most ranks that hold the wanted efficiency
};

/// The names that `predict` takes, such as "sum" and "scan".
XORCUBE_API std::vector<std::string_view> predictable_operations();

/// For an array of doubles in even blocks. Throws an Error for an unknown name or a bad figure.
XORCUBE_API Prediction predict(std::string_view operation, std::uint64_t elements,
                               const Machine& machine = {}, const PredictOptions& options = {});

XORCUBE_API std::string to_text(const Prediction& prediction);
XORCUBE_API std::string to_svg(const Prediction& prediction);

}  // namespace xorcube
