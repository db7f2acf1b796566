// The least and the greatest element of an array, with its index in the whole array.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>

namespace xorcube {

template <class T>
struct Located {
  T value;
  std::uint64_t index;

  bool operator==(const Located&) const = default;
};

namespace detail {

/// Whether Extremum prefers `challenger` to an earlier `holder`.
template <bool Largest, class T>
bool displaces(const T& challenger, const T& holder) {
  if constexpr (std::floating_point<T>) {
    if (std::isunordered(challenger, holder)) return !std::isnan(holder);
    if (challenger == holder) {
      return std::signbit(holder) == Largest && std::signbit(challenger) != Largest;
    }
  }
  return Largest ? holder < challenger : challenger < holder;
}

/// Folds the block tile by tile, and looks for the index only in the tile that wins.
template <bool Largest, class T>
Located<T> locate_in_block(std::span<const T> block) {
  constexpr std::size_t tile_length = 4096;
  const Extremum<Largest> op;
  const BlockLoops loops = block_loops<T, T>(op);
  Located<T> best{block.front(), 0};
  for (std::size_t offset = 0; offset < block.size(); offset += tile_length) {
    const auto tile = block.subspan(offset, std::min(tile_length, block.size() - offset));
    T value = tile.front();
    fold_block(loops, input_block(tile), std::addressof(value));
    if (displaces<Largest>(value, best.value)) detail::replace(best, {value, offset});
  }
  while (displaces<Largest>(best.value, block[best.index])) ++best.index;
  return {block[best.index], best.index};
}

template <bool Largest, class T>
std::optional<Located<T>> locate(Cube& cube, std::span<const T> block) {
  struct Stretch {
    std::optional<Located<T>> best;  // its index counts from the start of the stretch
    std::uint64_t length;
  };
  const auto join = [](const Stretch& left, Stretch right) {
    const std::uint64_t length = left.length + right.length;
    if (!right.best || (left.best && !displaces<Largest>(right.best->value, left.best->value))) {
      return Stretch{left.best, length};
    }
    right.best->index += left.length;
    return Stretch{right.best, length};
  };
  const Stretch own{block.empty() ? std::nullopt : std::optional{locate_in_block<Largest>(block)},
                    block.size()};
  return cube.allreduce(own, exact(join)).best;
}

}  // namespace detail

/// Every rank gets the element that xorcube::min picks, so a NaN if there is one. The lowest index
/// wins a tie. Nothing if the whole array is empty.
template <Input In>
[[nodiscard]] std::optional<Located<ElementOf<In>>> min_element(Cube& cube, In&& in) {
  return detail::locate<false, ElementOf<In>>(cube, in);
}

/// Likewise for xorcube::max.
template <Input In>
[[nodiscard]] std::optional<Located<ElementOf<In>>> max_element(Cube& cube, In&& in) {
  return detail::locate<true, ElementOf<In>>(cube, in);
}

}  // namespace xorcube
