#include "array/sort/digits.hpp"

#include <bit>

namespace xorcube::sorting {

detail::Digit leading_digit(const detail::RadixLoops& loops, KeySpan keys, detail::KeyRange range,
                            int bits) {
  constexpr std::size_t samples = 9;
  const std::uint64_t near = range.width() / 32;
  std::uint64_t nearest = near;
  std::size_t near_an_end = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const std::uint64_t distance =
        range.from_nearer_end(loops.key(keys.at((2 * i + 1) * keys.count / (2 * samples))));
    near_an_end += distance < near ? 1 : 0;
    nearest = std::min(nearest, distance);
  }

  detail::Digit digit{.range = range};
  if (near_an_end > samples / 2) digit.knee = static_cast<double>(nearest + 1);
  const auto all = static_cast<int>(std::bit_width(digit.top_measure()));
  digit.shift = std::max(all - bits, 0);
  digit.mask = UINT16_MAX;
  return digit;
}

}  // namespace xorcube::sorting
