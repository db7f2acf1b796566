#include "array/sort/layout.hpp"

#include <algorithm>
#include <numeric>

namespace xorcube::sorting {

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

void redistribute(Cube& cube, std::size_t element_size, const Layout& from, const void* in,
                  const Layout& to, void* out) {
  const int rank = cube.rank();
  const auto messages = [&](const Layout& mine, const Layout& theirs) {
    auto parts = theirs.holders(mine.begin(rank), mine.end(rank));
    for (Message& part : parts) {
      part.offset *= element_size;
      part.count *= element_size;
    }
    return parts;
  };
  cube.transfer(std::span{static_cast<const std::byte*>(in), from.count(rank) * element_size},
                messages(from, to),
                std::span{static_cast<std::byte*>(out), to.count(rank) * element_size},
                messages(to, from));
}

}  // namespace xorcube::sorting
