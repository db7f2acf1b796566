#include "array/sight/terrain.hpp"

#include <fmt/format.h>

#include <vector>

#include "array/block_scanner.hpp"

namespace xorcube::sight {
namespace {

Layout agree_on_layout(Cube& cube, std::string_view call, std::size_t count, const Outlook& outlook,
                       const array::Fault& fault) {
  struct Entry {
    std::size_t count;
    Outlook outlook;
  };
  array::throw_fault(cube, call,
                     std::isfinite(outlook.height) ? fault : "the eye's height is not finite");
  std::vector<Entry> entries(cube.size());
  cube.allgather(std::array{Entry{count, outlook}}, entries);

  std::vector<std::size_t> counts;
  counts.reserve(entries.size());
  for (const auto& [their_count, theirs] : entries) {
    if (theirs != entries.front().outlook) {
      throw Error{fmt::format("{}: the outlooks of ranks 0 and {} differ", call, counts.size())};
    }
    counts.push_back(their_count);
  }
  return Layout{counts};
}

}  // namespace

Terrain::Terrain(Cube& cube, std::string_view call, detail::Heights heights, const Outlook& outlook,
                 const array::Fault& fault)
    : heights_(heights), layout_(agree_on_layout(cube, call, heights.block.count, outlook, fault)) {
  const std::uint64_t total = layout_.total();
  if (outlook.observer >= total) {
    throw Error{fmt::format("{}: the observer is at {}, outside the {} heights", call,
                            outlook.observer, total)};
  }
  const std::uint64_t columns = outlook.columns.value_or(total);
  if (columns == 0 || total % columns != 0) {
    throw Error{fmt::format("{}: {} heights do not make rows of {}", call, total, columns)};
  }
  const auto width = static_cast<std::int64_t>(columns == 1 ? total : columns);
  const auto index = static_cast<std::int64_t>(outlook.observer);
  extent_ = {static_cast<std::int64_t>(total) / width, width};
  observer_ = {index / width, index % width};

  const Root owner{layout_.owner(outlook.observer)};
  if (cube.rank() == owner.rank) read(outlook.observer - layout_.begin(owner.rank), {&eye_, 1});
  cube.broadcast(std::span{&eye_, 1}, owner);
  if (!std::isfinite(eye_)) {
    throw Error{fmt::format("{}: the height where the observer stands is {}", call, eye_)};
  }
  eye_ += outlook.height;
}

void Terrain::read(std::size_t offset, std::span<double> out) const {
  heights_.to_doubles(&detail::unchanged, array::part(heights_.block, offset, out.size()).data,
                      out.data(), out.size());
}

}  // namespace xorcube::sight

namespace xorcube::detail {

void line_of_sight(Cube& cube, Heights heights, OutputBlock visible, const Outlook& outlook) {
  const sight::Terrain terrain{cube, "line_of_sight", heights, outlook,
                               array::check_blocks(heights.block, visible)};
  const auto look = terrain.extent().row == 1 ? sight::look_along_profile : sight::look_over_map;
  look(cube, terrain, static_cast<std::uint8_t*>(visible.data));
}

}  // namespace xorcube::detail
