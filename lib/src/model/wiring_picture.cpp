#include "model/wiring_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>

#include "plot/units.hpp"
#include "schedule/drawing.hpp"
#include "topology/bits.hpp"

namespace xorcube {
namespace {

using plot::Point;
using Anchor = plot::Font::Anchor;
using Wire = std::pair<int, int>;

constexpr double margin = 50;
constexpr double top_margin = 96;
constexpr plot::Colour idle_grey{0xcbd2d9};
constexpr plot::Colour rank_fill{0xf0f3f6};

double length_between(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

/// The ranks and links of a network, laid out for panels of one width.
class Layout {
 public:
  Layout(const Wiring& wiring, int ranks, double width) : width_{width}, height_{top_margin} {
    const double extent = std::min(width - 2 * margin, 100 * std::sqrt(ranks));
    for (int rank = 0; rank < ranks; ++rank) {
      const Point place = wiring.place(rank);
      places_.push_back({(width - extent) / 2 + extent * place.x, top_margin + extent * place.y});
      height_ = std::max(height_, places_.back().y + margin);
      for (int other = 0; other < rank; ++other) {
        spacing_ = std::min(spacing_, length_between(places_[other], places_[rank]));
        if (wiring.route(other, rank).size() == 2) wires_.emplace_back(other, rank);
      }
    }
  }

  const std::vector<Wire>& wires() const { return wires_; }

  plot::Svg draw(std::string_view title, const std::function<int(int rank)>& label,
                 const std::function<plot::Stroke(Wire)>& stroke) const {
    plot::Svg svg{width_, height_, title};
    svg.text({12, 16}, title);
    for (const Wire& wire : wires_) svg.polyline(curve_of(wire), stroke(wire));
    for (int rank = 0; rank < std::ssize(places_); ++rank) {
      svg.circle(places_[rank], radius(), plot::faint_ink);
      svg.circle(places_[rank], radius() - 1, rank_fill);
      svg.text(places_[rank], std::to_string(label(rank)), {Anchor::middle});
    }
    return svg;
  }

 private:
  double radius() const { return std::clamp(std::floor(0.42 * spacing_), 7.0, 14.0); }

  /// A link that would pass through another rank bends round it.
  std::vector<Point> curve_of(Wire wire) const {
    const Point from = places_[wire.first];
    const Point to = places_[wire.second];
    const double length = length_between(from, to);
    const auto is_in_the_way = [&](Point place) {
      const double before = length_between(from, place);
      const double after = length_between(place, to);
      return before > 0 && after > 0 && before + after < length + 0.1;
    };
    if (std::ranges::none_of(places_, is_in_the_way)) return {from, to};

    constexpr int pieces = 32;
    std::vector<Point> points;
    for (int i = 0; i <= pieces; ++i) {
      const double along = 1.0 * i / pieces;
      const double aside = (radius() + 10) * (1 - std::pow(2 * along - 1, 8)) / length;
      points.push_back({std::lerp(from.x, to.x, along) + aside * (to.y - from.y),
                        std::lerp(from.y, to.y, along) - aside * (to.x - from.x)});
    }
    return points;
  }

  double width_;
  double height_;
  double spacing_ = width_;
  std::vector<Point> places_;
  std::vector<Wire> wires_;
};

plot::Svg draw_loads(const Layout& layout, const Wiring& wiring, const Diagram& diagram) {
  std::map<Wire, double> carried;  // in each direction
  double most = 0;
  for (const auto& round : diagram.rounds) {
    for (const auto& [from, to, bytes] : round) {
      const std::vector<int> ranks = wiring.route(from, to);
      for (std::size_t i = 1; i < ranks.size(); ++i) {
        most = std::max(most, carried[{ranks[i - 1], ranks[i]}] += static_cast<double>(bytes));
      }
    }
  }
  plot::Svg svg = layout.draw(
      fmt::format("Those messages on the links of the {}", wiring.name()), std::identity{},
      [&](Wire wire) -> plot::Stroke {
        const double bytes = std::max(carried[wire], carried[{wire.second, wire.first}]);
        if (bytes == 0) return {idle_grey};
        return {link_colour(true), std::round(10 + 60 * bytes / most) / 10};
      });
  svg.text({12, 36}, fmt::format("The thickest carries {} one way.", plot::format_bytes(most)),
           {Anchor::start, plot::faint_ink});
  return svg;
}

plot::Svg draw_embedding(const Layout& layout, const Wiring& wiring, int ranks) {
  const auto crossed = [&](Wire wire) {
    return static_cast<unsigned>(wiring.corner(wire.first) ^ wiring.corner(wire.second));
  };
  int dilation = 0;
  for (const Wire& wire : layout.wires()) {
    dilation = std::max(dilation, std::popcount(crossed(wire)));
  }
  const auto stroke_for = [](unsigned bits) -> plot::Stroke {
    if (!std::has_single_bit(bits)) return {plot::faint_ink, 1.5, true};
    return {plot::series_colour(std::countr_zero(bits)), 2.5};
  };
  plot::Svg svg = layout.draw(
      fmt::format("The same network embedded in a hypercube by Gray codes: dilation {}", dilation),
      [&](int rank) { return wiring.corner(rank); },
      [&](Wire wire) { return stroke_for(crossed(wire)); });

  Point at{12, 36};
  const auto add_key = [&](std::string_view name, const std::optional<plot::Stroke>& stroke) {
    if (stroke) svg.line(at, {at.x + 16, at.y}, *stroke);
    if (stroke) at.x += 20;
    svg.text(at, name, {Anchor::start, plot::faint_ink});
    at.x += plot::text_width(name) + 12;
  };
  add_key("Links by dimension:", std::nullopt);
  for (int j = 0; j < ceil_log2(ranks); ++j) add_key(std::to_string(j), stroke_for(1U << j));
  if (dilation > 1) add_key("several", stroke_for(3));
  return svg;
}

}  // namespace

plot::Svg draw(const Wiring& wiring, const Diagram& diagram, double width) {
  const auto ranks = static_cast<int>(diagram.nodes.size());
  const Layout layout{wiring, ranks, width / 2};
  const plot::Svg loads = draw_loads(layout, wiring, diagram);
  plot::Svg both{width, loads.size().y, wiring.name()};
  both.inset({}, loads);
  both.inset({width / 2, 0}, draw_embedding(layout, wiring, ranks));
  return both;
}

}  // namespace xorcube
