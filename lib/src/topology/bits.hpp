// Cube arithmetic on ranks, which are ints where <bit> wants unsigned.
#pragma once

#include <bit>

namespace xorcube {

constexpr bool is_power_of_two(int n) { return std::has_single_bit(static_cast<unsigned>(n)); }
constexpr int floor_power_of_two(int n) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(n)));
}
constexpr int ceil_power_of_two(int n) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(n)));
}
constexpr int floor_log2(int n) { return 31 - std::countl_zero(static_cast<unsigned>(n)); }
constexpr int ceil_log2(int n) { return floor_log2(ceil_power_of_two(n)); }

constexpr bool is_cube_edge(int a, int b) { return is_power_of_two(a ^ b); }

/// The low log2(width) bits of `index`, in reverse order.
constexpr int reverse_bits(int index, int width) {
  int reversed = 0;
  for (int bit = 1; bit < width; bit *= 2) reversed = 2 * reversed + ((index & bit) != 0 ? 1 : 0);
  return reversed;
}

template <class Integer>
constexpr Integer ceil_div(Integer a, Integer b) {
  return (a + b - 1) / b;
}

}  // namespace xorcube
