// Holds a fresh calibration against times that are taken apart from it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <xorcube/calibrate.hpp>

#include "benchmark.hpp"
#include "race.hpp"

namespace xorcube::bench {
namespace {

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

void check_ping_pong(Cube& cube, const Calibration& calibration, Results& results) {
  const std::vector<std::size_t> sizes = unprobed_sizes(cube, calibration);
  for (std::size_t i = 0; i < calibration.profile.links.size(); ++i) {
    const Link& link = calibration.profile.links[i];
    std::array<int, 2> pair{};
    if (cube.rank() == 0)
      pair = {calibration.measurements[i].rank, calibration.measurements[i].other};
    cube.broadcast(pair, Root{0});

    Cube carrier{MPI_COMM_WORLD, Settings{.transport = link.transport}};
    const std::string work =
        fmt::format("ping-pong, {} {}", name_of(link.link_class), name_of(link.transport));
    for (const std::size_t bytes : sizes) {
      results.cells.push_back({work, bytes, "measured; xorcube's time is predicted",
                               seconds_for(link.segments, static_cast<double>(bytes)),
                               time_ping_pong(carrier, pair, bytes)});
    }
    results.targets.push_back({work + ", median error in % on sizes never probed",
                               median_error_in_percent(std::span{results.cells}.last(sizes.size())),
                               Target::Bound::at_most, 10});
  }
}

Results run(Cube& cube) {
  Results results;
  if (cube.size() < 2) return results;
  const Calibration calibration = calibrate(cube);
  check_ping_pong(cube, calibration, results);
  return results;
}

const Registration registration{
    {"model", "a calibration's predictions against measured times (needs two ranks)", run}};

}  // namespace
}  // namespace xorcube::bench
