// Hypercube quicksort, in which a rank meets only its neighbours in the cube.
//
// From the highest dimension down, the two halves of a subcube agree on a pivot, and partners trade
// the keys on the wrong side of it. Alone, that can heap √p blocks on one rank. So partners first
// deal their sorted keys to each other in every dimension, after which each rank holds a regular
// sample of the whole array, and keeps about its share under any pivot. Ranks beyond the largest
// cube hand their keys over at the start, and a last shift restores the block sizes.
//
// For d = ⌊log2 p⌋: 2d trades of half a block, and about d²/6 + d/2 of a sketch for the pivots.
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "array/sort/algorithms.hpp"
#include "array/sort/exchange.hpp"
#include "array/sort/job.hpp"
#include "array/sort/merge.hpp"
#include "model/sort_cost.hpp"
#include "topology/bits.hpp"

namespace xorcube::sorting {
namespace {

/// Copies every other key of `from`, from `first` on, to `to`, which may be the same.
KeySpan every_other(KeySpan from, std::size_t first, KeySpan to) {
  const std::size_t count = (from.count + 1 - first) / 2;
  with_width(from.width, [=](auto width) {
    for (std::size_t i = 0; i < count; ++i) {
      std::memmove(to.data + i * width, from.data + (2 * i + first) * width, width);
    }
  });
  return to.first(count);
}

class Quicksort {
 public:
  explicit Quicksort(const Block& block)
      : block_{block},
        rank_{block.cube.rank()},
        held_{block.shape},
        spare_{block.shape},
        incoming_{block.shape},
        sketch_memory_{block.shape} {
    // Buffers grow if they must, but only a shortage that shows now can fail on all ranks at once.
    const std::size_t likely = 3 * (block.layout.total() >> floor_log2(block.cube.size())) / 2;
    reserve_together(block.cube, likely * block.shape.width, [&] {
      for (KeyBuffer* buffer : {&held_, &spare_, &incoming_}) buffer->reserve(likely);
      keys_ = block.keys.copy_to(held_.reserve(block.keys.count));
    });
  }

  void run() {
    const int dimensions = floor_log2(block_.cube.size());
    const int folded = rank_ ^ (1 << dimensions);
    if (folded < rank_) {
      trade_and_merge(folded, keys_, keys_.first(0));
    } else {
      if (folded < block_.cube.size()) trade_and_merge(folded, keys_.first(0), keys_);
      for (int j = 0; j < dimensions; ++j) deal(j);
      for (int j = dimensions - 1; j >= 0; --j) {
        if ((dimensions - 1 - j) % sort_tuning::dimensions_per_sketch == 0) sketch_subcube(j + 1);
        split(j);
      }
    }

    std::vector<std::size_t> counts(block_.cube.size());
    block_.cube.allgather(std::span{&keys_.count, 1}, counts);
    redistribute(block_.cube, keys_.width, Layout{counts}, keys_.data, block_.layout,
                 block_.keys.data);
  }

 private:
  void trade_and_merge(int partner, KeySpan outgoing, KeySpan staying) {
    const std::array one{Message{partner, 0, 1}};
    std::size_t count = 0;
    block_.cube.transfer(std::span{&outgoing.count, 1}, one, std::span{&count, 1}, one);
    const KeySpan incoming = incoming_.reserve(count);
    trade(block_.cube, partner, outgoing, incoming);

    keys_ = spare_.reserve(staying.count + count);
    merge_into(block_.order, keys_, staying, incoming);
    std::swap(held_, spare_);
  }

  void deal(int dimension) {
    const KeySpan odd = every_other(keys_, 1, spare_.reserve(keys_.count));
    trade_and_merge(rank_ ^ (1 << dimension), odd, every_other(keys_, 0, keys_));
  }

  /// Gives all ranks of the subcube the same evenly spaced keys: partners merge their sketches and
  /// keep every other key. A last slot says whether there are any keys at all.
  void sketch_subcube(int dimensions) {
    const std::size_t size = sort_tuning::sketch(keys_.width);
    const KeySpan room = sketch_memory_.reserve(4 * size + 2);
    const KeySpan mine = room.first(size + 1);
    const KeySpan theirs = room.last(size + 1);
    const KeySpan merged = room.drop(size + 1).first(2 * size);
    const auto empty = [size](KeySpan sketch) { return *sketch.at(size) == std::byte{0}; };

    std::ranges::fill(mine.bytes(), std::byte{keys_.count != 0});
    for (std::size_t i = 0; i < size && keys_.count != 0; ++i) {
      std::memcpy(mine.at(i), keys_.at((2 * i + 1) * keys_.count / (2 * size)), keys_.width);
    }
    for (int j = 0; j < dimensions; ++j) {
      trade(block_.cube, rank_ ^ (1 << j), mine, theirs);
      if (empty(mine)) {
        theirs.copy_to(mine);
      } else if (!empty(theirs)) {
        merge_into(block_.order, merged, mine.first(size), theirs.first(size));
        every_other(merged, j % 2, mine);
      }
    }
    sketch_ = mine.first(empty(mine) ? 0 : size);
  }

  /// Keys that tie with the pivot are shared out as they are in the sketch.
  std::size_t count_low() const {
    if (keys_.count == 0) return 0;
    const std::size_t middle = sketch_.count / 2;
    const std::byte* pivot = sketch_.at(middle);
    const auto ties = [&](KeySpan run) {
      const std::size_t first = count_before(block_.order, run, pivot);
      return std::pair{first, count_up_to(block_.order, run.drop(first), pivot)};
    };
    const auto [first, tied] = ties(keys_);
    const auto [sketch_first, sketch_tied] = ties(sketch_);
    if (sketch_tied == 0) return first;
    return first +
           std::min(tied, (tied * (middle - sketch_first) + rank_ % sketch_tied) / sketch_tied);
  }

  void split(int dimension) {
    const int partner = rank_ ^ (1 << dimension);
    const KeySpan low = keys_.first(count_low());
    const KeySpan high = keys_.drop(low.count);
    if (rank_ < partner) {
      trade_and_merge(partner, high, low);
      sketch_ = sketch_.first(sketch_.count / 2);
    } else {
      trade_and_merge(partner, low, high);
      sketch_ = sketch_.drop(sketch_.count / 2);
    }
  }

  const Block& block_;
  int rank_;
  KeyBuffer held_;
  KeyBuffer spare_;
  KeyBuffer incoming_;
  KeyBuffer sketch_memory_;
  KeySpan keys_;
  KeySpan sketch_;
};

}  // namespace

void hypercube_quicksort(const Block& block) { Quicksort{block}.run(); }

// On a tiny array, pivots cost more than doubling over the dimensions until every rank has it all.
void gather_sort(const Block& block) {
  const Layout& layout = block.layout;
  std::vector<std::size_t> counts(block.cube.size());
  for (int rank = 0; rank < block.cube.size(); ++rank) counts[rank] = layout.count(rank);

  KeyBuffer memory{block.shape};
  const KeySpan room = memory.reserve(2 * layout.total());
  const KeySpan all = room.first(layout.total());
  block.cube.allgatherv(block.keys.bytes(), all.bytes(), in_bytes(counts, all.width));
  merge_runs(block.order, all, counts, room.drop(all.count))
      .part(layout.begin(block.cube.rank()), layout.end(block.cube.rank()))
      .copy_to(block.keys);
}

}  // namespace xorcube::sorting
