// The calibration report: one function for each section.
#include <fmt/format.h>

#include <cmath>

#include <xorcube/calibrate.hpp>

#include "calibration/page.hpp"
#include "calibration/winners.hpp"
#include "model/fit.hpp"
#include "model/paper_cube.hpp"

namespace xorcube {
namespace calibration {
namespace {

using plot::format_bytes;
using plot::format_percent;
using plot::format_seconds;
using plot::Point;
using plot::series_colour;
using Scale = plot::Axis::Scale;

constexpr std::size_t most_listed = 40;

plot::Axis size_axis() { return {"message size", Scale::log2, format_bytes}; }
plot::Axis time_axis() { return {"time", Scale::log10, format_seconds}; }
plot::Axis rate_axis() { return {"rate", Scale::linear, plot::format_bandwidth}; }
plot::Axis error_axis() { return {"error of the prediction", Scale::linear, format_percent}; }

std::vector<Point> marks_of(const std::vector<Sample>& samples) {
  std::vector<Point> points;
  points.reserve(samples.size());
  for (const auto& [bytes, seconds] : samples) points.push_back({double(bytes), seconds});
  return points;
}

/// Over the range of the samples, with a sharp corner at each change of segment.
std::vector<Point> curve_of(const std::vector<Segment>& segments,
                            const std::vector<Sample>& samples) {
  std::vector<double> sizes{double(samples.front().bytes)};
  const auto last = double(samples.back().bytes);
  while (sizes.back() < last) sizes.push_back(std::min(1.15 * sizes.back() + 1, last));
  for (const Segment& segment : std::span{segments}.subspan(1)) {
    sizes.insert(sizes.end(), {double(segment.from_bytes - 1), double(segment.from_bytes)});
  }
  std::ranges::sort(sizes);
  std::vector<Point> points;
  points.reserve(sizes.size());
  for (const double bytes : sizes) points.push_back({bytes, seconds_for(segments, bytes)});
  return points;
}

std::vector<Point> as_bandwidth(std::vector<Point> points) {
  for (Point& point : points) point.y = point.x / point.y;
  return points;
}

std::vector<Point> errors_of(const std::vector<Sample>& samples) {
  const std::vector<double> errors = model::held_out_errors(samples);
  std::vector<Point> points = marks_of(samples);
  for (std::size_t i = 0; i < points.size(); ++i) points[i].y = errors[i];
  return points;
}

void add_summary(Page& page, const Calibration& calibration) {
  const Profile& profile = calibration.profile;
  if (profile.origin) page.paragraph(describe(*profile.origin) + ".");
  if (calibration.survey) page.paragraph(verdict(*calibration.survey));
  for (const std::string& line : warnings(calibration, most_listed)) page.warning(line);

  page.heading("Summary");
  page.paragraph(
      "A message of m bytes takes about τ + μ·m one way. A link is named after the smallest thing "
      "that its two ranks share, and runs over MPI or over xorcube's shared memory (shm).");
  page.table(link_table(profile));
  page.paragraph(
      "± is the 95% confidence interval. Messages of length n½ reach half the bandwidth. The gap "
      "is what each further short message adds to a round. Contention is how much longer a long "
      "exchange takes while all pairs make one. The error is the piecewise model's median miss on "
      "sizes left out of its fit.");

  plot::Chart times{"One-way time. Dots are measured; lines are the piecewise model.", size_axis(),
                    time_axis()};
  plot::Chart rates{"The same as the rate that a message achieves.", size_axis(), rate_axis()};
  for (std::size_t i = 0; i < calibration.measurements.size(); ++i) {
    const Link& link = profile.links[i];
    const std::vector<Sample>& samples = calibration.measurements[i].ping_pong;
    plot::Series series{link_name(link), series_colour(i), curve_of(link.segments, samples),
                        marks_of(samples), link.transport == Transport::shm};
    times.series.push_back(series);
    series.curve = as_bandwidth(series.curve);
    series.marks = as_bandwidth(series.marks);
    rates.series.push_back(series);
  }
  page.figure(times);
  page.figure(rates);
}

void add_survey(Page& page, const PairSurvey& survey) {
  page.heading("All pairs");
  page.paragraph(
      "Each pair's best one-way time, in rounds of disjoint pairs. A slow host shows as a dark "
      "cross, and a slow link as a dark spot. Where a cell stands for several pairs it shows the "
      "slowest; rest the pointer on it for the names.");
  const auto add_map = [&](const std::string& description, float PairTimes::*seconds) {
    const auto value = [&](std::size_t host, std::size_t other) {
      return host == other ? 0 : survey.times[PairSurvey::index_of(host, other)].*seconds;
    };
    page.figure(plot::HeatMap{description, survey.hosts, survey.hosts, value, format_seconds});
  };
  add_map("Time for a short message.", &PairTimes::short_seconds);
  add_map(fmt::format("Time for a message of {}.", format_bytes(double(survey.long_bytes))),
          &PairTimes::long_seconds);
}

void add_edges(Page& page, const EdgeTimes& edges) {
  page.heading("The cube's edges under load");
  page.paragraph(
      "In dimension j, every rank r exchanges a message with rank r XOR 2^j, all at once, as in a "
      "collective. A row should be of one colour; a dark patch is a slow or crowded link.");
  plot::HeatMap map{
      .description =
          fmt::format("Time to exchange {}, by rank.", format_bytes(double(edges.bytes))),
      .value = [&](std::size_t row, std::size_t column) { return edges.seconds[row][column]; },
      .format = format_seconds};
  for (std::size_t row = 0; row < edges.seconds.size(); ++row) {
    map.rows.push_back(fmt::format("dimension {}", row));
  }
  for (std::size_t column = 0; column < edges.seconds.front().size(); ++column) {
    map.columns.push_back(
        fmt::format("{}{}", column * edges.ranks_per_group, edges.ranks_per_group > 1 ? "…" : ""));
  }
  page.figure(map);
}

void add_winners(Page& page, const Profile& profile) {
  const Machine machine{profile};
  page.heading("Which algorithm wins where");
  page.paragraph(fmt::format(
      "What xorcube chooses with this profile for floating-point data ({}). Counts of ranks other "
      "than this job's are extrapolated. Rest the pointer on a cell for its predicted time; "
      "'xorcube explain' gives the reasons.",
      describe(machine)));
  const auto ranks = static_cast<int>(profile.origin ? profile.origin->ranks : 0);
  for (const plot::RegionMap& map : map_winners(machine, ranks)) page.figure(map);
}

void add_link(Page& page, const Link& link, const Measurements& measured) {
  page.heading("Link: " + link_name(link));
  std::string text = fmt::format("Timed between ranks {} and {}.", measured.rank, measured.other);
  if (const auto& accuracy = link.accuracy) {
    text += fmt::format(
        " With 95% confidence the single line has τ from {} to {}, and μ from {} to {} per byte. "
        "The piecewise model misses sizes left out of its fit by {} at the median and {} at worst.",
        format_seconds(accuracy->tau.low), format_seconds(accuracy->tau.high),
        format_seconds(accuracy->mu.low), format_seconds(accuracy->mu.high),
        format_percent(accuracy->median_error), format_percent(accuracy->worst_error));
  }
  page.paragraph(text);

  page.figure(plot::Chart{
      "Measured times and their fits. In an exchange both ranks send at once.",
      size_axis(),
      time_axis(),
      {{"one way", series_colour(0), curve_of(link.segments, measured.ping_pong),
        marks_of(measured.ping_pong)},
       {"exchange", series_colour(1), curve_of(link.exchange_segments, measured.exchange),
        marks_of(measured.exchange)},
       {"single line",
        plot::faint_ink,
        curve_of({{0, link.tau, link.mu}}, measured.ping_pong),
        {},
        true}}});
  page.figure(plot::Chart{
      "Each size as predicted by a fit that left it out. Large misses lie at changes of protocol.",
      size_axis(),
      error_axis(),
      {{"one way", series_colour(0), {}, errors_of(measured.ping_pong)},
       {"exchange", series_colour(1), {}, errors_of(measured.exchange)}}});

  Table table{{"one way, from", "τ", "μ per byte"}};
  for (const auto& [from_bytes, tau, mu] : link.segments) {
    table.push_back({format_bytes(double(from_bytes)), format_seconds(tau), format_seconds(mu)});
  }
  page.table(table);
}

void add_local_work(Page& page, const Profile& profile) {
  page.heading("Local work");
  page.paragraph(
      fmt::format("Combining costs γ = {} per byte. The table gives rank 0's time per double, by "
                  "size of block.",
                  format_seconds(profile.gamma)));
  constexpr double sizes[] = {16 << 10, 256 << 10, 16 << 20};
  Table table{{"work"}};
  for (const double bytes : sizes) table[0].push_back(format_bytes(bytes));
  for (const auto& [work, segments] : profile.local) {
    auto& row = table.emplace_back(1, work);
    for (const double bytes : sizes) {
      row.push_back(format_seconds(seconds_for(segments, bytes) / (bytes / sizeof(double))));
    }
  }
  page.table(table);
}

}  // namespace
}  // namespace calibration

std::string to_html(const Calibration& calibration) {
  const Profile& profile = calibration.profile;
  if (calibration.measurements.size() != profile.links.size() ||
      calibration.edges.seconds.empty()) {
    throw Error{"a report needs the measurements, which only rank 0's calibration holds"};
  }
  using namespace calibration;
  Page page{"xorcube calibration"};
  add_summary(page, calibration);
  if (calibration.survey) add_survey(page, *calibration.survey);
  add_edges(page, calibration.edges);
  add_winners(page, profile);
  for (std::size_t i = 0; i < profile.links.size(); ++i) {
    add_link(page, profile.links[i], calibration.measurements[i]);
  }
  add_local_work(page, profile);
  return page.str();
}

}  // namespace xorcube
