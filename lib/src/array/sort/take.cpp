// Each rank sends its indices to the ranks that hold them, which answer in the same order.
#include <xorcube/take.hpp>

#include <fmt/format.h>

#include <cstring>
#include <numeric>
#include <vector>

#include <xorcube/detail/combiner.hpp>
#include <xorcube/together.hpp>

#include "array/sort/exchange.hpp"
#include "array/sort/job.hpp"

namespace xorcube {
namespace {

using namespace sorting;

constexpr KeyShape index_shape{sizeof(std::uint64_t), alignof(std::uint64_t)};

/// Calls `visit(i, slot)` with the place that each index takes when they are grouped by owner.
template <class Visit>
void for_each_slot(const Layout& layout, std::span<const std::uint64_t> indices, Counts asked,
                   Visit visit) {
  std::vector<std::size_t> next(asked.size());
  std::exclusive_scan(asked.begin(), asked.end(), next.begin(), std::size_t{0});
  for (std::size_t i = 0; i < indices.size(); ++i) visit(i, next[layout.owner(indices[i])]++);
}

}  // namespace

void take_bytes(Cube& cube, std::size_t element_size, std::span<const std::byte> in,
                std::span<const std::uint64_t> indices, std::span<std::byte> out) {
  const Layout layout = agree_on_layout(cube, element_size == 0 ? 0 : in.size() / element_size,
                                        element_size, "the size of the elements to take");
  if (element_size == 0) return;
  std::vector<std::size_t> asked(cube.size());
  fail_together(cube, [&] {
    if (out.size() != indices.size() * element_size) {
      throw Error{fmt::format("take on rank {}: there are {} indices, but room for {} elements",
                              cube.rank(), indices.size(), out.size() / element_size)};
    }
    for (const std::uint64_t index : indices) {
      if (index >= layout.total()) {
        throw Error{fmt::format("take on rank {}: there is no element {} among {}, counted from 0",
                                cube.rank(), index, layout.total())};
      }
      ++asked[layout.owner(index)];
    }
  });
  const std::vector<std::size_t> owed = announce(cube, asked);

  KeyBuffer index_memory{index_shape};
  KeyBuffer element_memory{{element_size, 1}};
  KeySpan requests;
  KeySpan replies;
  fail_together(cube, [&] {
    const std::size_t both_ways = indices.size() + std::reduce(owed.begin(), owed.end());
    requests = index_memory.reserve(both_ways);
    replies = element_memory.reserve(both_ways);
  });
  const KeySpan requests_in = requests.drop(indices.size());
  const KeySpan replies_out = replies.drop(indices.size());

  for_each_slot(layout, indices, asked, [&](std::size_t i, std::size_t slot) {
    std::memcpy(requests.at(slot), &indices[i], sizeof indices[i]);
  });
  deliver(cube, requests.first(indices.size()), asked, requests_in, owed);
  with_width(element_size, [&](auto width) {
    const std::size_t first = layout.begin(cube.rank());
    for (std::size_t i = 0; i < requests_in.count; ++i) {
      const auto index = detail::load<std::uint64_t>(requests_in.at(i));
      std::memcpy(replies_out.at(i), &in[(index - first) * width], width);
    }
    deliver(cube, replies_out, owed, replies.first(indices.size()), asked);
    for_each_slot(layout, indices, asked, [&](std::size_t i, std::size_t slot) {
      std::memcpy(&out[i * width], replies.at(slot), width);
    });
  });
}

}  // namespace xorcube
