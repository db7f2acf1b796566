#include "array/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace xorcube::array {
namespace {

std::int64_t modulo(std::int64_t value, std::size_t modulus) {
  const auto positive = static_cast<std::int64_t>(std::max<std::size_t>(modulus, 1));
  return (value % positive + positive) % positive;
}

/// A count or an index, before and after the move.
struct Both {
  std::size_t from = 0;
  std::size_t to = 0;

  Both operator+(const Both& other) const { return {from + other.from, to + other.to}; }
};

/// What some ranks were asked to do.
struct Census {
  Both count;
  std::int64_t least_distance;
  std::int64_t greatest_distance;
  bool faulty;

  Census operator+(const Census& other) const {
    return {count + other.count, std::min(least_distance, other.least_distance),
            std::max(greatest_distance, other.greatest_distance), faulty || other.faulty};
  }
};

void require_agreement(Cube& cube, const Census& all, const Move& move) {
  if (all.faulty) throw_fault(cube, move.call, move.fault);
  if (all.least_distance != all.greatest_distance) {
    throw Error{fmt::format("{}: the ranks' distances differ, from {} to {}", move.call,
                            all.least_distance, all.greatest_distance)};
  }
  require_equal_totals(move.call, all.count.from, all.count.to);
}

/// `ends` holds where each rank's blocks end.
Survey from_ends(std::span<const Both> ends, std::int64_t distance) {
  const auto layout = [&](std::size_t Both::*side) {
    std::vector<std::size_t> counts(ends.size());
    std::size_t begin = 0;
    for (std::size_t rank = 0; rank < ends.size(); ++rank) {
      counts[rank] = std::max(ends[rank].*side, begin) - begin;
      begin += counts[rank];
    }
    return Layout{counts};
  };
  return {layout(&Both::from), layout(&Both::to),
          static_cast<std::size_t>(modulo(distance, ends.back().from))};
}

Survey gather_all(Cube& cube, const Census& own, const Move& move) {
  std::vector<Census> each(cube.size());
  cube.allgather(std::span{&own, 1}, each);
  std::partial_sum(each.begin(), each.end(), each.begin());
  require_agreement(cube, each.back(), move);

  std::vector<Both> ends(each.size());
  std::ranges::transform(each, ends.begin(), &Census::count);
  return from_ends(ends, move.distance);
}

/// Measured in average blocks, block r ends within `drift` of r + 1. So it can move only onto
/// blocks within 2·drift + 1 of r + distance, and every rank knows which need to hear from it.
Survey gather_near(Cube& cube, const Census& own, const Move& move) {
  const Census all = cube.allreduce(own, std::plus{});
  require_agreement(cube, all, move);
  const std::size_t total = all.count.from;
  std::vector<Both> ends(cube.size());  // 0 where unknown
  if (total == 0) return from_ends(ends, 0);
  const Both end = cube.scan(own.count, std::plus{});

  const auto in_blocks = [&](auto elements) {
    return static_cast<double>(elements) * cube.size() / static_cast<double>(total);
  };
  const auto drift_of = [&](std::size_t at) { return std::abs(in_blocks(at) - cube.rank() - 1); };
  const double drift = cube.allreduce(std::max(drift_of(end.from), drift_of(end.to)), max);
  const auto reach = static_cast<std::int64_t>(2 * drift) + 3;  // a block starts where another ends
  if (reach > survey_gather_limit / 4) return gather_all(cube, own, move);
  const std::int64_t centre = std::llround(in_blocks(modulo(move.distance, total)));

  std::vector<std::int64_t> hops{1, cube.size() - 1};
  for (std::int64_t hop = centre - reach; hop <= centre + reach; ++hop) {
    hops.insert(hops.end(), {modulo(hop, cube.size()), modulo(-hop, cube.size())});
  }
  std::ranges::sort(hops);
  hops.erase(std::unique(hops.begin(), hops.end()), hops.end());

  std::vector<Message> sends;
  std::vector<Message> receives;
  for (const std::int64_t hop : hops) {
    if (hop % cube.size() == 0) continue;
    const auto peer = static_cast<int>(modulo(cube.rank() + hop, cube.size()));
    sends.push_back({peer, 0, 1});
    receives.push_back({peer, static_cast<std::size_t>(peer), 1});
  }
  cube.transfer(std::span{&end, 1}, sends, ends, receives);
  ends[cube.rank()] = end;
  ends.back() = all.count;
  return from_ends(ends, move.distance);
}

}  // namespace

Survey survey(Cube& cube, const Move& move, int gather_limit) {
  const Census own{
      {move.from_count, move.to_count}, move.distance, move.distance, move.fault.has_value()};
  return cube.size() <= gather_limit ? gather_all(cube, own, move) : gather_near(cube, own, move);
}

}  // namespace xorcube::array
