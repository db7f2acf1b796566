// Orders of the corners of a cube in which each differs from the one before in one bit.
#pragma once

#include <vector>

namespace xorcube {

/// The reflected Gray code.
constexpr int gray(int position) { return position ^ (position >> 1); }

constexpr int gray_position(int word) {
  for (int shift = 1; shift < 32; shift *= 2) word ^= word >> shift;
  return word;
}

/// A Gray code of exactly the words 0…count−1; for a power of two, the reflected one. The last word
/// is one bit from the first if `count` is even, and otherwise two, since a cube has no odd cycle.
/// It enters an aligned block of words only a few times, so a ring seldom crosses between nodes.
std::vector<int> gray_cycle(int count);

}  // namespace xorcube
