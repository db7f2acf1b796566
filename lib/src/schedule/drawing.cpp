#include "schedule/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plot/units.hpp"
#include "schedule/lock_step.hpp"

namespace xorcube {
namespace {

using Anchor = plot::Font::Anchor;

constexpr std::size_t most_rounds = 16;
constexpr double left_margin = 70;
constexpr double top_margin = 76;
constexpr plot::Colour node_band{0xf0f3f6};
constexpr plot::Colour rank_line{0xcbd2d9};

std::pair<std::size_t, std::size_t> length_range(std::span<const Diagram::Arrow> round) {
  const auto [shortest, longest] = std::ranges::minmax(round, {}, &Diagram::Arrow::bytes);
  return {shortest.bytes, longest.bytes};
}

}  // namespace

Diagram trace(std::span<const Schedule> schedules, std::size_t element_size,
              const Placement& placement) {
  Diagram diagram;
  for (int rank = 0; rank < placement.size(); ++rank) {
    diagram.nodes.push_back(placement.nodes().group_of(rank));
  }
  walk_in_lock_step(schedules, [&](const Beat& beat) {
    if (beat.deliveries.empty()) return;
    if (diagram.rounds.size() == most_rounds) {
      ++diagram.further_rounds;
      return;
    }
    auto& round = diagram.rounds.emplace_back();
    for (const auto& [from, to, send, receive] : beat.deliveries) {
      round.push_back({from, to, send->count() * element_size});
    }
    std::ranges::sort(round, {}, [](const auto& arrow) { return std::pair{arrow.from, arrow.to}; });
  });
  return diagram;
}

std::string describe_lengths(std::span<const Diagram::Arrow> round) {
  const auto range = length_range(round);
  const std::string shortest = plot::format_bytes(double(range.first));
  const std::string longest = plot::format_bytes(double(range.second));
  return shortest == longest ? longest : shortest + " to " + longest;
}

plot::Svg draw(const Diagram& diagram, double width) {
  const std::vector<int>& nodes = diagram.nodes;
  const auto ranks = static_cast<double>(nodes.size());
  const double row = std::clamp(480 / ranks, 13.0, 32.0);
  const double room = width - left_margin - (diagram.further_rounds > 0 ? 110 : 20);
  const double column = std::min(200.0, room / std::max(1.0, double(diagram.rounds.size())));
  const double right = left_margin + column * double(diagram.rounds.size());
  const auto y_of = [&](std::size_t rank) { return top_margin + row * (double(rank) + 0.5); };

  plot::Svg svg{width, top_margin + row * ranks + 16, diagram.caption};
  svg.text({12, 16}, diagram.caption);
  const bool shares_nodes = std::ranges::max(nodes) + 1 < ranks;
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) {
    if (shares_nodes && nodes[rank] % 2 == 1) {
      svg.rectangle({8, y_of(rank) - row / 2}, right - 8, row, node_band);
    }
    svg.text({left_margin - 8, y_of(rank)}, fmt::format("rank {}", rank),
             {Anchor::end, plot::faint_ink});
    svg.line({left_margin, y_of(rank)}, {right, y_of(rank)}, {rank_line});
  }

  for (std::size_t i = 0; i < diagram.rounds.size(); ++i) {
    const auto& round = diagram.rounds[i];
    const double x = left_margin + column * double(i);
    const auto [shortest, longest] = length_range(round);
    svg.text({x + column / 2, top_margin - 30}, fmt::format("round {}", i + 1), {Anchor::middle});
    svg.text({x + column / 2, top_margin - 14},
             (shortest == longest ? "" : "≤") + plot::format_bytes(double(longest)),
             {Anchor::middle, plot::faint_ink});
    const double thickness = round.size() > 64 ? 0.6 : 1.2;
    for (const auto& [from, to, bytes] : round) {
      const plot::Colour colour = link_colour(nodes[from] != nodes[to]);
      const plot::Point start{x + 0.12 * column, y_of(from)};
      svg.circle(start, 2, colour,
                 fmt::format("{} to {}: {}", from, to, plot::format_bytes(double(bytes))));
      svg.arrow(start, {x + 0.88 * column, y_of(to)}, {colour, thickness});
    }
  }
  if (diagram.further_rounds > 0) {
    svg.text({right + 8, top_margin - 30}, fmt::format("and {} more", diagram.further_rounds));
  }
  return svg;
}

}  // namespace xorcube
