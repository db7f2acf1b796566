// Every rank holds the whole of a test's array, and takes its own block from it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <vector>

#include <xorcube/cube.hpp>

namespace xorcube::test {

/// A way to cut an array into blocks, alike on all ranks.
class Cut {
 public:
  /// Seed 0 cuts evenly; 1 and 2 give all to the first and the last rank; others cut at random, and
  /// leave about a third of the ranks empty.
  Cut(const Cube& cube, std::size_t length, unsigned seed) {
    std::mt19937 random{seed};
    std::vector<std::size_t> bounds{0, length};
    for (int rank = 1; rank < cube.size(); ++rank) {
      bounds.push_back(seed == 0           ? length * rank / cube.size()
                       : seed == 1         ? length
                       : seed == 2         ? 0
                       : random() % 3 == 0 ? bounds.back()
                                           : random() % (length + 1));
    }
    std::ranges::sort(bounds);
    begin_ = bounds[cube.rank()];
    end_ = bounds[cube.rank() + 1];
  }

  /// With a `width`, the array that is cut has rows of that many elements.
  template <class T>
  std::vector<T> operator()(const std::vector<T>& whole, std::size_t width = 1) const {
    return {whole.begin() + begin_ * width, whole.begin() + end_ * width};
  }

 private:
  std::size_t begin_;
  std::size_t end_;
};

inline constexpr unsigned cut_seeds = 6;

/// This rank's block of a listed layout. The last rank takes any blocks for which there is no rank.
template <class T>
std::vector<T> listed(const Cube& cube, const std::vector<std::vector<T>>& blocks) {
  std::vector<T> own;
  for (int i = 0; i < std::ssize(blocks); ++i) {
    if (std::min(i, cube.size() - 1) != cube.rank()) continue;
    for (const T& element : blocks[i]) own.push_back(element);
  }
  return own;
}

}  // namespace xorcube::test
