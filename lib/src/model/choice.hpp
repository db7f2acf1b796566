// Picks the algorithm that the model expects to be fastest. All inputs are the same on every rank,
// because ranks that choose differently deadlock.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "collectives/algorithm.hpp"
#include "model/model.hpp"

namespace xorcube {

struct Choice {
  const Algorithm* algorithm = nullptr;
  Tuning tuning;
  /// An elementwise call runs the whole schedule on this many tiles in turn, to bound its scratch.
  std::size_t tiles = 1;
  double seconds = 0;
  double scratch = 0;
};

/// The scratch that a choice may take: twice the largest buffer and 1 MiB, less the copy that a
/// rank makes when its output overlaps its input.
double scratch_allowance(const Load& load);

/// Whether the automatic choice may take `algorithm`.
bool is_eligible(const Algorithm& algorithm, const Job& job);

/// The cost of one of the choice's tiles.
Cost cost_of_tile(const Choice& choice, const Load& load);

/// The seconds for a tile of that cost; none if the machine cannot run the choice.
using Tariff = std::function<std::optional<double>(const Choice& choice, const Cost& tile)>;

/// The best way to run one algorithm, if there is any.
std::optional<Choice> tune(const Tariff& tariff, const Algorithm& algorithm, const Load& load);

/// The best eligible algorithm, or the one named. Throws if the name does not fit the job.
std::optional<Choice> choose(const Tariff& tariff, const Load& load, std::string_view name);
Choice choose(const Model& model, const Load& load, std::string_view name = {});

}  // namespace xorcube
