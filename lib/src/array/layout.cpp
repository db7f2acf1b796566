#include "array/layout.hpp"

#include <algorithm>
#include <numeric>

namespace xorcube {

Layout::Layout(Counts counts, std::size_t first) : starts_(counts.size() + 1, first) {
  std::inclusive_scan(counts.begin(), counts.end(), starts_.begin() + 1, std::plus{}, first);
}

Layout Layout::packed(std::size_t total, int ranks) {
  const std::size_t full = (total + ranks - 1) / ranks;
  std::vector<std::size_t> counts(ranks);
  for (std::size_t& count : counts) {
    count = std::min(full, total);
    total -= count;
  }
  return Layout{counts};
}

Layout Layout::even(std::size_t total, int ranks) {
  std::vector<std::size_t> counts(ranks, total / ranks);
  for (std::size_t rank = 0; rank < total % ranks; ++rank) ++counts[rank];
  return Layout{counts};
}

int Layout::owner(std::size_t index) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1;
}

std::vector<Message> Layout::holders(std::size_t begin, std::size_t end) const {
  std::vector<Message> parts;
  const std::size_t stop = std::min(end, starts_.back());
  for (std::size_t index = std::max(begin, starts_.front()); index < stop;) {
    const int rank = owner(index);
    parts.push_back({rank, index - begin, std::min(stop, this->end(rank)) - index});
    index += parts.back().count;
  }
  return parts;
}

Routes find_routes(int rank, std::size_t element_size, const Layout& from, const Layout& to,
                   std::size_t rotation) {
  // Lists who in `theirs` holds this rank's indices in `mine`, once `up` is added and `down` taken.
  const auto add = [&](std::vector<Message>& messages, const Layout& mine, const Layout& theirs,
                       std::size_t up, std::size_t down) {
    const std::size_t begin = std::max(mine.begin(rank) + up, down);
    const std::size_t end = std::max(mine.end(rank) + up, down);
    for (const Message& part : theirs.holders(begin - down, end - down)) {
      const std::size_t offset = begin - up - mine.begin(rank) + part.offset;
      messages.push_back({part.peer, offset * element_size, part.count * element_size});
    }
  };
  Routes routes;
  add(routes.sends, from, to, rotation, 0);
  add(routes.receives, to, from, 0, rotation);
  if (rotation != 0) {
    add(routes.sends, from, to, rotation, from.total());
    add(routes.receives, to, from, from.total(), rotation);
  }
  return routes;
}

void redistribute(Cube& cube, std::size_t element_size, const Layout& from, const void* in,
                  const Layout& to, void* out) {
  const int rank = cube.rank();
  const Routes routes = find_routes(rank, element_size, from, to);
  cube.transfer(
      std::span{static_cast<const std::byte*>(in), from.count(rank) * element_size}, routes.sends,
      std::span{static_cast<std::byte*>(out), to.count(rank) * element_size}, routes.receives);
}

}  // namespace xorcube
