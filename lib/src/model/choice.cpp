#include "model/choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

/// Staying within the allowance comes first; of two that do, the faster wins.
void keep_better(std::optional<Choice>& best, const std::optional<Choice>& next, const Load& load) {
  if (!next) return;
  const auto is_better = [&] {
    const bool too_large = std::max(next->scratch, best->scratch) > scratch_allowance(load);
    return too_large ? next->scratch < best->scratch : next->seconds < best->seconds * (1 - 1e-9);
  };
  if (!best || is_better()) best = next;
}

/// In as few tiles as keep the scratch within its allowance.
std::optional<Choice> price(const Tariff& tariff, Choice choice, const Load& load) {
  for (;; choice.tiles *= 2) {
    const auto tiles = static_cast<double>(choice.tiles);
    const Cost cost = cost_of_tile(choice, load);
    const bool divisible =
        traits_of(load.operation).elementwise() && load.piece(load.bytes, tiles) > load.grain;
    if (cost.scratch > scratch_allowance(load) && divisible) continue;
    const std::optional<double> seconds = tariff(choice, cost);
    if (!seconds) return std::nullopt;
    choice.seconds = tiles * *seconds;
    choice.scratch = cost.scratch;
    return choice;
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

Cost cost_of_tile(const Choice& choice, const Load& load) {
  Load tile = load;
  tile.bytes = load.piece(load.bytes, static_cast<double>(choice.tiles));
  Cost cost = choice.algorithm->cost(tile, choice.tuning);
  for (Traffic& traffic : cost.traffic) {
    traffic.working_set = traits_of(load.operation).elementwise() ? load.bytes : load.all_blocks();
  }
  return cost;
}

std::optional<Choice> tune(const Tariff& tariff, const Algorithm& algorithm, const Load& load) {
  std::optional<Choice> best;
  for (const Tuning& tuning : tunings_for(algorithm, load)) {
    keep_better(best, price(tariff, {&algorithm, tuning}, load), load);
  }
  return best;
}

std::optional<Choice> choose(const Tariff& tariff, const Load& load, std::string_view name) {
  if (!name.empty()) return tune(tariff, find(name, load), load);
  std::optional<Choice> best;
  for (const Algorithm* algorithm : algorithms_for(load.operation)) {
    if (is_eligible(*algorithm, load)) keep_better(best, tune(tariff, *algorithm, load), load);
  }
  return best;
}

Choice choose(const Model& model, const Load& load, std::string_view name) {
  return *choose([&](const Choice&, const Cost& tile) { return model.seconds(tile); }, load, name);
}

}  // namespace xorcube
