// What an observer sees of a terrain whose heights lie on the ranks in rank order.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>
#include <xorcube/flags.hpp>

namespace xorcube {

/// The same on all ranks.
struct Outlook {
  /// The length of a row, if the heights are a map in row-major order and not a profile.
  std::optional<std::uint64_t> columns = std::nullopt;
  /// Where the observer stands, as an index of the whole array.
  std::uint64_t observer = 0;
  /// Of the eye above the ground there.
  double height = 0;

  bool operator==(const Outlook&) const = default;
};

namespace detail {

struct Heights {
  InputBlock block;
  ConvertLoop to_doubles;  // takes `unchanged`
};

template <class In>
Heights heights_of(In& in) {
  return {input_block(in), &convert_loop<ElementOf<In>, double>};
}

XORCUBE_API void line_of_sight(Cube& cube, Heights heights, OutputBlock visible,
                               const Outlook& outlook);
XORCUBE_API std::string draw_sight(Cube& cube, Heights heights, Flags visible,
                                   const Outlook& outlook);

}  // namespace detail

/// A point is visible unless a nearer one on its ray has a strictly steeper slope. On a map, rays
/// run to each border cell, and a cell takes the verdict of the ray that passes nearest its centre.
/// A NaN is a gap: it is not visible and hides nothing.
template <Input In, Output Out>
  requires std::is_arithmetic_v<ElementOf<In>> && std::constructible_from<Flags, Out&>
void line_of_sight(Cube& cube, In&& heights, Out&& visible, const Outlook& outlook = {}) {
  detail::line_of_sight(cube, detail::heights_of(heights), detail::output_block(visible), outlook);
}

/// An SVG picture of the terrain and of what is visible, on rank 0. Collective.
template <Input In>
  requires std::is_arithmetic_v<ElementOf<In>>
[[nodiscard]] std::string draw_sight(Cube& cube, In&& heights, Flags visible,
                                     const Outlook& outlook = {}) {
  return detail::draw_sight(cube, detail::heights_of(heights), visible, outlook);
}

}  // namespace xorcube
