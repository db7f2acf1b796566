#include "model/choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

/// Staying within the allowance comes first; of two that do, the faster wins.
bool is_better(const Choice& a, const Choice& b, double allowance) {
  if (a.scratch > allowance || b.scratch > allowance) return a.scratch < b.scratch;
  return a.seconds < b.seconds * (1 - 1e-9);
}

Choice price(const Model& model, const Algorithm& algorithm, const Tuning& tuning,
             const Load& load) {
  Load tile = load;
  for (std::size_t tiles = 1;; tiles *= 2) {
    tile.bytes = load.piece(load.bytes, static_cast<double>(tiles));
    const Cost cost = algorithm.cost(tile, tuning);
    const bool divisible = traits_of(load.operation).elementwise() && tile.bytes > load.grain;
    if (cost.scratch <= scratch_allowance(load) || !divisible) {
      return {&algorithm, tuning, tiles, static_cast<double>(tiles) * model.seconds(cost),
              cost.scratch};
    }
  }
}

const Algorithm& find(std::string_view name, const Job& job) {
  std::vector<std::string_view> names;
  for (const Algorithm* algorithm : algorithms_for(job.operation)) {
    names.push_back(algorithm->name);
    if (algorithm->name != name) continue;
    if (algorithm->runs_on(job.size())) return *algorithm;
    throw Error{fmt::format("the algorithm '{}' needs a power of two of ranks, and there are {}",
                            name, job.size())};
  }
  throw Error{
      fmt::format("there is no algorithm '{}'; choose from {}", name, fmt::join(names, ", "))};
}

}  // namespace

double scratch_allowance(const Load& load) {
  constexpr double always = 768 * 1024;  // short of 1 MiB, for pieces that round up
  if (traits_of(load.operation).elementwise()) return always + load.bytes;
  const bool copies_a_block = load.operation == Operation::reduce_scatter;
  return always + (copies_a_block ? 2 * load.all_blocks() - load.largest_block : load.all_blocks());
}

bool is_eligible(const Algorithm& algorithm, const Job& job) {
  return algorithm.needs <= job.freedom && algorithm.runs_on(job.size());
}

Choice tune(const Model& model, const Algorithm& algorithm, const Load& load) {
  std::optional<Choice> best;
  for (const Tuning& tuning : tunings_for(algorithm, load)) {
    const Choice choice = price(model, algorithm, tuning, load);
    if (!best || is_better(choice, *best, scratch_allowance(load))) best = choice;
  }
  return *best;
}

Choice choose(const Model& model, const Load& load, std::string_view name) {
  if (!name.empty()) return tune(model, find(name, load), load);
  std::optional<Choice> best;
  for (const Algorithm* algorithm : algorithms_for(load.operation)) {
    if (!is_eligible(*algorithm, load)) continue;
    const Choice choice = tune(model, *algorithm, load);
    if (!best || is_better(choice, *best, scratch_allowance(load))) best = choice;
  }
  return *best;
}

}  // namespace xorcube
