// Selection by sampling, after Floyd and Rivest. A sorted sample gives two keys that all but surely
// enclose a place. One pass counts the elements below them and keeps the few between, and only
// those are sorted, each on its own rank, and searched. No element changes rank but the samples.
#include <xorcube/select.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <vector>

#include <xorcube/together.hpp>

#include "array/sort/exchange.hpp"
#include "array/sort/job.hpp"
#include "array/sort/merge.hpp"
#include "array/sort/numbers.hpp"
#include "array/sort/sampling.hpp"
#include "array/sort/search.hpp"
#include "runtime/plan.hpp"

namespace xorcube::sorting {
namespace {

using detail::Ordering;
using detail::Sifted;

/// Samples `low` and `high` should enclose some places. Either may lie beyond the sample's ends.
struct Bracket {
  std::ptrdiff_t low;
  std::ptrdiff_t high;
  std::size_t first_place;
  std::size_t end_place;
};

class Selection {
 public:
  /// `places` ascend.
  Selection(Cube& cube, const Ordering& ordering, const std::byte* elements, const Layout& layout,
            Counts places)
      : cube_{cube},
        ordering_{ordering},
        elements_{elements},
        layout_{layout},
        places_{places},
        shape_{ordering.width, ordering.alignment},
        draw_{layout.total(), sample_size(), 0} {
    // Only the start of `room_` is ever touched, unless the sample misleads.
    const std::size_t most = std::max(layout.count(cube.rank()), draw_.count());
    fail_together(cube, [&] {
      found_ = found_memory_.reserve(places.size());
      sample_ = sample_memory_.reserve(draw_.count());
      room_ = room_memory_.reserve(most);
      buffer_ = buffer_memory_.reserve(ordering.is_vectorised() ? draw_.count() : most);
    });
  }

  /// The elements at the places.
  KeySpan run() {
    take_sample();
    if (sample_.count == layout_.total()) {
      for (std::size_t i = 0; i < places_.size(); ++i) answer(i, sample_.at(places_[i]));
    } else {
      for (const Bracket& bracket : brackets()) {
        if (!resolve(bracket)) resolve(unbounded(bracket.first_place, bracket.end_place));
      }
    }
    ordering_.decode(found_.data, found_.count);
    return found_;
  }

 private:
  /// Every rank sorts the sample, and its share of what is kept, which is about 3/√s of a block.
  std::size_t sample_size() const {
    constexpr std::size_t most_bytes = 256 << 10;
    const double block = static_cast<double>(layout_.total()) / cube_.size();
    const auto balanced = static_cast<std::size_t>(std::cbrt(block * block));
    return std::min(
        {layout_.total(), std::max<std::size_t>(balanced, 128), most_bytes / shape_.width + 1});
  }

  /// What the caller's comparison throws must not strand the other ranks.
  void locally(const std::function<void()>& work) {
    if (ordering_.is_vectorised()) return work();
    fail_together(cube_, work);
  }

  void take_sample() {
    std::vector<std::size_t> counts(cube_.size());
    KeySpan own = room_.first(0);
    int rank = 0;
    for (std::size_t i = 0; i < draw_.count(); ++i) {
      const std::size_t index = draw_.position(i);
      while (index >= layout_.end(rank)) ++rank;
      ++counts[rank];
      if (rank != cube_.rank()) continue;
      std::memcpy(own.at(own.count++), elements_ + (index - layout_.begin(rank)) * own.width,
                  own.width);
    }
    cube_.allgatherv(own.bytes(), sample_.bytes(), in_bytes(counts, own.width));
    ordering_.encode(sample_.data, sample_.count);
    locally([&] { ordering_.sort(sample_.data, sample_.count, buffer_.data); });
  }

  Bracket unbounded(std::size_t first_place, std::size_t end_place) const {
    return {-1, static_cast<std::ptrdiff_t>(sample_.count), first_place, end_place};
  }

  /// Three standard deviations to each side of a place, which miss it about once in 400 arrays.
  std::vector<Bracket> brackets() const {
    constexpr std::size_t passes_in_a_sort = 12;
    const auto size = static_cast<double>(sample_.count);
    std::vector<Bracket> all;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const double fraction =
          static_cast<double>(places_[i]) / static_cast<double>(layout_.total());
      const double margin = 3 * std::sqrt(size * fraction * (1 - fraction)) + 3;
      const auto low = static_cast<std::ptrdiff_t>(std::floor(size * fraction - margin));
      const auto high = static_cast<std::ptrdiff_t>(size * fraction + margin);
      if (all.empty() || all.back().high < low) all.push_back({low, high, i, i});
      all.back().high = std::max(all.back().high, high);
      all.back().end_place = i + 1;
    }
    if (all.size() > passes_in_a_sort) return {unbounded(0, places_.size())};
    return all;
  }

  const void* bound(std::ptrdiff_t sample) const {
    if (static_cast<std::size_t>(sample) < sample_.count) return sample_.at(sample);
    return ordering_.extreme_key(sample >= 0);
  }

  void answer(std::size_t place, const void* key) const {
    std::memcpy(found_.at(place), key, found_.width);
  }

  /// False if the bracket missed one of its places.
  bool resolve(const Bracket& bracket) {
    const void* low = bound(bracket.low);
    const void* high = bound(bracket.high);
    Sifted own;
    locally([&] {
      own = ordering_.sift(elements_, layout_.count(cube_.rank()), low, high, room_.data);
      ordering_.sort(room_.data, own.between, buffer_.data);
    });
    const Sifted all = cube_.allreduce(own, [](const Sifted& a, const Sifted& b) {
      return Sifted{a.below_low + b.below_low, a.up_to_low + b.up_to_low, a.between + b.between,
                    a.up_to_high + b.up_to_high};
    });
    if (places_[bracket.first_place] < all.below_low ||
        places_[bracket.end_place - 1] >= all.up_to_high) {
      return false;
    }

    std::size_t first_between = bracket.first_place;
    std::vector<std::size_t> between;
    for (std::size_t i = bracket.first_place; i < bracket.end_place; ++i) {
      if (places_[i] < all.up_to_low) {
        answer(first_between++, low);
      } else if (places_[i] < all.up_to_low + all.between) {
        between.push_back(places_[i] - all.up_to_low);
      } else {
        answer(i, high);
      }
    }
    find_places({cube_, ordering_, shape_, room_.first(own.between), all.between}, between,
                found_.drop(first_between));
    return true;
  }

  Cube& cube_;
  const Ordering& ordering_;
  const std::byte* elements_;
  const Layout& layout_;
  Counts places_;
  KeyShape shape_;
  Draw draw_;
  KeyBuffer found_memory_{shape_};
  KeyBuffer sample_memory_{shape_};
  KeyBuffer room_memory_{shape_};
  KeyBuffer buffer_memory_{shape_};
  KeySpan found_;
  KeySpan sample_;
  KeySpan room_;
  KeySpan buffer_;
};

void select(Cube& cube, std::span<const std::byte> in, const Ordering& ordering,
            std::uint64_t variant, Places places, std::span<std::byte> out) {
  const std::size_t width = ordering.width;
  std::uint64_t signature = mix(mix(width, variant), out.size());
  for (const std::uint64_t place : places) signature = mix(signature, place + 1);
  const Layout layout = agree_on_layout(cube, in.size() / width, signature,
                                        "the element type, the order or the places of a selection");
  if (out.size() != places.size() * width) {
    throw Error{fmt::format("there are {} places to select, but room for {} elements",
                            places.size(), out.size() / width)};
  }
  if (places.empty()) return;

  std::vector<std::size_t> distinct(places.begin(), places.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  if (distinct.back() >= layout.total()) {
    throw Error{fmt::format("there is no element {} among {}, counted from 0", distinct.back(),
                            layout.total())};
  }

  Selection selection{cube, ordering, in.data(), layout, distinct};
  const KeySpan found = selection.run();
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto slot = std::ranges::lower_bound(distinct, places[i]) - distinct.begin();
    std::memcpy(&out[i * width], found.at(slot), width);
  }
}

}  // namespace
}  // namespace xorcube::sorting

namespace xorcube::detail {

void select(Cube& cube, std::span<const std::byte> in, NumberOrder order, Places places,
            std::span<std::byte> out) {
  sorting::select(cube, in, sorting::ordering_of(order), sorting::variant_of(order), places, out);
}

void select(Cube& cube, std::span<const std::byte> in, const Ordering& ordering, Places places,
            std::span<std::byte> out) {
  sorting::select(cube, in, ordering, 0, places, out);
}

}  // namespace xorcube::detail
