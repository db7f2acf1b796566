// Elements are dealt into a small tray for each bucket, and a full tray is emptied over elements
// that have been read. Then whole trayfuls are put in order. This is the idea of IPS⁴o, by Axtmann,
// Witt, Ferizovic and Sanders; noting whose each trayful is makes it stable.
//
// A table gives the bucket for a key's leading digit. It is drawn up from a sample, so buckets come
// out about equal even if the keys crowd in a small part of their range.
#include "array/sort/buckets.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "array/sort/digits.hpp"
#include "array/sort/sampling.hpp"
#include "kernels/sort_keys.hpp"
#include "kernels/stream.hpp"

namespace xorcube::sorting {
namespace {

constexpr std::size_t most_buckets = 256;
constexpr std::size_t samples_per_bucket = 8;
/// A bucket of this size is then sorted within the first cache.
constexpr std::size_t bucket_bytes = 16 << 10;

class Split {
 public:
  Split(const detail::RadixLoops& loops, KeySpan keys, const BucketRoom& room)
      : loops_{loops},
        keys_{keys},
        room_{room},
        tray_{tray_length(keys.width)},
        stride_{tray_ + batch},
        buckets_{std::min({keys.count * std::max<std::size_t>(keys.width, 8) / bucket_bytes,
                           keys.count / samples_per_bucket, room.trays.count / stride_ - 1,
                           most_buckets})} {
    for (std::size_t bucket = 0; bucket < buckets_; ++bucket) {
      next_[bucket] = static_cast<std::uint32_t>(start_of(bucket));
    }
  }

  std::vector<KeySpan> run() {
    std::vector<KeySpan> buckets(buckets_);
    const detail::Digit digit = draw_up_table();
    try {
      deal(digit);
    } catch (...) {
      collect(buckets);
      throw;
    }
    order_trayfuls();
    collect(buckets);
    return buckets;
  }

 private:
  /// A bucket ends with the digit of each splitter. A digit that several share has a bucket to
  /// itself, which is already sorted if that is one frequent key.
  detail::Digit draw_up_table() const {
    std::array<std::int64_t, most_buckets * samples_per_bucket> sample;
    // The result does not depend on the sample, so the address may seed it: no input is always
    // slow.
    const Draw draw{keys_.count, buckets_ * samples_per_bucket,
                    keys_.count + std::bit_cast<std::uintptr_t>(keys_.data)};
    for (std::size_t i = 0; i < draw.count(); ++i) {
      sample[i] = loops_.key(keys_.at(draw.position(i)));
    }
    kernels::sort_keys(sample.data(), draw.count(), sizeof sample[0]);
    const auto splitter = [&](std::size_t bucket) { return sample[bucket * samples_per_bucket]; };

    using Limits = std::numeric_limits<std::int64_t>;
    const detail::KeyRange range{std::max(splitter(1), Limits::min() + 1) - 1,
                                 std::min(splitter(buckets_ - 1), Limits::max() - 1) + 1};
    const detail::Digit digit =
        leading_digit(loops_, keys_, range, std::countr_zero(room_.bucket_of.size()));

    std::uint8_t* const table = room_.bucket_of.data();
    std::size_t begin = 0;
    for (std::size_t bucket = 0; bucket < buckets_; ++bucket) {
      const std::size_t own = digit.of(bucket + 1 < buckets_ ? splitter(bucket + 1) : range.most);
      const bool shared = bucket + 2 < buckets_ && digit.of(splitter(bucket + 2)) == own;
      const std::size_t end = shared ? own : own + 1;
      std::fill(table + begin, table + end, bucket);
      begin = end;
    }
    return digit;
  }

  void deal(detail::Digit digit) {
    const std::uint8_t* const bucket_of = room_.bucket_of.data();
    const std::size_t mask = stride_ - 1;
    for_each_piece(loops_, digit, keys_, [&](KeySpan piece, const std::uint16_t* digits) {
      scatter(
          piece, room_.trays.data, piece, next_.data(),
          [=](std::size_t i) { return bucket_of[digits[i]]; },
          [this, mask](std::size_t place) {
            if ((~place & mask) == 0) [[unlikely]] {
              empty_tray(place / stride_);
            }
          });
    });
  }

  /// Trays end on multiples of the stride. The gap before each takes what a batch brings to a full
  /// one.
  std::size_t start_of(std::size_t bucket) const { return bucket * stride_ + batch; }
  KeySpan tray(std::size_t bucket) const {
    return room_.trays.part(start_of(bucket), next_[bucket]);
  }
  KeySpan trayful(std::size_t index) const { return keys_.drop(index * tray_).first(tray_); }

  [[gnu::noinline]] void empty_tray(std::size_t bucket) {
    const KeySpan held = tray(bucket);
    held.first(tray_).copy_to(trayful(emptied_));
    held.drop(tray_).copy_to(held);
    next_[bucket] -= static_cast<std::uint32_t>(tray_);
    room_.owners[emptied_++] = static_cast<std::uint8_t>(bucket);
    ++trayfuls_[bucket];
  }

  /// Follows the cycles of the permutation. The last tray, which no bucket has, opens each.
  void order_trayfuls() const {
    std::size_t* const origins = room_.origins;
    std::array<std::size_t, most_buckets> next;
    std::exclusive_scan(trayfuls_.begin(), trayfuls_.end(), next.begin(), std::size_t{0});
    for (std::size_t i = 0; i < emptied_; ++i) origins[next[room_.owners[i]]++] = i;

    for (std::size_t first = 0; first < emptied_; ++first) {
      if (origins[first] == first) continue;
      const KeySpan aside = trayful(first).copy_to(room_.trays.last(tray_));
      std::size_t hole = first;
      std::size_t ahead = origins[origins[origins[origins[hole]]]];
      while (origins[hole] != first) {
        ahead = origins[ahead];
        prefetch(trayful(ahead));
        const std::size_t origin = std::exchange(origins[hole], hole);
        trayful(origin).copy_to(trayful(hole));
        hole = origin;
      }
      origins[hole] = hole;
      aside.copy_to(trayful(hole));
    }
  }

  [[gnu::always_inline]] static void prefetch(KeySpan keys) {
    for (std::size_t i = 0; i < keys.bytes().size(); i += kernels::cache_line)
      __builtin_prefetch(keys.data + i);
  }

  /// Moves each bucket's trayfuls up, to let in what is left in the trays.
  void collect(std::span<KeySpan> buckets) const {
    std::size_t from = emptied_ * tray_;
    std::size_t to = from;
    for (std::size_t bucket = 0; bucket < buckets_; ++bucket) to += tray(bucket).count;
    for (std::size_t bucket = buckets_; bucket-- > 0;) {
      const std::size_t whole = trayfuls_[bucket] * tray_;
      buckets[bucket] = keys_.first(to).last(whole + tray(bucket).count);
      keys_.first(from).last(whole).copy_to(buckets[bucket]);
      tray(bucket).copy_to(buckets[bucket].drop(whole));
      from -= whole;
      to -= buckets[bucket].count;
    }
  }

  const detail::RadixLoops& loops_;
  KeySpan keys_;
  const BucketRoom& room_;
  std::size_t tray_;
  std::size_t stride_;  // a power of two
  std::size_t buckets_;
  std::size_t emptied_ = 0;
  std::array<std::uint32_t, most_buckets> next_{};  // the next free place among the trays
  std::array<std::size_t, most_buckets> trayfuls_{};
};

}  // namespace

std::size_t tray_length(std::size_t width) {
  return std::bit_floor(std::clamp<std::size_t>(2048 / width, 2 * batch, 128)) - batch;
}

std::vector<KeySpan> split_into_buckets(const detail::RadixLoops& loops, KeySpan keys,
                                        const BucketRoom& room) {
  return Split{loops, keys, room}.run();
}

}  // namespace xorcube::sorting
