#include "array/shift_routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

namespace xorcube::array {
namespace {

std::int64_t modulo(std::int64_t value, std::int64_t modulus) {
  return (value % modulus + modulus) % modulus;
}

/// What some ranks were asked to do.
struct Census {
  std::int64_t count;
  std::int64_t least_distance;
  std::int64_t greatest_distance;
  bool faulty;

  Census operator+(const Census& other) const {
    return {count + other.count, std::min(least_distance, other.least_distance),
            std::max(greatest_distance, other.greatest_distance), faulty || other.faulty};
  }
};

void require_agreement(Cube& cube, const Census& all, const Fault& fault) {
  if (all.faulty) throw_fault(cube, "cyclic_shift", fault);
  if (all.least_distance != all.greatest_distance) {
    throw Error{fmt::format("cyclic_shift: the ranks' distances differ, from {} to {}",
                            all.least_distance, all.greatest_distance)};
  }
}

/// Where a rank's block lies in the array.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  int rank = 0;
};

/// This rank's block, and at least all the blocks that it sends to or receives from.
struct Neighbourhood {
  std::int64_t length = 0;  // of the whole array
  Extent own;
  std::vector<Extent> extents;
};

Neighbourhood gather_all(Cube& cube, const Census& own, const Fault& fault) {
  std::vector<Census> each(cube.size());
  cube.allgather(std::span{&own, 1}, each);
  require_agreement(cube, std::accumulate(each.begin() + 1, each.end(), each.front()), fault);

  Neighbourhood all;
  all.extents.reserve(each.size());
  for (int rank = 0; rank < cube.size(); ++rank) {
    all.extents.push_back({all.length, all.length + each[rank].count, rank});
    all.length += each[rank].count;
  }
  all.own = all.extents[cube.rank()];
  return all;
}

/// Measured in average blocks, block r starts within `drift` of r. So it can move only onto blocks
/// within 2·drift + 1 of r + distance, and every rank knows which ranks need to hear from it.
Neighbourhood gather_near(Cube& cube, const Census& own, const Fault& fault) {
  const Census all = cube.allreduce(own, std::plus{});
  require_agreement(cube, all, fault);
  if (all.count == 0) return {};
  const std::int64_t begin = cube.exscan(own.count, std::int64_t{0}, std::plus{});

  const auto in_blocks = [&](std::int64_t elements) {
    return static_cast<double>(elements) * cube.size() / static_cast<double>(all.count);
  };
  const double drift = cube.allreduce(std::abs(in_blocks(begin) - cube.rank()), max);
  const auto reach = static_cast<std::int64_t>(2 * drift) + 2;
  const std::int64_t centre = std::llround(in_blocks(modulo(own.least_distance, all.count)));

  std::vector<std::int64_t> hops;
  for (std::int64_t hop = centre - reach; hop <= centre + reach; ++hop) {
    hops.insert(hops.end(), {modulo(hop, cube.size()), modulo(-hop, cube.size())});
  }
  std::ranges::sort(hops);
  hops.erase(std::unique(hops.begin(), hops.end()), hops.end());
  std::erase(hops, 0);
  if (std::ssize(hops) > shift_gather_limit) return gather_all(cube, own, fault);

  std::vector<Message> sends;
  std::vector<Message> receives;
  for (const std::int64_t hop : hops) {
    const auto peer = static_cast<int>(modulo(cube.rank() + hop, cube.size()));
    sends.push_back({peer, 0, 1});
    receives.push_back({peer, receives.size(), 1});
  }
  Neighbourhood near{all.count, {begin, begin + own.count, cube.rank()}};
  near.extents.resize(hops.size());
  cube.transfer(std::span{&near.own, 1}, sends, near.extents, receives);
  near.extents.push_back(near.own);
  return near;
}

/// Calls `visit(offset in from, offset in to, count)` for each run that a shift by `distance`, less
/// than `length`, carries between two blocks. There are two if the run wraps around the end.
template <class Visit>
void for_each_run(const Extent& from, const Extent& to, std::int64_t distance, std::int64_t length,
                  Visit visit) {
  for (const std::int64_t step : {distance, distance - length}) {
    const std::int64_t begin = std::max(from.begin + step, to.begin);
    const std::int64_t end = std::min(from.end + step, to.end);
    if (begin < end) visit(begin - step - from.begin, begin - to.begin, end - begin);
  }
}

}  // namespace

ShiftRoutes route_shift(Cube& cube, std::size_t count, std::int64_t distance, const Fault& fault,
                        int gather_limit) {
  const Census own{static_cast<std::int64_t>(count), distance, distance, fault.has_value()};
  const Neighbourhood known =
      cube.size() <= gather_limit ? gather_all(cube, own, fault) : gather_near(cube, own, fault);
  if (known.length == 0) return {};

  const std::int64_t forward = modulo(distance, known.length);
  ShiftRoutes routes;
  for (const Extent& other : known.extents) {
    for_each_run(known.own, other, forward, known.length,
                 [&](std::size_t from, std::size_t /*to*/, std::size_t run) {
                   routes.sends.push_back({other.rank, from, run});
                 });
    for_each_run(other, known.own, forward, known.length,
                 [&](std::size_t /*from*/, std::size_t to, std::size_t run) {
                   routes.receives.push_back({other.rank, to, run});
                 });
  }
  return routes;
}

}  // namespace xorcube::array
