#include "topology/gray.hpp"

#include <algorithm>

#include "topology/bits.hpp"

namespace xorcube {

/// The words above the largest whole cube come first, by recursion. The walk then steps down into
/// that cube, and crosses all of it so as to end as near as it can to the first word.
std::vector<int> gray_cycle(int count) {
  const int cube = floor_power_of_two(count);
  std::vector<int> words = count == cube ? std::vector<int>{} : gray_cycle(count - cube);
  const int entry = words.empty() ? 0 : words.back();
  const int apart = words.empty() ? 0 : words.front() ^ entry;
  for (int& word : words) word += cube;

  // The reflected code ends across its top bit, so that bit moves to where the ends should differ.
  const int top = cube / 2;
  const int exit = apart == 0 ? top : apart & -apart;
  for (int position = 0; position < cube; ++position) {
    const int rest = gray(position) & ~top;
    const int below_exit = rest & (exit - 1);
    words.push_back(entry ^ (below_exit + 2 * (rest - below_exit) + (position < top ? 0 : exit)));
  }
  if (count % 2 == 0) std::ranges::rotate(words, std::ranges::find(words, 0));
  return words;
}

}  // namespace xorcube
