#include "collectives/blocks.hpp"

#include <memory>
#include <numeric>
#include <vector>

namespace xorcube {

Blocks Blocks::of_length(std::size_t count) {
  return {[count](int block) { return count * block; }};
}

Blocks Blocks::of_lengths(std::span<const std::size_t> counts) {
  auto offsets = std::make_shared<std::vector<std::size_t>>(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), offsets->begin() + 1);
  return {[offsets](int block) { return (*offsets)[block]; }};
}

Blocks Blocks::dividing(std::size_t count, int parts) {
  // ⌊count·block / parts⌋ without overflow
  return {[=](int block) { return count / parts * block + count % parts * block / parts; }};
}

}  // namespace xorcube
