#include "kernels/scan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernels/stream.hpp"
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scan.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "kernels/flags-inl.hpp"
#include "kernels/scan_steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

template <class T>
using OneLane = hn::CappedTag<T, 1>;

/// Products take one lane unless they are of 32-bit integers. Other integers have no vector
/// multiply, and regrouped floats overflow: of 2, ½, 2, ½, … one lane would get every 2.
template <Builtin Op, class T>
using TagFor = std::conditional_t<Op == Builtin::product && !std::is_same_v<T, std::uint32_t>,
                                  OneLane<T>, LaneCube<T>>;

template <Builtin Op, class T>
constexpr bool rounds = std::is_floating_point_v<T> && Op == Builtin::sum;

/// The commonest scans repay ways that take several times the code.
template <Builtin Op, class T>
constexpr bool favoured = Op == Builtin::sum && sizeof(T) >= 4 && lanes_of<LaneCube<T>> > 1;

/// A run no longer than a tile of a stream does not repay the ways that speed up a long one.
template <class T>
constexpr bool is_short(std::size_t count) {
  return count * sizeof(T) <= stream_tile_bytes;
}

/// How many elements to take singly so that the rest are aligned. None of floating point, whose
/// rounding must not depend on an address.
template <class D, class T>
std::size_t lead_in(D /*d*/, const T* data, std::size_t count) {
  if (std::is_floating_point_v<T> || is_short<T>(count)) return 0;
  return -reinterpret_cast<std::uintptr_t>(data) / sizeof(T) % lanes_of<D>;
}

/// Starts afresh from `init` at each flag, if there are any.
template <Builtin Op, class T>
XORCUBE_OUT_OF_LINE T scan_singly(T state, const T* in, T* out, std::size_t count, bool exclusive,
                                  Direction way, const std::uint8_t* flags = nullptr, T init = {}) {
  const OneLane<T> d;
  auto total = hn::Set(d, state);
  HWY_UNROLL(1)
  for (std::size_t done = 0; done < count; ++done) {
    const std::size_t i = way == Direction::forward ? done : count - 1 - done;
    const auto before = flags != nullptr && flags[i] != 0 ? hn::Set(d, init) : total;
    total = apply<Op>(d, before, hn::LoadU(d, in + i));
    hn::StoreU(exclusive ? before : total, d, out + i);
  }
  return hn::GetLane(total);
}

#if HWY_TARGET != HWY_SCALAR

/// Where the vector lies that follows `done` of `count` elements.
template <Direction Way, class D>
constexpr std::size_t offset_after(D /*d*/, std::size_t done, std::size_t count) {
  return Way == Direction::forward ? done : count - lanes_of<D> - done;
}

/// Scans all but the last few vectors, and returns how many elements that was. Loads run four
/// vectors ahead of stores. Otherwise, if `out` lies just beside `in` within a page, as it does for
/// vectors allocated in turn, loads seem to depend on stores, and the scan takes twice as long.
template <class Steps, Direction Way, bool Exclusive, class D, class T>
HWY_INLINE std::size_t scan_loading_ahead(D d, T& state, const T* in, T* out, std::size_t count) {
  constexpr std::size_t lanes = lanes_of<D>;
  constexpr std::size_t ahead = 4 * lanes;
  if (is_short<T>(count)) return 0;
  const auto load = [=](std::size_t i)
                        HWY_ATTR { return hn::LoadU(d, in + offset_after<Way>(d, i, count)); };
  Steps steps{state};
  std::array<hn::Vec<D>, 4> next;
  for (std::size_t k = 0; k < next.size(); ++k) next[k] = load(k * lanes);
  std::size_t done = 0;
  for (; done + 2 * ahead <= count; done += ahead) {
    HWY_UNROLL(2)
    for (std::size_t k = 0; k < next.size(); k += 2) {
      const std::size_t i = done + k * lanes;
      auto first = std::exchange(next[k], load(i + ahead));
      auto second = std::exchange(next[k + 1], load(i + ahead + lanes));
      steps.step_two(first, second, Exclusive);
      hn::StoreU(first, d, out + offset_after<Way>(d, i, count));
      hn::StoreU(second, d, out + offset_after<Way>(d, i + lanes, count));
    }
  }
  state = steps.state();
  return done;
}

/// Only aligned vectors can pass the caches, so each is spliced from the results of two steps.
template <class Steps, Direction Way, class D, class T>
XORCUBE_OUT_OF_LINE T scan_past_cache(D d, T state, const T* in, T* out, std::size_t count,
                                      bool exclusive) {
  constexpr std::size_t lanes = lanes_of<D>;
  const std::size_t skew = reinterpret_cast<std::uintptr_t>(out) / sizeof(T) % lanes;
  std::array<hwy::MakeSigned<T>, lanes> sources;
  for (std::size_t l = 0; l < lanes; ++l) {
    sources[(l + skew) % lanes] = static_cast<hwy::MakeSigned<T>>(l);
  }
  const auto rotation = hn::SetTableIndices(d, sources.data());
  const auto wrapped = hn::FirstN(d, skew);

  Steps steps{state};
  auto previous = hn::Zero(d);
  for (std::size_t done = 0; done < count; done += lanes) {
    const std::size_t i = offset_after<Way>(d, done, count);
    prefetch_ahead(in + i, 1, Way);
    const auto results = steps.step(hn::LoadU(d, in + i), exclusive);
    const auto rotated = hn::TableLookupLanes(results, rotation);
    if (done == 0 || done + lanes == count) hn::StoreU(results, d, out + i);
    if (done > 0 && Way == Direction::forward) {
      hn::Stream(hn::IfThenElse(wrapped, previous, rotated), d, out + i - skew);
    } else if (done > 0) {
      hn::Stream(hn::IfThenElse(wrapped, rotated, previous), d, out + i + lanes - skew);
    }
    previous = rotated;
  }
  hwy::FlushStream();
  return steps.state();
}

/// `count` is a multiple of the lanes.
template <Builtin Op, Direction Way, class D, class T>
HWY_INLINE T scan_vectors(D d, T state, const T* in, T* out, std::size_t count, bool exclusive) {
  constexpr bool forward = Way == Direction::forward;
  using Steps = std::conditional_t<forward && !rounds<Op, T>, ByHalves<Op, D>, ByCube<Op, D, Way>>;
  std::size_t done = 0;
  if constexpr (favoured<Op, T>) {
    if (worth_streaming(count * sizeof(T)) && in != out) {
      return scan_past_cache<Steps, Way>(d, state, in, out, count, exclusive);
    }
    using TwoAtOnce =
        std::conditional_t<forward && std::is_same_v<T, std::uint64_t> && two_halves<D>, ByPairs<D>,
                           InTurn<Steps>>;
    done = exclusive ? scan_loading_ahead<TwoAtOnce, Way, true>(d, state, in, out, count)
                     : scan_loading_ahead<TwoAtOnce, Way, false>(d, state, in, out, count);
  }
  Steps steps{state};
  for (; done < count; done += lanes_of<D>) {
    const std::size_t i = offset_after<Way>(d, done, count);
    hn::StoreU(steps.step(hn::LoadU(d, in + i), exclusive), d, out + i);
  }
  return steps.state();
}

#endif

template <Builtin Op, Direction Way, class T>
void scan(const void* /*op*/, void* state, const void* in_bytes, void* out_bytes, std::size_t count,
          bool exclusive) {
  constexpr bool forward = Way == Direction::forward;
  const auto* in = static_cast<const T*>(in_bytes);
  auto* out = static_cast<T*>(out_bytes);
  T carry = detail::load<T>(state);
  const auto singly = [&](std::size_t from, std::size_t to) HWY_ATTR {
    if (from < to) carry = scan_singly<Op>(carry, in + from, out + from, to - from, exclusive, Way);
  };
  using D = TagFor<Op, T>;
  const std::size_t begin = lanes_of<D> > 1 ? lead_in(D{}, out, count) : count;
  const std::size_t end = count - (count - begin) % lanes_of<D>;
  forward ? singly(0, begin) : singly(end, count);
#if HWY_TARGET != HWY_SCALAR
  if constexpr (lanes_of<D> > 1) {
    carry = scan_vectors<Op, Way>(D{}, carry, in + begin, out + begin, end - begin, exclusive);
  }
#endif
  forward ? singly(end, count) : singly(0, begin);
  detail::store_at(state, 0, carry);
}

template <Builtin Op, class T>
void scan_segments(const void* /*op*/, void* state, const void* in_bytes, const std::uint8_t* flags,
                   void* out_bytes, std::size_t count, const void* init) {
  const auto* in = static_cast<const T*>(in_bytes);
  auto* out = static_cast<T*>(out_bytes);
  const bool exclusive = init != nullptr;
  const T fresh = exclusive ? detail::load<T>(init) : identity<Op, T>();
  T carry = detail::load<T>(state);
  std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  using D = TagFor<Op, T>;
  if constexpr (lanes_of<D> > 1) {
    const D d;
    BySegments<Op, D> steps{carry, fresh};
    for (; i + lanes_of<D> <= count; i += lanes_of<D>) {
      const auto unflagged = unflagged_lanes(d, flags + i);
      hn::StoreU(steps.step(hn::LoadU(d, in + i), unflagged, exclusive), d, out + i);
    }
    carry = steps.state();
  }
#endif
  carry = scan_singly<Op>(carry, in + i, out + i, count - i, exclusive, Direction::forward,
                          flags + i, fresh);
  detail::store_at(state, 0, carry);
}

template <Builtin Op, class T>
XORCUBE_OUT_OF_LINE T fold_singly(T state, const T* in, std::size_t count) {
  const OneLane<T> d;
  auto total = hn::Set(d, state);
  for (std::size_t i = 0; i < count; ++i) total = apply<Op>(d, total, hn::LoadU(d, in + i));
  return hn::GetLane(total);
}

/// Folds `4 * run` elements, where `run` is a multiple of two vectors. From memory it reads four
/// runs side by side, which keeps more in flight. In cache it reads from the back, so that a scan
/// finds the front in the first cache.
template <Builtin Op, class D, class T>
HWY_INLINE T fold_four_runs(D d, const T* in, std::size_t run) {
  constexpr std::ptrdiff_t pair_length = 2 * lanes_of<D>;
  const bool apart = worth_streaming(4 * run * sizeof(T));
  const std::ptrdiff_t gap = apart ? static_cast<std::ptrdiff_t>(run) : -pair_length;
  const std::ptrdiff_t stride = apart ? pair_length : 4 * gap;
  const T* const first = apart ? in : in + 4 * run - pair_length;
  const auto rows = static_cast<std::ptrdiff_t>(run) / pair_length;
  // Where signs alternate, each lane's sum grows although the true one does not. So sums that round
  // meet across the lanes after every few rows.
  const std::ptrdiff_t between_meetings = rounds<Op, T> ? 8 : rows;
  const auto neutral = hn::Set(d, identity<Op, T>());
  auto total = neutral;
  for (std::ptrdiff_t start = 0; start < rows; start += between_meetings) {
    std::array lanes{neutral, neutral, neutral, neutral};
    for (std::ptrdiff_t i = start; i < std::min(start + between_meetings, rows); ++i) {
      for (std::ptrdiff_t k = 0; k < std::ssize(lanes); ++k) {
        const T* next = first + i * stride + k * gap;
        const auto pair = apply<Op>(d, hn::LoadU(d, next), hn::LoadU(d, next + lanes_of<D>));
        lanes[k] = apply<Op>(d, lanes[k], pair);
      }
    }
    auto met = apply<Op>(d, apply<Op>(d, lanes[0], lanes[1]), apply<Op>(d, lanes[2], lanes[3]));
    auto unused_prefix = met;
    scan_lanes<Op>(d, unused_prefix, met);
    total = apply<Op>(d, total, met);
  }
  return hn::GetLane(total);
}

/// A multiple of `step`, up to a quarter of `count`. Long runs start a quarter of a page apart, so
/// that they do not compete for the same sets of the cache.
HWY_MAYBE_UNUSED std::size_t run_length(std::size_t count, std::size_t step,
                                        std::size_t element_size) {
  const std::size_t page = 4096 / element_size;
  const std::size_t quarter = count / 4;
  return worth_streaming(count * element_size) ? quarter / page * page - page / 4
                                               : quarter / step * step;
}

template <Builtin Op, class T>
void fold(const void* /*op*/, void* state, const void* in_bytes, std::size_t count) {
  using D = TagFor<Op, T>;
  const auto* in = static_cast<const T*>(in_bytes);
  T total = detail::load<T>(state);
  std::size_t done = 0;
  if constexpr (lanes_of<D> > 1) {
    done = lead_in(D{}, in, count);
    total = fold_singly<Op>(total, in, done);
    while (const std::size_t run = run_length(count - done, 2 * lanes_of<D>, sizeof(T))) {
      const T runs = fold_four_runs<Op>(D{}, in + done, run);
      total = fold_singly<Op>(total, &runs, 1);
      done += 4 * run;
    }
    // A lane may have overflowed where no sum of neighbours does.
    if (rounds<Op, T> && !std::isfinite(total)) {
      total = detail::load<T>(state);
      done = 0;
    }
  }
  detail::store_at(state, 0, fold_singly<Op>(total, in + done, count - done));
}

struct Kernels {
  template <Builtin Op, class T>
  static constexpr ScanKernels of{&fold<Op, T>, &scan<Op, Direction::forward, T>,
                                  &scan<Op, Direction::backward, T>, &scan_segments<Op, T>,
                                  favoured<Op, T>};
};

}  // namespace

void fill_scan_table(ScanTable& table) { table = kernel_table<ScanKernels, Kernels>(); }

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(fill_scan_table);

ScanTable resolve_scan_table() {
  ScanTable table;
  HWY_DYNAMIC_DISPATCH(fill_scan_table)(table);
  return table;
}

}  // namespace xorcube::kernels
#endif
