#include "signal/moments/held_samples.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <string_view>

#include <xorcube/together.hpp>

namespace xorcube::signal::higher_order {
namespace {

Interval block_of(const Layout& layout, int rank) { return {layout.begin(rank), layout.end(rank)}; }

/// What `rank` needs from outside its own block.
std::vector<Interval> lacks(const Layout& layout, const HeldSamples::Needs& needs, int rank) {
  std::vector<Interval> missing;
  for (const Interval needed : needs(rank)) {
    for (const Interval outside :
         {Interval{0, layout.begin(rank)}, Interval{layout.end(rank), layout.total()}}) {
      if (const Interval part = overlap_of(needed, outside); !part.empty()) missing.push_back(part);
    }
  }
  return missing;
}

/// Each of `parts` is held by its peer, and afterwards by all. One of the peers is this rank.
/// Sub-cubes would take longer to make than a small job takes to run.
void share_along(Cube& cube, std::vector<Message> parts, std::span<double> samples) {
  const auto own = std::ranges::find(parts, cube.rank(), &Message::peer);
  const Message held = *own;
  std::vector<Message> sends;
  // Ranks start with different peers.
  std::ranges::rotate(parts, own);
  parts.erase(parts.begin());
  sends.reserve(parts.size());
  for (const Message& part : parts) sends.push_back({part.peer, held.offset, held.count});
  cube.transfer(samples, sends, samples, parts);
}

}  // namespace

Blocks survey_blocks(Cube& cube, std::string_view call, std::span<const double> own,
                     const MomentOptions& options,
                     std::initializer_list<std::uint64_t> other_settings) {
  struct Report {
    std::size_t count;
    std::uint64_t fingerprint;
  };
  Report report{own.size(), 0};
  const auto mix = [&](auto... settings) {
    for (const std::uint64_t setting : {static_cast<std::uint64_t>(settings)...}) {
      report.fingerprint = std::rotl((report.fingerprint ^ setting) * 0x9e3779b97f4a7c15U, 29) + 1;
    }
  };
  for (const auto& setting : {options.max_lag, options.segments.length, options.memory_limit}) {
    mix(setting.has_value(), setting.value_or(0));
  }
  mix(options.order, options.statistic, options.unbiased, options.segments.overlap,
      options.partition, options.summation);
  for (const std::uint64_t setting : other_settings) mix(setting);

  std::vector<Report> reports(cube.size());
  cube.allgather(std::array{report}, reports);
  std::vector<std::size_t> counts;
  for (const auto [count, fingerprint] : reports) {
    if (fingerprint != reports.front().fingerprint) {
      throw Error{fmt::format("{}: the options of ranks 0 and {} differ", call, counts.size())};
    }
    counts.push_back(count);
  }
  return {Layout{counts}, own};
}

std::span<double> HeldSamples::make_room(Cube& cube, std::size_t count) {
  std::span<double> room;
  fail_together(cube, [&] { room = room_for<double>(received_, count); });
  return room;
}

void HeldSamples::add(std::uint64_t first, std::span<const double> values) {
  if (values.empty()) return;
  pieces_.insert(std::ranges::upper_bound(pieces_, first, {}, &Piece::first), {first, values});
}

HeldSamples HeldSamples::spread(Cube& cube, const Blocks& blocks, const Embedding& torus) {
  const Layout& layout = blocks.layout;
  HeldSamples held;
  const std::span all = held.make_room(cube, layout.total());
  if (torus.side(1) == 1) {
    std::vector<std::size_t> counts(cube.size());
    for (int rank = 0; rank < cube.size(); ++rank) counts[rank] = layout.count(rank);
    cube.allgatherv(blocks.own, all, counts);
    held.add(0, all);
    return held;
  }

  // Blocks lie in the order of the torus, so that those of a row make one message.
  const std::vector<int> here = torus.coordinates(cube.rank());
  std::vector<std::size_t> offsets(cube.size());
  std::vector<Message> own_row;
  std::vector<Message> own_column;
  std::size_t offset = 0;
  for (int row = 0; row < torus.side(0); ++row) {
    const std::size_t row_start = offset;
    for (int column = 0; column < torus.side(1); ++column) {
      const int rank = torus.rank_at({row, column});
      if (row == here[0]) own_row.push_back({rank, offset, layout.count(rank)});
      offsets[rank] = offset;
      offset += layout.count(rank);
    }
    own_column.push_back({torus.rank_at({row, here[1]}), row_start, offset - row_start});
  }
  std::ranges::copy(blocks.own, all.begin() + offsets[cube.rank()]);
  share_along(cube, std::move(own_row), all);
  share_along(cube, std::move(own_column), all);
  for (int rank = 0; rank < cube.size(); ++rank) {
    held.add(layout.begin(rank), all.subspan(offsets[rank], layout.count(rank)));
  }
  return held;
}

HeldSamples HeldSamples::fetch(Cube& cube, const Blocks& blocks, const Needs& needs) {
  const Layout& layout = blocks.layout;
  const Interval own = block_of(layout, cube.rank());
  std::vector<Message> sends;
  for (int rank = 0; rank < cube.size(); ++rank) {
    for (const Interval missing : lacks(layout, needs, rank)) {
      const Interval part = overlap_of(missing, own);
      if (!part.empty()) sends.push_back({rank, part.begin - own.begin, part.size()});
    }
  }

  const std::vector<Interval> halos = lacks(layout, needs, cube.rank());
  std::vector<Message> receives;
  std::size_t total = 0;
  for (const Interval halo : halos) {
    for (const Message& part : layout.holders(halo.begin, halo.end)) {
      receives.push_back({part.peer, total + part.offset, part.count});
    }
    total += halo.size();
  }
  HeldSamples held;
  std::span received = held.make_room(cube, total);
  cube.transfer(blocks.own, sends, received, receives);
  held.add(own.begin, blocks.own);
  for (const Interval halo : halos) {
    held.add(halo.begin, received.first(halo.size()));
    received = received.subspan(halo.size());
  }
  return held;
}

}  // namespace xorcube::signal::higher_order
