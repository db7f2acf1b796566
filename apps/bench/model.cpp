// Holds a fresh calibration against times that are taken apart from it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <xorcube/explain.hpp>

#include "calibrations.hpp"
#include "grid.hpp"
#include "known_network.hpp"

namespace xorcube::bench {
namespace {

using Bound = Target::Bound;

/// A cluster, real or simulated, where every call counts and there is no one state to watch.
bool is_large(const Cube& cube) { return cube.size() > 16; }

Gauge read_gauge(Cube& cube) {
  if (is_large(cube) || cube.oversubscribed()) return {};
  const auto time_exchange = [&](std::size_t count, int calls) {
    const std::vector<double> in(count, 1.0);
    std::vector<double> out(count);
    return race({contender([&](int) { cube.exchange(in, out, 0); })},
                {.batches = 7, .calls_per_batch = calls})[0];
  };
  return {time_exchange(1, 200), time_exchange(2048, 40)};
}

/// Sizes across the whole range, none of which the calibration timed.
std::vector<std::size_t> unprobed_sizes(Cube& cube, const Calibration& calibration) {
  const auto probed = [&](std::size_t bytes) {
    return std::ranges::any_of(calibration.measurements, [&](const Measurements& measured) {
      return std::ranges::count(measured.ping_pong, bytes, &Sample::bytes) > 0;
    });
  };
  std::vector<std::size_t> sizes;
  for (std::size_t count = 5; count * sizeof(double) < (16 << 20); count = count * 9 / 5) {
    sizes.push_back(count * sizeof(double));
    while (probed(sizes.back())) sizes.back() += sizeof(double);
  }
  cube.broadcast(sizes, Root{0});
  return sizes;
}

/// Half the time for a message to go from the first rank of the pair to the second and back.
double time_ping_pong(Cube& cube, std::array<int, 2> pair, std::size_t bytes) {
  const bool first = cube.rank() == pair[0];
  const bool plays = first || cube.rank() == pair[1];
  std::vector<double> in(plays ? bytes / sizeof(double) : 0, 1.0);
  std::vector<double> out(in.size());
  const std::array message{Message{pair[first ? 1 : 0], 0, in.size()}};
  const auto round_trip = [&](int /*number*/) {
    if (!plays) return;
    if (first) cube.transfer(in, message, out, {});
    cube.transfer(in, {}, out, message);
    if (!first) cube.transfer(in, message, out, {});
  };

  Method method{.calls_per_batch = bytes <= 1024 ? 200 : bytes <= (1 << 20) ? 10 : 1};
  if (bytes > 1024) method.prepare = [&, value = 1.0]() mutable { std::ranges::fill(in, ++value); };
  if (is_large(cube)) method = {.calls_per_batch = bytes <= (1 << 20) ? 10 : 1};
  const double seconds = race({contender(round_trip)}, method)[0] / 2;
  require_correct(cube, in == out, "ping-pong");
  return seconds;
}

double median_error_in_percent(std::span<const Cell> cells) {
  std::vector<double> errors;
  for (const Cell& cell : cells) errors.push_back(std::abs(cell.seconds / cell.peer_seconds - 1));
  std::ranges::sort(errors);
  return 100 * errors[errors.size() / 2];
}

void check_ping_pong(Cube& cube, Calibrations& calibrations, Results& results) {
  const std::vector<Link> links = calibrations.first().calibration.profile.links;
  const std::size_t size_count = unprobed_sizes(cube, calibrations.first().calibration).size();
  for (std::size_t i = 0; i < links.size(); ++i) {
    Cube carrier{MPI_COMM_WORLD, Settings{.transport = links[i].transport}};
    const std::string work =
        fmt::format("ping-pong, {} {}", name_of(links[i].link_class), name_of(links[i].transport));
    for (std::size_t size = 0; size < size_count; ++size) {
      Cell cell;
      calibrations.in_one_state([&](State& state) {
        const auto& [profile, measurements, edges, survey] = state.calibration;
        const std::size_t bytes = unprobed_sizes(cube, state.calibration)[size];
        std::array<int, 2> pair{};
        if (cube.rank() == 0) pair = {measurements[i].rank, measurements[i].other};
        cube.broadcast(pair, Root{0});
        cell = {work, bytes, "measured, beside the prediction" + state.label,
                seconds_for(profile.links[i].segments, static_cast<double>(bytes)),
                time_ping_pong(carrier, pair, bytes)};
      });
      results.cells.push_back(cell);
    }
    results.targets.push_back({work + ", median error in % on sizes never probed",
                               median_error_in_percent(std::span{results.cells}.last(size_count)),
                               Bound::at_most, 10});
  }
}

/// One collective at one size.
struct Trial {
  std::vector<Cell> predictions;  ///< of each eligible algorithm
  Cell choice;                    ///< the automatic one, beside the fastest of them
};

Trial try_algorithms(State& state, std::string_view operation, std::size_t bytes) {
  std::vector<Candidate> eligible = explain(state.cube, operation, bytes).candidates;
  std::erase_if(eligible, [](const Candidate& candidate) { return !candidate.obstacle.empty(); });
  Match match{state.cube, operation, bytes};
  match.check(match.ours());
  std::vector<Contender> contenders;
  contenders.reserve(eligible.size() + 1);
  for (const Candidate& each : eligible) contenders.push_back(match.ours({each.algorithm}));
  contenders.push_back(match.ours());
  // The model prices one call that all ranks enter together. On many ranks, calls that run back to
  // back overlap like a pipeline.
  const Method one_by_one{.line_up = [&] { state.cube.barrier(); }};
  const std::vector<double> seconds =
      race(contenders, is_large(state.cube) ? one_by_one : match.method());

  Trial trial;
  for (std::size_t i = 0; i < eligible.size(); ++i) {
    trial.predictions.push_back({fmt::format("{} {}", operation, eligible[i].algorithm), bytes,
                                 "measured, beside the prediction" + state.label,
                                 eligible[i].seconds, seconds[i]});
  }
  const auto fastest = std::min_element(seconds.begin(), seconds.end() - 1) - seconds.begin();
  trial.choice = {fmt::format("{}, automatic", operation), bytes,
                  fmt::format("the fastest, {}; chosen: {}", eligible[fastest].algorithm,
                              eligible.front().algorithm),
                  seconds.back(), seconds[fastest]};
  return trial;
}

void check_collectives(Cube& cube, Calibrations& calibrations, Results& results) {
  // A simulation holds all ranks' buffers in one process.
  const std::size_t most_bytes = (std::size_t{512} << 20) / cube.size();
  std::vector<Cell> predictions;
  std::vector<Cell> choices;
  for (const std::string_view operation : grid_operations) {
    const bool on_blocks =
        operation == "allgather" || operation == "alltoall" || operation == "reduce_scatter";
    for (const std::size_t bytes : between_grid) {
      if (bytes * (on_blocks ? cube.size() : 1) > most_bytes) break;
      Trial trial;
      calibrations.in_one_state(
          [&](State& state) { trial = try_algorithms(state, operation, bytes); });
      predictions.insert(predictions.end(), trial.predictions.begin(), trial.predictions.end());
      choices.push_back(trial.choice);
    }
  }

  std::vector<double> losses;
  losses.reserve(choices.size());
  for (const Cell& cell : choices) losses.push_back(100 * std::max(0.0, 1 / cell.speedup() - 1));
  const double mean_loss = std::reduce(losses.begin(), losses.end()) / double(losses.size());
  results.targets.insert(
      results.targets.end(),
      {{"collectives, median error in %", median_error_in_percent(predictions), Bound::at_most, 20},
       {"automatic choice, mean loss in %", mean_loss, Bound::at_most, 5},
       {"automatic choice, worst loss in %", std::ranges::max(losses), Bound::at_most, 30}});
  results.cells.insert(results.cells.end(), predictions.begin(), predictions.end());
  results.cells.insert(results.cells.end(), choices.begin(), choices.end());
}

Results run(Cube& cube) {
  Results results;
  if (cube.size() < 2) return results;
  results.targets = check_known_network(cube);
  if (!results.targets.empty()) return results;

  Calibrations calibrations{cube,
                            {[&] { return read_gauge(cube); }, [&] { return calibrate(cube); }}};
  check_ping_pong(cube, calibrations, results);
  check_collectives(cube, calibrations, results);
  results.targets.push_back(calibrations.steadiness());
  return results;
}

const Registration registration{
    {"model", "a calibration's predictions against measured times (needs two ranks)", run}};

}  // namespace
}  // namespace xorcube::bench
