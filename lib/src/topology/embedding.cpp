#include <xorcube/embedding.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include <xorcube/error.hpp>

#include "topology/gray.hpp"
#include "topology/ring.hpp"

namespace xorcube {
namespace {

/// Beyond any machine. It bounds the tables, which have an entry for each place on an axis.
constexpr int most_points = 1 << 26;

std::vector<Embedding::Axis> axes_with(const std::vector<int>& sides, bool periodic) {
  std::vector<Embedding::Axis> axes;
  axes.reserve(sides.size());
  for (const int side : sides) axes.push_back({side, periodic});
  return axes;
}

void require_below(int limit, int value, const char* what) {
  if (value >= 0 && value < limit) return;
  throw Error{fmt::format("the mesh has no {} {}, only 0 to {}", what, value, limit - 1)};
}

/// None if no such sides are all at most `longest`.
std::optional<std::vector<int>> sides_up_to(int longest, int ranks, int axes) {
  if (ranks == 1) return std::vector<int>(axes, 1);
  if (std::pow(longest, axes) < ranks) return std::nullopt;
  const auto sum = [](const std::vector<int>& sides) {
    return std::accumulate(sides.begin(), sides.end(), std::int64_t{0});
  };
  std::optional<std::vector<int>> best;
  for (int divisor = 1; divisor <= ranks / divisor; ++divisor) {
    if (ranks % divisor != 0) continue;
    for (const int first : {divisor, ranks / divisor}) {
      if (first == 1 || first > longest) continue;
      auto sides = sides_up_to(first, ranks / first, axes - 1);
      if (!sides) continue;
      sides->insert(sides->begin(), first);
      if (!best || std::pair{sum(*sides), first} < std::pair{sum(*best), best->front()}) {
        best = std::move(sides);
      }
    }
  }
  return best;
}

}  // namespace

Embedding::Embedding(std::vector<Axis> axes) : axes_{std::move(axes)}, codes_(axes_.size()) {
  if (axes_.empty()) throw Error{"a mesh needs at least one axis"};
  for (const auto& [side, periodic] : axes_) {
    if (side < 1) throw Error{fmt::format("a mesh cannot have a side of {}", side)};
    if (side > most_points / size_) {
      throw Error{fmt::format("a mesh cannot have more than {} points", most_points)};
    }
    size_ *= side;
  }

  int next_bit = 0;
  int digit_weight = size_ & -size_;
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    const int side = axes_[axis].side;
    Code& code = codes_[axis] = {.word_at = gray_cycle(side),
                                 .position_of = std::vector<int>(side),
                                 .bits = std::countr_zero(static_cast<unsigned>(side)),
                                 .lowest_bit = next_bit,
                                 .digit_weight = digit_weight};
    for (int position = 0; position < side; ++position) {
      code.position_of[code.word_at[position]] = position;
    }
    next_bit += code.bits;
    digit_weight *= side >> code.bits;
  }
}

Embedding Embedding::mesh(const std::vector<int>& sides) {
  return Embedding{axes_with(sides, false)};
}

Embedding Embedding::torus(const std::vector<int>& sides) {
  return Embedding{axes_with(sides, true)};
}

int Embedding::Code::share_of_rank(int position) const {
  const int word = word_at[position];
  return (word >> bits) * digit_weight + (word % (1 << bits) << lowest_bit);
}

int Embedding::Code::position_in(int rank) const {
  const int digit = rank / digit_weight % static_cast<int>(word_at.size() >> bits);
  return position_of[(digit << bits) + (rank >> lowest_bit) % (1 << bits)];
}

int Embedding::checked(int axis) const {
  require_below(axes(), axis, "axis");
  return axis;
}

int Embedding::rank_at(std::span<const int> point) const {
  if (point.size() != axes_.size()) {
    throw Error{fmt::format("the point ({}) does not fit a mesh of {} axes", fmt::join(point, ", "),
                            axes())};
  }
  int rank = 0;
  for (int axis = 0; axis < axes(); ++axis) {
    require_below(side(axis), point[axis], "coordinate");
    rank += codes_[axis].share_of_rank(point[axis]);
  }
  return rank;
}

int Embedding::coordinate(int rank, int axis) const {
  require_below(size_, rank, "rank");
  return codes_[checked(axis)].position_in(rank);
}

std::vector<int> Embedding::coordinates(int rank) const {
  std::vector<int> point(axes_.size());
  for (int axis = 0; axis < axes(); ++axis) point[axis] = coordinate(rank, axis);
  return point;
}

std::optional<int> Embedding::neighbour(int rank, int axis, std::int64_t distance) const {
  const int from = coordinate(rank, axis);
  const auto [length, wraps] = axes_[axis];
  if (!wraps && (distance < -from || distance >= length - from)) return std::nullopt;
  const auto to = static_cast<int>((from + distance % length + length) % length);
  return rank - codes_[axis].share_of_rank(from) + codes_[axis].share_of_rank(to);
}

std::vector<std::pair<int, int>> Embedding::edges() const {
  std::vector<std::pair<int, int>> pairs;
  for (int rank = 0; rank < size_; ++rank) {
    for (int axis = 0; axis < axes(); ++axis) {
      // On a side of 1 or 2, wrapping round adds no edge.
      if (side(axis) <= 2 && coordinate(rank, axis) == side(axis) - 1) continue;
      if (const auto next = neighbour(rank, axis, 1)) pairs.emplace_back(std::minmax(rank, *next));
    }
  }
  return pairs;
}

int Embedding::dilation() const {
  int longest = 0;
  for (const auto& [a, b] : edges()) {
    longest = std::max(longest, std::popcount(static_cast<unsigned>(a ^ b)));
  }
  return longest;
}

std::vector<int> Embedding::route(int from, int to) const {
  std::vector<int> path{from};
  for (int axis = axes(); axis-- > 0;) {
    int distance = coordinate(to, axis) - coordinate(from, axis);
    if (periodic(axis)) distance = shorter_way_round(distance, side(axis));
    for (int hop = 0; hop < std::abs(distance); ++hop) {
      path.push_back(*neighbour(path.back(), axis, distance > 0 ? 1 : -1));
    }
  }
  return path;
}

int Embedding::snake_position(int rank) const {
  int position = 0;
  for (int axis = 0; axis < axes(); ++axis) {
    const int place = coordinate(rank, axis);
    position = position * side(axis) + (position % 2 == 0 ? place : side(axis) - 1 - place);
  }
  return position;
}

int Embedding::rank_on_snake(int position) const {
  require_below(size_, position, "snake position");
  int rank = 0;
  for (int axis = axes(); axis-- > 0;) {
    const int place = position % side(axis);
    position /= side(axis);
    rank += codes_[axis].share_of_rank(position % 2 == 0 ? place : side(axis) - 1 - place);
  }
  return rank;
}

std::vector<int> balanced_sides(int ranks, int axes) {
  if (ranks < 1 || axes < 1) {
    throw Error{fmt::format("{} ranks cannot form a mesh of {} axes", ranks, axes)};
  }
  return *sides_up_to(ranks, ranks, axes);
}

}  // namespace xorcube
