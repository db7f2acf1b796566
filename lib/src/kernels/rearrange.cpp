#include "kernels/rearrange.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

#include "kernels/stream.hpp"
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rearrange.cpp"
#include <hwy/foreach_target.h>

#include "kernels/flags-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

using detail::InputBlock;

template <std::size_t Bytes>
using Size = std::integral_constant<std::size_t, Bytes>;

/// Calls `loop(size)`, with a constant for the common sizes.
template <class Loop>
HWY_INLINE auto with_size(std::size_t size, Loop loop) {
  switch (size) {
    case 1: return loop(Size<1>{});
    case 2: return loop(Size<2>{});
    case 4: return loop(Size<4>{});
    case 8: return loop(Size<8>{});
    case 16: return loop(Size<16>{});
    default: return loop(size);
  }
}

/// How far a compression has come, in its input and in its output.
struct Progress {
  std::size_t read = 0;
  std::size_t written = 0;
};

#if HWY_TARGET != HWY_SCALAR

using Words = hn::CappedTag<std::uint32_t, 8>;
constexpr std::size_t word_lanes = hn::MaxLanes(Words{});

/// For each set of a vector's elements, the order of its words that puts those first. Highway
/// 1.0.3 has such tables too, but GCC rebuilds them on the stack for every vector.
template <std::size_t WordsPerElement>
constexpr auto gathering_orders = [] {
  std::array<std::array<std::uint8_t, word_lanes>, 1 << word_lanes / WordsPerElement> orders{};
  for (std::size_t set = 0; set < orders.size(); ++set) {
    std::size_t next = 0;
    for (std::uint8_t word = 0; word < word_lanes; ++word) {
      if ((set >> word / WordsPerElement & 1) != 0) orders[set][next++] = word;
    }
  }
  return orders;
}();

/// Stores whole vectors, so it stops where they no longer surely fit.
template <std::size_t WordsPerElement>
Progress compress_vectors(InputBlock in, const std::uint8_t* flags, bool wanted, void* out,
                          std::size_t room) {
  constexpr std::size_t step = 16;
  constexpr std::size_t per_vector = word_lanes / WordsPerElement;
  const Words d;
  const hn::CappedTag<std::uint8_t, step> d8;
  std::size_t read = 0;
  std::size_t written = 0;
  for (; read + step <= in.count && written + step <= room; read += step) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(d8, unflagged_lanes(d8, flags + read), bytes.data());
    const unsigned chosen = (bytes[0] | bytes[1] << 8) ^ (wanted ? 0xffff : 0);
    const auto* from = static_cast<const std::uint32_t*>(in.data) + read * WordsPerElement;
    prefetch_ahead(from, step * WordsPerElement * sizeof *from);
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < step; i += per_vector) {
      const unsigned set = chosen >> i & ((1 << per_vector) - 1);
      const auto order = hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, Words>{},
                                                    gathering_orders<WordsPerElement>[set].data()));
      const auto words = hn::LoadU(d, from + i * WordsPerElement);
      hn::StoreU(hn::TableLookupLanes(words, hn::IndicesFromVec(d, order)), d,
                 static_cast<std::uint32_t*>(out) + written * WordsPerElement);
      written += hwy::PopCount(set);
    }
  }
  return {read, written};
}

#endif

}  // namespace

std::size_t count_set(std::span<const std::uint8_t> flags) {
  const hn::ScalableTag<std::uint8_t> d;
  std::size_t unset = 0;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= flags.size(); i += hn::Lanes(d)) {
    unset += hn::CountTrue(d, unflagged_lanes(d, flags.data() + i));
  }
  for (; i < flags.size(); ++i) unset += flags[i] == 0 ? 1 : 0;
  return flags.size() - unset;
}

void reverse_elements(InputBlock in, void* out) {
  with_size(in.element_size, [&](auto size) HWY_ATTR {
    const auto* HWY_RESTRICT from = static_cast<const std::byte*>(in.data);
    auto* HWY_RESTRICT to = static_cast<std::byte*>(out);
    const std::size_t count = in.count;
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(to + i * size, from + (count - 1 - i) * size, size);
    }
  });
}

std::size_t compress_elements(InputBlock in, const std::uint8_t* flags, bool wanted, void* out,
                              std::size_t room) {
  Progress start;
#if HWY_TARGET != HWY_SCALAR
  if (in.element_size == 4) start = compress_vectors<1>(in, flags, wanted, out, room);
  if (in.element_size == 8) start = compress_vectors<2>(in, flags, wanted, out, room);
#endif
  // Writing every element and keeping only some leaves nothing to predict.
  return with_size(in.element_size, [=](auto size) HWY_ATTR {
    auto [read, written] = start;
    for (; read < in.count && written < room; ++read) {
      std::memmove(static_cast<std::byte*>(out) + written * size,
                   static_cast<const std::byte*>(in.data) + read * size, size);
      written += (flags[read] != 0) == wanted ? 1 : 0;
    }
    return written;
  });
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(count_set);
HWY_EXPORT(reverse_elements);
HWY_EXPORT(compress_elements);

std::size_t count_flags(std::span<const std::uint8_t> flags) {
  return HWY_DYNAMIC_DISPATCH(count_set)(flags);
}

std::size_t find_flag(std::span<const std::uint8_t> flags, bool last) {
  constexpr std::size_t stride = 512;
  const std::size_t count = flags.size();
  for (std::size_t passed = 0; passed < count; passed += stride) {
    const std::size_t length = std::min(stride, count - passed);
    const std::size_t begin = last ? count - passed - length : passed;
    if (count_flags(flags.subspan(begin, length)) == 0) continue;
    std::size_t index = last ? begin + length - 1 : begin;
    while (flags[index] == 0) last ? --index : ++index;
    return index;
  }
  return count;
}

void reverse(detail::InputBlock in, void* out) { HWY_DYNAMIC_DISPATCH(reverse_elements)(in, out); }

std::size_t compress(detail::InputBlock in, const std::uint8_t* flags, bool wanted, void* out,
                     std::size_t room) {
  return HWY_DYNAMIC_DISPATCH(compress_elements)(in, flags, wanted, out, room);
}

void distribute(detail::InputBlock in, const std::uint32_t* classes, std::size_t* next, void* out) {
  HWY_STATIC_DISPATCH(with_size)
  (in.element_size, [=](auto size) {
    // A load may have to wait until the addresses of all earlier stores are known. So a few places
    // are taken before any of them is written to.
    const auto move = [=](std::size_t first, auto count) {
      std::array<std::size_t, count> places;
      std::copy_n(classes + first, count(), places.begin());
      for (std::size_t& place : places) place = next[place]++;
      for (std::size_t k = 0; k < count; ++k) {
        std::byte* const to = static_cast<std::byte*>(out) + places[k] * size;
        // The processor follows only a few streams by itself.
        __builtin_prefetch(std::bit_cast<void*>(reinterpret_cast<std::uintptr_t>(to) + cache_line));
        std::memcpy(to, static_cast<const std::byte*>(in.data) + (first + k) * size, size);
      }
    };
    std::size_t done = 0;
    for (; done + 8 <= in.count; done += 8) move(done, std::integral_constant<std::size_t, 8>{});
    for (; done < in.count; ++done) move(done, std::integral_constant<std::size_t, 1>{});
  });
}

}  // namespace xorcube::kernels
#endif
