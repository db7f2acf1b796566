// An explanation as text and as a picture.
#include <fmt/format.h>

#include <cmath>

#include <xorcube/explain.hpp>

#include "model/wiring_picture.hpp"
#include "plot/bars.hpp"
#include "plot/table.hpp"
#include "plot/units.hpp"
#include "schedule/drawing.hpp"

namespace xorcube {
namespace {

using plot::format_seconds;

constexpr double picture_width = 1100;
/// Past this, a round's messages are counted and not listed.
constexpr std::size_t most_listed_arrows = 16;
constexpr plot::Colour winner_colour{0x009e73};
constexpr plot::Colour pale_grey{0xcbd2d9};

std::string label_of(const Candidate& candidate) {
  if (candidate.tuning.empty()) return std::string{candidate.algorithm};
  return fmt::format("{} ({})", candidate.algorithm, candidate.tuning);
}

std::string ratio_of(const Candidate& candidate, const Candidate& winner) {
  if (!std::isfinite(candidate.seconds) || winner.seconds == 0) return "";
  return fmt::format("{:.2f}×", candidate.seconds / winner.seconds);
}

std::string describe(const Phase& phase) {
  std::string text =
      fmt::format("{} of {} × {} {}", plot::format_count(phase.rounds, "round"),
                  plot::format_number(phase.messages), plot::format_bytes(phase.bytes),
                  phase.both_ways ? "each way" : "one way");
  if (phase.hops > 1) text += ", " + plot::format_count(phase.hops, "hop");
  if (phase.sharing > 1) text += fmt::format(", {} to a link", plot::format_number(phase.sharing));
  return text;
}

plot::Table candidate_table(const std::vector<Candidate>& candidates) {
  plot::Table table{{"algorithm", "tuning", "", "time", "against the winner"}};
  for (const Candidate& candidate : candidates) {
    table.push_back({std::string{candidate.algorithm}, candidate.tuning,
                     std::string{candidate.obstacle},
                     std::isfinite(candidate.seconds) ? format_seconds(candidate.seconds) : "",
                     ratio_of(candidate, candidates.front())});
  }
  return table;
}

plot::Table phase_table(const Explanation& explanation) {
  plot::Table table{{"the busiest rank's rounds", "link", "time"}};
  for (const Phase& phase : explanation.phases) {
    table.push_back(
        {describe(phase), std::string{name_of(phase.link_class)}, format_seconds(phase.seconds)});
  }
  table.push_back({"combining and copying", "", format_seconds(explanation.local_seconds)});
  table.push_back({"in all", "", format_seconds(explanation.shown.seconds)});
  return table;
}

std::string list_rounds(const Diagram& diagram) {
  if (diagram.rounds.empty()) return "";
  plot::Table table{{"round", "length", "messages"}};
  for (const auto& round : diagram.rounds) {
    std::string arrows;
    for (const auto& [from, to, bytes] : round) arrows += fmt::format("{}→{} ", from, to);
    table.push_back(
        {std::to_string(table.size()), describe_lengths(round),
         round.size() <= most_listed_arrows ? arrows : fmt::format("{} messages", round.size())});
  }
  std::string text = fmt::format("\n{}:\n{}", diagram.caption, plot::to_text(table, 3));
  if (diagram.further_rounds > 0) text += fmt::format("and {} more\n", diagram.further_rounds);
  return text;
}

plot::Svg draw_candidates(const std::vector<Candidate>& candidates) {
  const Candidate& winner = candidates.front();
  std::vector<plot::Bar> bars;
  double longest = 0;
  for (const Candidate& candidate : candidates) {
    plot::Bar& bar =
        bars.emplace_back(plot::Bar{.label = label_of(candidate), .colour = pale_grey});
    if (std::isfinite(candidate.seconds)) {
      bar.length = candidate.seconds;
      bar.note = format_seconds(candidate.seconds) + (candidate.obstacle.empty() ? "" : ", ");
    }
    bar.note += candidate.obstacle;
    if (candidate.obstacle.empty()) bar.colour = plot::faint_ink;
    longest = std::max(longest, bar.length);
  }
  bars.front().colour = winner_colour;
  return plot::draw_bars(fmt::format("Predicted times. The winner is {}.", winner.algorithm), bars,
                         std::min(longest, 5 * winner.seconds), picture_width);
}

plot::Svg draw_phases(const Explanation& explanation) {
  std::vector<plot::Bar> bars;
  double longest = explanation.local_seconds;
  for (const Phase& phase : explanation.phases) {
    bars.push_back({describe(phase), phase.seconds,
                    link_colour(phase.link_class == LinkClass::network),
                    format_seconds(phase.seconds)});
    longest = std::max(longest, phase.seconds);
  }
  bars.push_back({"combining and copying", explanation.local_seconds, plot::faint_ink,
                  format_seconds(explanation.local_seconds)});
  return plot::draw_bars(
      fmt::format("The busiest rank's time in {}. Blue is within a node, and orange between nodes.",
                  label_of(explanation.shown)),
      bars, longest, picture_width);
}

}  // namespace

std::string to_text(const Explanation& explanation) {
  return fmt::format("{}\n\n{}\nThe winner is {}.\n\n{}:\n{}{}", explanation.title,
                     plot::to_text(candidate_table(explanation.candidates), 3),
                     explanation.candidates.front().algorithm, label_of(explanation.shown),
                     plot::to_text(phase_table(explanation), 2), list_rounds(explanation.diagram));
}

std::string to_svg(const Explanation& explanation) {
  const Diagram& diagram = explanation.diagram;
  std::vector pictures{draw_candidates(explanation.candidates), draw_phases(explanation),
                       draw(diagram, picture_width)};
  if (const auto wiring = wiring_of(diagram.network, static_cast<int>(diagram.nodes.size()))) {
    pictures.push_back(draw(*wiring, diagram, picture_width));
  }
  return plot::sheet_of(explanation.title, pictures, 1).str();
}

}  // namespace xorcube
