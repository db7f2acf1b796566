// Selection by sampling, after Floyd and Rivest. A sorted sample gives two keys that all but surely
// enclose a place. One pass counts the elements below them and keeps the few between, and the same
// is done with those, until the sample is all that is left. No element changes rank but the
// samples.
#include "array/sort/select.hpp"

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
  /// `places` ascend, and `found` gets the keys at them.
  Selection(Cube& cube, const Ordering& ordering, const std::byte* elements, const Layout& layout,
            Counts places, KeySpan found)
      : cube_{cube},
        ordering_{ordering},
        elements_{elements},
        layout_{layout},
        places_{places},
        found_{found},
        shape_{ordering.width, ordering.alignment},
        draw_{layout.total(), sample_size(), 0} {
    // Only the start of `kept_` is ever touched, unless the sample misleads.
    const std::size_t count = sample_is_all() ? 0 : layout.count(cube.rank());
    reserve_together(cube, layout.total() * shape_.width, [&] {
      sample_ = sample_memory_.reserve(padded(draw_.count())).first(draw_.count());
      kept_ = kept_memory_.reserve(count);
      room_ = room_memory_.reserve(ordering.room_to_sort(std::max(count, draw_.count())));
    });
  }

  void run() {
    take_sample();
    if (sample_is_all()) {
      for (std::size_t i = 0; i < places_.size(); ++i) answer(i, sample_.at(places_[i]));
      return;
    }
    for (const Bracket& bracket : brackets()) {
      if (resolve(bracket)) continue;
      resolve(unbounded(bracket.first_place));
      return;
    }
  }

 private:
  /// Every rank sorts the sample, and sifts again its share of what is kept, which is about 3/√s.
  std::size_t sample_size() const {
    constexpr std::size_t fewest = 192;
    const std::size_t most = (256 << 10) / shape_.width + 1;
    if (layout_.total() <= std::min(3 * fewest, most)) return layout_.total();
    const double block = static_cast<double>(layout_.total()) / cube_.size();
    const auto balanced = static_cast<std::size_t>(std::cbrt(block * block) / 3);
    return std::min(std::max(balanced, fewest), most);
  }

  bool sample_is_all() const { return draw_.count() == layout_.total(); }

  /// Collectives are planned anew for each length, so short samples share a few lengths.
  std::size_t padded(std::size_t count) const { return count | 255 / shape_.width; }

  /// What the caller's comparison throws must not strand the other ranks.
  void locally(const std::function<void()>& work) {
    if (ordering_.is_vectorised()) return work();
    fail_together(cube_, work);
  }

  void take_sample() {
    const KeySpan message{sample_.data, padded(sample_.count), sample_.width};
    std::ranges::fill(message.bytes(), std::byte{0});
    const std::size_t begin = layout_.begin(cube_.rank());
    const auto drawn_before = [&](std::size_t index) {
      return count_while(draw_.count(), [&](std::size_t i) { return draw_.position(i) < index; });
    };
    with_width(shape_.width, [&, end = drawn_before(layout_.end(cube_.rank()))](auto width) {
      for (std::size_t i = drawn_before(begin); i < end; ++i) {
        std::memcpy(sample_.at(i), elements_ + (draw_.position(i) - begin) * width, width);
      }
    });
    share(cube_, message);
    ordering_.encode(sample_.data, sample_.count);
    locally([&] { ordering_.sort(sample_.data, sample_.count, room_.data); });
  }

  /// Sure to enclose this place and all later ones, at the price of sorting every block.
  Bracket unbounded(std::size_t first_place) const {
    return {-1, static_cast<std::ptrdiff_t>(sample_.count), first_place, places_.size()};
  }

  /// Three standard deviations to each side of a place, which miss it about once in 400 arrays.
  std::vector<Bracket> brackets() const {
    constexpr std::size_t passes_in_a_sort = 12;
    const auto size = static_cast<double>(sample_.count);
    std::vector<Bracket> all;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const double fraction =
          static_cast<double>(places_[i]) / static_cast<double>(layout_.total());
      const double margin =
          3 * std::sqrt(size * fraction * (1 - fraction)) + 1 + 4 * std::abs(fraction - 0.5);
      const auto low = static_cast<std::ptrdiff_t>(std::floor(size * fraction - margin));
      const auto high = static_cast<std::ptrdiff_t>(size * fraction + margin);
      if (all.empty() || all.back().high < low) all.push_back({low, high, i, i});
      all.back().high = std::max(all.back().high, high);
      all.back().end_place = i + 1;
    }
    if (all.size() > passes_in_a_sort) return {unbounded(0)};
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
    locally([&] { own = ordering_.sift(elements_, kept_.count, low, high, kept_.data); });
    std::vector<Sifted> each(cube_.size());
    cube_.allgather(std::span{&own, 1}, each);
    Sifted all;
    std::vector<std::size_t> kept;
    kept.reserve(each.size());
    for (const Sifted& part : each) {
      all = {all.below_low + part.below_low, all.up_to_low + part.up_to_low,
             all.between + part.between, all.up_to_high + part.up_to_high};
      kept.push_back(part.between);
    }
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
    if (!between.empty()) select_among_kept(Layout{kept}, between, found_.drop(first_between));
    return true;
  }

  /// Each sifting takes room for a copy, so it is tried again only if the largest block has shed
  /// most elements. It has not with many places, or where a rank holds all the keys near one.
  void select_among_kept(const Layout& kept, Counts places, KeySpan found) {
    const KeySpan own = kept_.first(kept.count(cube_.rank()));
    if (largest_block(cube_, kept) < largest_block(cube_, layout_) / 3) {
      ordering_.decode(own.data, own.count);
      Selection{cube_, ordering_, own.data, kept, places, found}.run();
    } else {
      locally([&] { ordering_.sort(own.data, own.count, room_.data); });
      find_places({cube_, ordering_, shape_, own, kept.total()}, places, found);
    }
  }

  Cube& cube_;
  const Ordering& ordering_;
  const std::byte* elements_;
  const Layout& layout_;
  Counts places_;
  KeySpan found_;
  KeyShape shape_;
  Draw draw_;
  KeyBuffer sample_memory_{shape_};
  KeyBuffer kept_memory_{shape_};
  KeyBuffer room_memory_{shape_};
  KeySpan sample_;
  KeySpan kept_;
  KeySpan room_;
};

void check_and_select(Cube& cube, std::span<const std::byte> in, const Ordering& ordering,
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
  for (const std::uint64_t place : places) {
    if (place >= layout.total()) {
      throw Error{
          fmt::format("there is no element {} among {}, counted from 0", place, layout.total())};
    }
  }
  select(cube, in.data(), layout, ordering, places, out.data());
}

}  // namespace

void select(Cube& cube, const std::byte* elements, const Layout& layout, const Ordering& ordering,
            Places places, std::byte* out) {
  if (places.empty()) return;
  std::vector<std::size_t> distinct(places.begin(), places.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

  KeyBuffer memory{{ordering.width, ordering.alignment}};
  KeySpan found;
  reserve_together(cube, distinct.size() * ordering.width,
                   [&] { found = memory.reserve(distinct.size()); });
  Selection{cube, ordering, elements, layout, distinct, found}.run();
  ordering.decode(found.data, found.count);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto slot = std::ranges::lower_bound(distinct, places[i]) - distinct.begin();
    std::memcpy(out + i * found.width, found.at(slot), found.width);
  }
}

}  // namespace xorcube::sorting

namespace xorcube::detail {

void select(Cube& cube, std::span<const std::byte> in, NumberOrder order, Places places,
            std::span<std::byte> out) {
  sorting::check_and_select(cube, in, sorting::ordering_of(order), sorting::variant_of(order),
                            places, out);
}

void select(Cube& cube, std::span<const std::byte> in, const Ordering& ordering, Places places,
            std::span<std::byte> out) {
  sorting::check_and_select(cube, in, ordering, 0, places, out);
}

}  // namespace xorcube::detail
