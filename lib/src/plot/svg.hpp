// The drawing surface behind every picture. A picture stands alone as a file or inside a page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace xorcube::plot {

/// Text that stays text in SVG and HTML, in an element or in an attribute.
std::string escape(std::string_view text);

struct Point {
  double x = 0;
  double y = 0;
};

struct Colour {
  std::uint32_t rgb = 0;
};

inline constexpr Colour ink{0x1f2933};
inline constexpr Colour faint_ink{0x616e7c};
inline constexpr Colour grid_grey{0xe4e7eb};

/// Colours that colour-blind readers can tell apart. They repeat after the seventh.
Colour series_colour(std::size_t index);

/// `from` at 0 and `to` at 1.
Colour blend(Colour from, Colour to, double fraction);

struct Stroke {
  Colour colour = ink;
  double width = 1;
  bool dashed = false;
};

struct Font {
  enum class Anchor : std::uint8_t { start, middle, end };

  Anchor anchor = Anchor::start;
  Colour colour = ink;
  double degrees = 0;  ///< clockwise, about the anchor
};

std::size_t count_characters(std::string_view utf8);

/// About how many pixels `text` takes; the viewer picks the font.
inline double text_width(std::string_view text) { return 7.0 * double(count_characters(text)); }

/// Coordinates are pixels from the top left. A `tip` shows when the pointer rests on the shape.
class Svg {
 public:
  /// The description is for readers who cannot see the picture.
  Svg(double width, double height, std::string_view description);

  void line(Point from, Point to, const Stroke& stroke);
  void polyline(std::span<const Point> points, const Stroke& stroke);
  void arrow(Point from, Point to, const Stroke& stroke);
  void rectangle(Point corner, double width, double height, Colour fill, std::string_view tip = {});
  void circle(Point centre, double radius, Colour fill, std::string_view tip = {});
  /// Squares of `side`, in rows of `columns`. Few distinct colours make a small picture.
  void raster(Point corner, double side, std::size_t columns, std::span<const Colour> squares);
  /// Centred vertically on `at`.
  void text(Point at, std::string_view text, const Font& font = {});
  void inset(Point corner, const Svg& picture);

  Point size() const { return size_; }
  std::string str() const { return markup_ + "</svg>\n"; }

 private:
  void close_shape(std::string_view element, Colour fill, std::string_view tip);

  Point size_;
  std::string markup_;
};

/// Pictures of one width under a title, in rows of `columns`.
Svg sheet_of(std::string_view title, std::span<const Svg> pictures, std::size_t columns);

}  // namespace xorcube::plot
