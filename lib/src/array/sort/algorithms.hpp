// The ways to turn sorted blocks into a sorted array.
#pragma once

#include <array>
#include <string_view>

#include "array/sort/compare_split.hpp"

namespace xorcube::sorting {

void bitonic_sort(const Block& block);

struct Algorithm {
  std::string_view name;
  void (*run)(const Block& block);
};

/// The first is the default.
inline constexpr std::array algorithms{Algorithm{"bitonic", &bitonic_sort}};

}  // namespace xorcube::sorting
