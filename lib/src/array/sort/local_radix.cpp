// A stable sort within one rank, by radix keys, in place and with a fixed amount of room.
//
// A large block is split into buckets. A bucket that fits in a cache is counted into more slots
// than it has keys, by the leading digit of the range that they span, so that few share a slot.
// Crowded slots are sorted in the same way, and insertion does the rest.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "array/sort/buckets.hpp"
#include "array/sort/digits.hpp"
#include "kernels/scan.hpp"

namespace xorcube::sorting {
namespace {

/// Insertion takes up to this many keys that are in no order.
constexpr std::size_t reach = 24;

/// The most elements that are counted at once.
std::size_t cached_count(std::size_t width) {
  constexpr std::size_t cached_bytes = 8 << 20;
  return std::clamp<std::size_t>(cached_bytes / width, 128, 1 << 15);
}

/// For two to four slots a key, of which the range fills at least half.
int slot_bits(std::size_t count) {
  return std::min(static_cast<int>(std::bit_width(std::max<std::size_t>(count, 1) - 1)) + 1, 16);
}

/// Where each part of the room begins, in bytes. Those with wider numbers come first.
struct RoomLayout {
  RoomLayout(std::size_t count, std::size_t width)
      : cached{std::min(count, cached_count(width))},
        trayfuls{count > cached ? count / tray_length(width) : 0},
        counters{trayfuls * sizeof(std::size_t)},
        digits{counters + (sizeof(std::uint32_t) << slot_bits(cached))},
        owners{digits + cached * sizeof(std::uint16_t)},
        elements{(owners + trayfuls + 63) / 64 * 64},
        end{elements + cached * width} {}

  std::size_t cached;
  std::size_t trayfuls;
  std::size_t counters;
  std::size_t digits;
  std::size_t owners;
  std::size_t elements;
  std::size_t end;
};

class RadixSort {
 public:
  RadixSort(const detail::RadixLoops& loops, KeySpan keys, std::byte* room)
      : loops_{loops}, room_{room}, layout_{keys.count, keys.width} {}

  void sort(KeySpan keys) const {
    if (keys.count <= reach) return loops_.insert(keys.data, keys.count);
    if (loops_.in_order(keys.data, keys.count)) return;
    const KeySpan buffer{room_ + layout_.elements, layout_.cached, keys.width};
    if (keys.count <= buffer.count) return sort_in_cache(keys, buffer);

    const BucketRoom room{.trays = buffer,
                          .bucket_of = {at<std::uint8_t>(layout_.counters),
                                        std::size_t{1} << slot_bits(buffer.count)},
                          .origins = at<std::size_t>(0),
                          .owners = at<std::uint8_t>(layout_.owners)};
    for (const KeySpan bucket : split_into_buckets(loops_, keys, room)) sort(bucket);
  }

 private:
  template <class T>
  T* at(std::size_t offset) const {
    return reinterpret_cast<T*>(room_ + offset);
  }

  void sort_in_cache(KeySpan keys, KeySpan buffer) const {
    auto* const digits = at<std::uint16_t>(layout_.digits);
    const detail::Digit digit =
        leading_digit(loops_, keys, loops_.range(keys.data, keys.count), slot_bits(keys.count));
    loops_.digits(keys.data, keys.count, digit, digits);

    const std::span next{at<std::uint32_t>(layout_.counters), digit.of(digit.range.most) + 1U};
    std::ranges::fill(next, 0);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < keys.count; ++i) ++next[digits[i]];
    std::uint32_t sum = 0;
    scan_(nullptr, &sum, next.data(), next.data(), next.size(), true);
    scatter(keys.copy_to(buffer), keys.data, keys, next.data(),
            [=](std::size_t i) { return digits[i]; });
    if (digit.shift == 0) return;

    for (const KeySpan slot : crowded_slots(keys, next)) sort(slot);
    loops_.insert(keys.data, keys.count);
  }

  static std::vector<KeySpan> crowded_slots(KeySpan keys, std::span<const std::uint32_t> ends) {
    constexpr std::size_t stride = 8;
    std::vector<KeySpan> crowded;
    std::size_t begin = 0;
    for (std::size_t first = 0; first < ends.size(); first += stride) {
      const auto some = ends.subspan(first, std::min(stride, ends.size() - first));
      if (some.back() - begin > reach) {
        for (const std::size_t end : some) {
          if (end - begin > reach) crowded.push_back(keys.part(begin, end));
          begin = end;
        }
      }
      begin = some.back();
    }
    return crowded;
  }

  const detail::RadixLoops& loops_;
  std::byte* room_;
  RoomLayout layout_;
  detail::ScanLoop scan_ = kernels::scan_table()[static_cast<int>(detail::Builtin::sum)]
                                                [static_cast<int>(detail::Number::u32)]
                                                    .scan;
};

}  // namespace
}  // namespace xorcube::sorting

namespace xorcube::detail {

std::size_t room_to_radix_sort(std::size_t count, std::size_t width) {
  return (sorting::RoomLayout{count, width}.end + width - 1) / width;
}

void radix_sort(const RadixLoops& loops, void* elements, std::size_t count, std::size_t width,
                void* room) {
  const sorting::KeySpan keys{static_cast<std::byte*>(elements), count, width};
  sorting::RadixSort{loops, keys, static_cast<std::byte*>(room)}.sort(keys);
}

}  // namespace xorcube::detail
