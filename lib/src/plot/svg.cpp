#include "plot/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

namespace xorcube::plot {

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;  // XML forbids controls
    }
  }
  return escaped;
}

Colour series_colour(std::size_t index) {
  // Okabe and Ito's palette, without its yellow, which is too pale for a line.
  constexpr std::array<std::uint32_t, 7> palette{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                                 0xe69f00, 0x56b4e9, 0x000000};
  return {palette[index % palette.size()]};
}

Colour blend(Colour from, Colour to, double fraction) {
  Colour colour;
  for (const int shift : {16, 8, 0}) {
    const double channel = std::lerp(from.rgb >> shift & 0xff, to.rgb >> shift & 0xff, fraction);
    colour.rgb |= static_cast<std::uint32_t>(std::lround(channel)) << shift;
  }
  return colour;
}

std::size_t count_characters(std::string_view utf8) {
  const auto starts_a_character = [](char c) { return (c & 0xc0) != 0x80; };
  return std::ranges::count_if(utf8, starts_a_character);
}

Svg::Svg(double width, double height, std::string_view description)
    : size_{width, height},
      markup_{fmt::format(
          R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
          R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="system-ui, sans-serif" font-size="12" )"
          R"(role="img" aria-label="{2}">)"
          "\n",
          width, height, escape(description))} {
  rectangle({}, width, height, Colour{0xffffff});
}

void Svg::line(Point from, Point to, const Stroke& stroke) {
  polyline(std::array{from, to}, stroke);
}

void Svg::polyline(std::span<const Point> points, const Stroke& stroke) {
  markup_ += R"(<polyline points=")";
  for (const Point& point : points) markup_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  markup_ += fmt::format(R"(" fill="none" stroke="#{:06x}" stroke-width="{}"{}/>)"
                         "\n",
                         stroke.colour.rgb, stroke.width,
                         stroke.dashed ? R"( stroke-dasharray="5 4")" : "");
}

void Svg::arrow(Point from, Point to, const Stroke& stroke) {
  line(from, to, stroke);
  const double back = std::atan2(from.y - to.y, from.x - to.x);
  const auto barb = [&](double angle) {
    return Point{to.x + 7 * std::cos(back + angle), to.y + 7 * std::sin(back + angle)};
  };
  polyline(std::array{barb(-0.4), to, barb(0.4)}, {stroke.colour, stroke.width});
}

void Svg::rectangle(Point corner, double width, double height, Colour fill, std::string_view tip) {
  markup_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" )"
                         R"(shape-rendering="crispEdges")",
                         corner.x, corner.y, width, height);
  close_shape("rect", fill, tip);
}

void Svg::circle(Point centre, double radius, Colour fill, std::string_view tip) {
  markup_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}")", centre.x, centre.y, radius);
  close_shape("circle", fill, tip);
}

void Svg::raster(Point corner, double side, std::size_t columns, std::span<const Colour> squares) {
  // One path for each colour, with a thick stroke along each run of it.
  std::map<std::uint32_t, std::string> paths;
  for (std::size_t begin = 0, end = 1; begin < squares.size(); begin = end++) {
    while (end % columns != 0 && squares[end].rgb == squares[begin].rgb) ++end;
    paths[squares[begin].rgb] +=
        fmt::format("M{} {}h{}", begin % columns, begin / columns, end - begin);
  }
  markup_ += fmt::format(
      "<g transform=\"translate({} {}) scale({})\" fill=\"none\" shape-rendering=\"crispEdges\">\n",
      corner.x, corner.y + side / 2, side);
  for (const auto& [rgb, path] : paths) {
    markup_ += fmt::format("<path stroke=\"#{:06x}\" d=\"{}\"/>\n", rgb, path);
  }
  markup_ += "</g>\n";
}

void Svg::text(Point at, std::string_view text, const Font& font) {
  constexpr std::array anchors{"start", "middle", "end"};
  markup_ +=
      fmt::format(R"(<text x="{:.1f}" y="{:.1f}" dy=".35em" text-anchor="{}" fill="#{:06x}")", at.x,
                  at.y, anchors[static_cast<int>(font.anchor)], font.colour.rgb);
  if (font.degrees != 0) {
    markup_ += fmt::format(" transform=\"rotate({} {:.1f} {:.1f})\"", font.degrees, at.x, at.y);
  }
  markup_ += fmt::format(">{}</text>\n", escape(text));
}

void Svg::inset(Point corner, const Svg& picture) {
  markup_ += fmt::format("<g transform=\"translate({:.0f} {:.0f})\">\n{}</g>\n", corner.x, corner.y,
                         picture.str());
}

void Svg::close_shape(std::string_view element, Colour fill, std::string_view tip) {
  markup_ += fmt::format(R"( fill="#{:06x}")", fill.rgb);
  markup_ += tip.empty() ? "/>\n" : fmt::format("><title>{}</title></{}>\n", escape(tip), element);
}

Svg sheet_of(std::string_view title, std::span<const Svg> pictures, std::size_t columns) {
  constexpr double title_height = 40;
  const double column_width = pictures.front().size().x;
  std::vector<Point> corners;
  double top = 0;
  double bottom = title_height;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    if (i % columns == 0) top = bottom;
    corners.push_back({column_width * double(i % columns), top});
    bottom = std::max(bottom, top + pictures[i].size().y);
  }
  Svg sheet{column_width * double(columns), bottom, title};
  sheet.text({sheet.size().x / 2, title_height / 2}, title, {Font::Anchor::middle});
  for (std::size_t i = 0; i < pictures.size(); ++i) sheet.inset(corners[i], pictures[i]);
  return sheet;
}

}  // namespace xorcube::plot
