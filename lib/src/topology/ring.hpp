#pragma once

namespace xorcube {

/// The position in 0…size−1 that `position` comes to on a ring.
constexpr int wrapped(int position, int size) { return (position % size + size) % size; }

/// The signed number of hops that goes as far round a ring as `distance` does. A tie goes forward.
constexpr int shorter_way_round(int distance, int size) {
  const int forward = wrapped(distance, size);
  return forward <= size / 2 ? forward : forward - size;
}

}  // namespace xorcube
