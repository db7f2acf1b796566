#include "plot/chart.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace xorcube::plot {
namespace {

using Anchor = Font::Anchor;

constexpr double left_margin = 76;
constexpr double right_margin = 28;
constexpr double bottom_margin = 46;
constexpr double legend_row = 18;
constexpr double legend_key = 26;

/// The value on a scale along which the axis is linear; not finite where it cannot be shown.
double linearised(const Axis& axis, double value) {
  switch (axis.scale) {
    case Axis::Scale::log2: return std::log2(value);
    case Axis::Scale::log10: return std::log10(value);
    default: return value;
  }
}

double restored(const Axis& axis, double linear) {
  if (axis.scale == Axis::Scale::linear) return linear;
  return std::pow(axis.scale == Axis::Scale::log2 ? 2.0 : 10.0, linear);
}

bool shows(const Chart& chart, Point point) {
  return std::isfinite(linearised(chart.x, point.x)) && std::isfinite(linearised(chart.y, point.y));
}

/// The least round step that is at least `rough`: whole powers on a log scale.
double round_step(const Axis& axis, double rough) {
  if (axis.scale != Axis::Scale::linear) return std::ceil(rough);
  const double decade = std::pow(10.0, std::floor(std::log10(rough)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * decade >= rough) return multiple * decade;
  }
  return 10 * decade;
}

/// Lays one axis between two pixels.
class Ruler {
 public:
  Ruler(const Chart& chart, const Axis& axis, double Point::*coordinate, double from, double to,
        double tick_spacing)
      : axis_{&axis}, from_{from}, to_{to} {
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (const Series& series : chart.series) {
      for (const auto* points : {&series.curve, &series.marks}) {
        for (const Point& point : *points) {
          if (!shows(chart, point)) continue;
          low = std::min(low, linearised(axis, point.*coordinate));
          high = std::max(high, linearised(axis, point.*coordinate));
        }
      }
    }
    if (low > high) low = high = 0;
    if (high - low <= 1e-9 * std::abs(high)) high = low + std::max(1.0, 1e-3 * std::abs(low));
    step_ = round_step(axis, (high - low) * tick_spacing / std::abs(to - from));
    first_ = std::floor(low / step_);
    last_ = std::ceil(high / step_);
  }

  double pixel(double value) const {
    return std::lerp(from_, to_, (linearised(*axis_, value) / step_ - first_) / (last_ - first_));
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= last_ - first_; ++i)
      values.push_back(restored(*axis_, (first_ + i) * step_));
    return values;
  }

 private:
  const Axis* axis_;
  double from_;
  double to_;
  double step_ = 1;
  double first_ = 0;  ///< in steps
  double last_ = 1;
};

struct LegendEntry {
  const Series* series;
  Point at;
};

std::vector<LegendEntry> lay_out_legend(const Chart& chart) {
  std::vector<LegendEntry> entries;
  Point next{left_margin, legend_row / 2};
  for (const Series& series : chart.series) {
    if (series.name.empty()) continue;
    const double width = legend_key + text_width(series.name);
    if (next.x > left_margin && next.x + width > chart.width) {
      next = {left_margin, next.y + legend_row};
    }
    entries.push_back({&series, next});
    next.x += width + 14;
  }
  return entries;
}

Stroke stroke_of(const Series& series) { return {series.colour, 1.5, series.dashed}; }

void draw_legend(Svg& svg, const std::vector<LegendEntry>& entries) {
  for (const auto& [series, at] : entries) {
    if (!series->curve.empty()) svg.line(at, {at.x + 20, at.y}, stroke_of(*series));
    if (!series->marks.empty()) svg.circle({at.x + 10, at.y}, 2.5, series->colour);
    svg.text({at.x + legend_key, at.y}, series->name);
  }
}

}  // namespace

Svg draw(const Chart& chart) {
  const std::vector<LegendEntry> legend = lay_out_legend(chart);
  const double legend_height = legend.empty() ? 0 : legend.back().at.y + legend_row / 2;
  const double top = legend_height + 10;
  const double bottom = legend_height + chart.height - bottom_margin;
  const double right = chart.width - right_margin;
  const Ruler x{chart, chart.x, &Point::x, left_margin, right, 60};
  const Ruler y{chart, chart.y, &Point::y, bottom, top, 30};

  Svg svg{chart.width, legend_height + chart.height, chart.description};
  draw_legend(svg, legend);
  for (const double tick : x.ticks()) {
    svg.line({x.pixel(tick), top}, {x.pixel(tick), bottom}, {grid_grey});
    svg.text({x.pixel(tick), bottom + 14}, chart.x.format(tick), {Anchor::middle, faint_ink});
  }
  for (const double tick : y.ticks()) {
    svg.line({left_margin, y.pixel(tick)}, {right, y.pixel(tick)},
             {tick == 0 ? faint_ink : grid_grey});
    svg.text({left_margin - 6, y.pixel(tick)}, chart.y.format(tick), {Anchor::end, faint_ink});
  }
  svg.text({(left_margin + right) / 2, bottom + 34}, chart.x.title, {Anchor::middle});
  svg.text({10, (top + bottom) / 2}, chart.y.title, {Anchor::middle, ink, -90});

  const auto place = [&](Point point) { return Point{x.pixel(point.x), y.pixel(point.y)}; };
  for (const Series& series : chart.series) {
    std::vector<Point> pixels;
    for (const Point& point : series.curve) {
      if (shows(chart, point)) pixels.push_back(place(point));
    }
    if (!pixels.empty()) svg.polyline(pixels, stroke_of(series));
    for (const Point& point : series.marks) {
      if (!shows(chart, point)) continue;
      svg.circle(place(point), 2.5, series.colour,
                 chart.x.format(point.x) + ": " + chart.y.format(point.y));
    }
  }
  return svg;
}

std::string to_svg(const Chart& chart) { return draw(chart).str(); }

}  // namespace xorcube::plot
