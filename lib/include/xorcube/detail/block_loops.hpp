// The loops that run an operator along a block, compiled where its types are known.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <ranges>
#include <type_traits>
#include <utility>

#include <xorcube/detail/api.hpp>
#include <xorcube/detail/combiner.hpp>
#include <xorcube/elements.hpp>

namespace xorcube::detail {

/// Every value of From is a value of To.
template <class From, class To>
concept WidensTo =
    PlainData<To> && std::convertible_to<const From&, To> &&
    (!std::is_arithmetic_v<From> || !std::is_arithmetic_v<To> || requires(From x) { To{x}; });

/// This rank's part of an array.
template <class Void>
struct Block {
  Void* data;
  std::size_t count;
  std::size_t element_size;
};

using InputBlock = Block<const void>;
using OutputBlock = Block<void>;

template <class Range>
InputBlock input_block(Range& range) {
  return {std::ranges::data(range), std::ranges::size(range), sizeof(ElementOf<Range>)};
}

template <class Range>
OutputBlock output_block(Range& range) {
  return {std::ranges::data(range), std::ranges::size(range), sizeof(ElementOf<Range>)};
}

/// Combines `count` elements into `*state`, from left to right.
using FoldLoop = void (*)(const void* op, void* state, const void* in, std::size_t count);
/// The same, writing the state after each element or, if exclusive, before it. `out` may be `in`.
using ScanLoop = void (*)(const void* op, void* state, const void* in, void* out, std::size_t count,
                          bool exclusive);
/// A scan that starts afresh at each flag: from `*init` and exclusive, unless that is null.
using SegmentLoop = void (*)(const void* op, void* state, const void* in, const std::uint8_t* flags,
                             void* out, std::size_t count, const void* init);
using ConvertLoop = void (*)(const void* transform, const void* in, void* out, std::size_t count);

struct BlockLoops {
  std::size_t state_size;
  Builtin builtin;
  Number number;
  const void* transform = nullptr;
  ConvertLoop convert = nullptr;  // null where the elements are states as they stand
  const void* op = nullptr;
  FoldLoop fold = nullptr;  // all three null where `builtin` and `number` name vector kernels
  ScanLoop scan = nullptr;
  SegmentLoop scan_segments = nullptr;
};

template <class T>
T load_at(const void* array, std::size_t index) {
  return load<T>(static_cast<const std::byte*>(array) + index * sizeof(T));
}

template <class T>
void store_at(void* array, std::size_t index, const T& value) {
  std::memcpy(static_cast<std::byte*>(array) + index * sizeof(T),
              static_cast<const void*>(std::addressof(value)), sizeof(T));
}

/// Assignment for plain data, which need not have an operator=.
template <class T>
void replace(T& target, const T& value) {
  std::construct_at(std::addressof(target), value);
}

template <class T, class Op>
void fold_loop(const void* op, void* state, const void* in, std::size_t count) {
  const Op& combine = *static_cast<const Op*>(op);
  T total = load<T>(state);
  for (std::size_t i = 0; i < count; ++i) {
    const T element = load_at<T>(in, i);
    detail::replace(total, static_cast<T>(combine(std::as_const(total), element)));
  }
  detail::store_at(state, 0, total);
}

template <class T, class Op>
void scan_loop(const void* op, void* state, const void* in, void* out, std::size_t count,
               bool exclusive) {
  const Op& combine = *static_cast<const Op*>(op);
  T total = load<T>(state);
  for (std::size_t i = 0; i < count; ++i) {
    const T element = load_at<T>(in, i);
    if (exclusive) detail::store_at(out, i, total);
    detail::replace(total, static_cast<T>(combine(std::as_const(total), element)));
    if (!exclusive) detail::store_at(out, i, total);
  }
  detail::store_at(state, 0, total);
}

template <class T, class Op>
void segment_loop(const void* op, void* state, const void* in, const std::uint8_t* flags, void* out,
                  std::size_t count, const void* init) {
  const Op& combine = *static_cast<const Op*>(op);
  T total = load<T>(state);
  for (std::size_t i = 0; i < count; ++i) {
    const T element = load_at<T>(in, i);
    if (init != nullptr) {
      const T before = flags[i] != 0 ? load<T>(init) : total;
      detail::store_at(out, i, before);
      detail::replace(total, static_cast<T>(combine(before, element)));
    } else {
      detail::replace(
          total, flags[i] != 0 ? element : static_cast<T>(combine(std::as_const(total), element)));
      detail::store_at(out, i, total);
    }
  }
  detail::store_at(state, 0, total);
}

template <class From, class To, class Transform = std::identity>
void convert_loop(const void* transform, const void* in, void* out, std::size_t count) {
  const Transform& function = *static_cast<const Transform*>(transform);
  for (std::size_t i = 0; i < count; ++i) {
    detail::store_at(out, i,
                     static_cast<To>(std::invoke(function, static_cast<const From*>(in)[i])));
  }
}

inline constexpr std::identity unchanged{};

struct CopyFirst {
  template <class T>
  constexpr T operator()(const T& left, const T& /*right*/) const {
    return left;
  }
};

/// A copy-scan moves floating-point numbers as integers, which compilers select without a branch.
template <class T, class Op>
using SegmentState =
    std::conditional_t<std::same_as<Op, CopyFirst> && std::floating_point<T> && sizeof(T) <= 8,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>, T>;

/// The loops that combine transformed Elements as Ts. The result refers to `op` and `transform`.
template <class Element, class T, class Op, class Transform = std::identity>
BlockLoops block_loops(const Op& op, const Transform& transform = unchanged) {
  BlockLoops loops{sizeof(T), OperatorTraits<Op, T>::builtin, number_of<T>};
  if constexpr (!std::same_as<Element, T> || !std::same_as<Transform, std::identity>) {
    loops.transform = std::addressof(transform);
    loops.convert = &convert_loop<Element, T, Transform>;
  }
  if constexpr (!has_kernel<Op, T>) {
    loops.op = static_cast<const void*>(std::addressof(op));
    loops.fold = &fold_loop<T, Op>;
    loops.scan = &scan_loop<T, Op>;
    loops.scan_segments = &segment_loop<SegmentState<T, Op>, Op>;
  }
  return loops;
}

/// Sets `*total` to the combination of the elements of `in`, which must not be empty.
XORCUBE_API void fold_block(const BlockLoops& loops, InputBlock in, void* total);

/// Combines the state `*right` into `*left`.
XORCUBE_API void append_state(const BlockLoops& loops, void* left, const void* right);

}  // namespace xorcube::detail

namespace xorcube {

/// A callable or a pointer to a member that takes an Element to a T, without narrowing.
template <class Transform, class Element, class T>
concept TransformTo =
    detail::WidensTo<std::remove_cvref_t<std::invoke_result_t<const Transform&, const Element&>>,
                     T>;

}  // namespace xorcube
