#include <gmock/gmock.h>

#include <cmath>
#include <cstdio>

#include "plot/chart.hpp"
#include "plot/heat_map.hpp"

namespace xorcube::plot {
namespace {

using testing::HasSubstr;
using testing::Not;

std::vector<Point> circles_in(const std::string& svg) {
  std::vector<Point> centres;
  for (auto at = svg.find("<circle"); at != std::string::npos; at = svg.find("<circle", at + 1)) {
    Point& centre = centres.emplace_back();
    EXPECT_EQ(std::sscanf(&svg[at], R"(<circle cx="%lf" cy="%lf")", &centre.x, &centre.y), 2);
  }
  return centres;
}

std::vector<std::string> numbered(std::size_t count) {
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < count; ++i) labels.push_back(std::to_string(i));
  return labels;
}

TEST(Units, KeepThreeDigitsAndPickTheUnit) {
  EXPECT_EQ(format_seconds(1.9e-7), "190 ns");
  EXPECT_EQ(format_seconds(9.999e-7), "1 µs");
  EXPECT_EQ(format_seconds(7.512e-11), "75.1 ps");
  EXPECT_EQ(format_seconds(1234), "1234 s");
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(16 << 20), "16 MiB");
  EXPECT_EQ(format_bandwidth(1.25e8), "125 MB/s");
  EXPECT_EQ(format_bandwidth(HUGE_VAL), "∞");
  EXPECT_EQ(format_percent(0.0312), "3.1%");
  EXPECT_EQ(format_percent(-1e-9), "0%");
}

TEST(Svg, TextStaysTextWhereverItGoes) {
  const std::string text = "<b a=\"1\">&'\x01";
  EXPECT_EQ(escape(text), "&lt;b a=&quot;1&quot;&gt;&amp;&#39; ");
  const Chart chart{text, {text}, {text}, {{.name = text, .marks = {{1, 1}}}}};
  const HeatMap map{text, {text}, {text}, [](auto, auto) { return 1.0; }};
  for (const std::string& svg : {to_svg(chart), to_svg(map)}) {
    EXPECT_THAT(svg, HasSubstr(escape(text)));
    EXPECT_THAT(svg, Not(HasSubstr("<b ")));
  }
}

TEST(Svg, AnArrowHasItsHeadAtItsEnd) {
  Svg svg{100, 100, ""};
  svg.arrow({0, 50}, {80, 50}, {});
  EXPECT_THAT(svg.str(), HasSubstr("73.6,52.7 80.0,50.0 73.6,47.3"));
}

TEST(Chart, LogAxesSpaceEqualRatiosEqually) {
  const Chart chart{.x = {"size", Axis::Scale::log2, format_bytes},
                    .y = {"time", Axis::Scale::log10, format_seconds},
                    .series = {{.marks = {{8, 1e-7}, {8192, 1e-5}, {8 << 20, 1e-3}}}}};
  const std::string svg = to_svg(chart);
  const auto marks = circles_in(svg);
  ASSERT_EQ(marks.size(), 3U);
  EXPECT_NEAR(marks[1].x - marks[0].x, marks[2].x - marks[1].x, 0.2);
  EXPECT_NEAR(marks[1].y - marks[0].y, marks[2].y - marks[1].y, 0.2);
  EXPECT_LT(marks[0].x, marks[2].x);
  EXPECT_GT(marks[0].y, marks[2].y);
  EXPECT_THAT(svg, HasSubstr(">10 µs</text>"));
}

TEST(Chart, DegenerateDataStaysInsideThePicture) {
  for (const auto scale : {Axis::Scale::linear, Axis::Scale::log2, Axis::Scale::log10}) {
    for (const auto& points : std::vector<std::vector<Point>>{
             {}, {{5, 5}}, {{1e20, 1e20}}, {{0, -1}, {NAN, 1}, {1, HUGE_VAL}, {1e-9, 1e9}}}) {
      const Chart chart{"", {"", scale}, {"", scale}, {{.curve = points, .marks = points}}};
      const std::string svg = to_svg(chart);
      EXPECT_THAT(svg, Not(HasSubstr("nan")));
      EXPECT_THAT(svg, Not(HasSubstr("inf")));
      for (const Point& mark : circles_in(svg)) {
        EXPECT_TRUE(mark.x > 0 && mark.x < chart.width && mark.y > 0 && mark.y < chart.height);
      }
    }
  }
}

TEST(HeatMap, OneBadEntryAmongMillionsStaysInSight) {
  const auto value = [](std::size_t row, std::size_t column) {
    return row == 1234 && column == 77 ? 9.0 : 1.0;
  };
  const std::string svg = to_svg(HeatMap{"", numbered(2000), numbered(2000), value});
  EXPECT_THAT(svg, HasSubstr(R"(fill="#67001f"><title>1234, 77: 9</title>)"));
  EXPECT_LT(svg.size(), 700'000U);
}

TEST(HeatMap, CellsWithoutAValueStayBlank) {
  for (const std::size_t side : {0, 3}) {
    const std::string svg =
        to_svg(HeatMap{"", numbered(side), numbered(side), [](auto, auto) { return NAN; }});
    EXPECT_THAT(svg, Not(HasSubstr("<title>")));
    EXPECT_THAT(svg, Not(HasSubstr("nan")));
  }
}

}  // namespace
}  // namespace xorcube::plot
