#pragma once

#include <vector>

#include "topology/bits.hpp"

namespace xorcube {

/// One step of the Brent–Kung scan of `size` items: items first, first + 2·stride, … each take the
/// item `stride` before them as their left operand.
struct Sweep {
  int first;
  int stride;
  int size;

  bool updates(int item) const {
    return item >= first && item < size && (item - first) % (2 * stride) == 0;
  }
};

/// The up-sweep and then the down-sweep. Item i ends as the left fold of the aligned blocks of 0…i.
inline std::vector<Sweep> sweeps(int size) {
  std::vector<Sweep> list;
  for (int stride = 1; 2 * stride <= size; stride *= 2)
    list.push_back({2 * stride - 1, stride, size});
  for (int stride = floor_power_of_two(size / 3); stride > 0; stride /= 2) {
    list.push_back({3 * stride - 1, stride, size});
  }
  return list;
}

}  // namespace xorcube
