#include "calibration/page.hpp"

#include <fmt/format.h>

namespace xorcube::calibration {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { max-width: 1160px; margin: 2rem auto; padding: 0 1rem; background: #fff; color: #1f2933;
       font: 15px/1.5 system-ui, sans-serif; }
h1 { margin-bottom: 0; }
h2 { margin: 2.2rem 0 .4rem; border-bottom: 1px solid #cbd2d9; break-after: avoid; }
p { max-width: 56rem; }
aside { margin: .4rem 0; padding: .4rem .8rem; border-left: 4px solid #d55e00; background: #fff4ec; }
table { display: block; overflow-x: auto; margin: 1rem 0; border-collapse: collapse;
        font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .9rem; border-bottom: 1px solid #e4e7eb; text-align: right;
         white-space: nowrap; }
th { background: #f5f7fa; }
tr > :first-child { text-align: left; }
figure { display: inline-block; max-width: min(570px, 100%); margin: .6rem 0; vertical-align: top;
         break-inside: avoid; }
figcaption { padding-right: 1.5rem; color: #616e7c; font-size: 13px; }
svg { max-width: 100%; height: auto; }
</style>
)";

}  // namespace

Page::Page(std::string_view title) : markup_{head} {
  element("title", title);
  markup_ += "</head>\n<body>\n";
  element("h1", title);
}

void Page::table(const Table& rows) {
  markup_ += "<table>\n";
  for (const auto& row : rows) {
    markup_ += "<tr>";
    for (const std::string& cell : row) element(&row == &rows.front() ? "th" : "td", cell);
    markup_ += "</tr>\n";
  }
  markup_ += "</table>\n";
}

void Page::element(std::string_view tag, std::string_view text) {
  markup_ += fmt::format("<{0}>{1}</{0}>\n", tag, plot::escape(text));
}

}  // namespace xorcube::calibration
