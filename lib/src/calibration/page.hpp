// A self-contained HTML page. Whatever is passed as text is escaped.
#pragma once

#include <string>
#include <string_view>

#include "calibration/summary.hpp"
#include "plot/chart.hpp"
#include "plot/heat_map.hpp"
#include "plot/region_map.hpp"

namespace xorcube::calibration {

class Page {
 public:
  explicit Page(std::string_view title);

  void heading(std::string_view text) { element("h2", text); }
  void paragraph(std::string_view text) { element("p", text); }
  void warning(std::string_view text) { element("aside", text); }
  void table(const Table& rows);

  /// A picture's description is its caption. Figures in a row stand side by side where they fit.
  template <class Picture>
  void figure(const Picture& picture) {
    markup_ += "<figure>\n" + plot::to_svg(picture);
    element("figcaption", picture.description);
    markup_ += "</figure>\n";
  }

  std::string str() const { return markup_ + "</body>\n</html>\n"; }

 private:
  void element(std::string_view tag, std::string_view text);

  std::string markup_;
};

}  // namespace xorcube::calibration
