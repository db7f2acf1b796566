#include "signal/moments/room.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/moments_cost.hpp"
#include "plot/units.hpp"
#include "runtime/engine.hpp"
#include "runtime/free_memory.hpp"
#include "signal/moments/domain.hpp"
#include "signal/moments/lag_sums.hpp"

namespace xorcube::signal::higher_order {
namespace {

double packed_entries(const Problem& problem, int order) {
  return order < 2 ? 1 : entries_before(order, static_cast<double>(problem.max_lag) + 1);
}

}  // namespace

Partition choose_partition(const Cube& cube, const Problem& problem, Partition wanted) {
  if (wanted != Partition::automatic) return wanted;
  const Engine& engine = engine_of(cube);
  const auto exchange = [&](int dimension, double bytes) {
    const Edge edge = engine.fabric().placement.flat().edge(1 << dimension);
    return engine.model().seconds(Traffic{.edge = edge, .bytes = bytes, .both_ways = true});
  };
  const MomentsPrices prices{exchange,
                             engine.model().seconds(Cost{.combined = bytes_per_multiply_add})};
  const MomentsLoad load{.ranks = cube.size(),
                         .order = problem.order,
                         .max_lag = static_cast<double>(problem.max_lag),
                         .samples = static_cast<double>(problem.segments.samples),
                         .segments = static_cast<double>(problem.segments.count),
                         .segment_length = static_cast<double>(problem.segments.length),
                         .entries = packed_entries(problem, problem.order)};
  // On one rank they differ only in that partitioning the lags copies the samples.
  const bool by_samples = cube.size() == 1 || moments_cost(prices, load).prefers_samples();
  return by_samples ? Partition::samples : Partition::lags;
}

Footprint footprint_of(const Cube& cube, const Problem& problem, Partition wanted, Form form) {
  const double ranks = cube.size();
  const double planes = static_cast<double>(problem.max_lag) + 1;
  const auto samples = static_cast<double>(problem.segments.samples);
  double entries = 0;
  for (int order = 1; order <= problem.order; ++order) entries += packed_entries(problem, order);
  const double share = entries / ranks;

  // A stretch, its spectra, the arrays and tables of a transform, and those of a guarded row.
  double peak = share + 14 * (static_cast<double>(Stretch::longest(problem)) + planes);
  const double means = 3 * static_cast<double>(problem.segments.count);
  if (choose_partition(cube, problem, wanted) == Partition::lags) {
    peak += samples + means;
  } else {
    // Every entry's partial sum, and the scratch for adding them.
    peak += means / ranks + (ranks > 1 ? 2 * entries : 0);
  }
  double result = packed_entries(problem, problem.order);
  if (form == Form::dense) {
    result = std::pow(planes, problem.order - 1);
    peak += result / planes * std::ceil(planes / ranks) + (ranks > 1 ? 2 * share : 0);
  }
  return {result * sizeof(double), peak * sizeof(double)};
}

void require_room(Cube& cube, std::optional<std::uint64_t> limit, const Demand& demand) {
  // Asking the system would be a large part of a job so small.
  constexpr double surely_free = 32 << 20;
  const Footprint asked = demand.footprint(demand.setting);
  if (!limit && asked.peak <= surely_free) return;
  const double free = limit ? static_cast<double>(*limit) : free_memory_per_rank(cube);
  if (asked.peak <= free) return;

  // What is free will have changed a little by the time of the next try.
  const double dependable = limit ? free : 0.9 * free;
  const auto exceeds = [&](std::uint64_t setting) {
    return demand.footprint(setting).peak > dependable;
  };
  const std::uint64_t fitting = last_start(demand.setting, 0, exceeds);
  const std::string remedy = exceeds(fitting)
                                 ? fmt::format("no {} fits, so use more nodes", demand.setting_name)
                                 : fmt::format("the largest {} that fits is {} ({} {})",
                                               demand.setting_name, fitting, demand.flag, fitting);
  throw Error{fmt::format(
      "{}: the result of {} is too large for memory: it needs {} a rank on {}, where {} is free; "
      "{}{}",
      demand.call, plot::format_bytes(asked.result), plot::format_bytes(asked.peak),
      plot::format_count(cube.size(), "rank"), plot::format_bytes(free), remedy,
      demand.advice ? demand.advice(dependable) : "")};
}

void require_room(Cube& cube, const Problem& problem, const MomentOptions& options, Form form,
                  std::uint64_t unread) {
  const auto footprint = [&](std::uint64_t max_lag, Form in_form) {
    Problem changed = problem;
    changed.max_lag = max_lag;
    return footprint_of(cube, changed, options.partition, in_form).with_samples(cube, unread);
  };
  const auto advice = [&](double free) -> std::string {
    const bool packing_helps = footprint(problem.max_lag, Form::packed).peak <= free;
    return packing_helps ? ", and all fit if packed (--packed)" : "";
  };
  require_room(cube, options.memory_limit,
               {problem.call, "lag", "--max-lag", problem.max_lag,
                [&](std::uint64_t max_lag) { return footprint(max_lag, form); }, advice});
}

}  // namespace xorcube::signal::higher_order
