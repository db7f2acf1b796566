#include "plot/bars.hpp"

#include <algorithm>

namespace xorcube::plot {

Svg draw_bars(std::string_view caption, std::span<const Bar> bars, double full, double width) {
  constexpr double top = 32;
  constexpr double row = 20;
  constexpr double arrow_length = 14;
  double left = 0;
  double right = width;
  for (const Bar& bar : bars) {
    left = std::max(left, text_width(bar.label) + 20);
    right = std::min(right, width - text_width(bar.note) - 2 * arrow_length);
  }
  const auto x_of = [&](double value) {
    return left + (right - left) * (full > 0 ? std::min(value / full, 1.0) : 0);
  };

  Svg svg{width, top + row * double(bars.size()) + 12, caption};
  svg.text({12, 16}, caption);
  double y = top + row / 2;
  for (const Bar& bar : bars) {
    double end = std::max(x_of(bar.length), left + 1);
    svg.text({left - 8, y}, bar.label, {Font::Anchor::end, faint_ink});
    svg.rectangle({left, y - 7}, end - left, 14, bar.colour);
    if (bar.length > full * 1.001) {
      svg.arrow({end, y}, {end + arrow_length, y}, {bar.colour, 2});
      end += arrow_length;
    }
    svg.text({end + 6, y}, bar.note);
    y += row;
  }
  return svg;
}

}  // namespace xorcube::plot
