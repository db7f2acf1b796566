#pragma once

#include <concepts>
#include <functional>
#include <ranges>
#include <type_traits>
#include <utility>

namespace xorcube {

/// A type that can travel as bytes. Unlike "trivially copyable", this admits std::pair.
template <class T>
concept PlainData =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

template <class Range>
using ElementOf = std::ranges::range_value_t<Range>;

template <class Range>
concept Input = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                PlainData<ElementOf<Range>>;

template <class Range>
concept Output = Input<Range> &&
                 !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Range>>>;

/// A writable range with the elements of In.
template <class Range, class In>
concept OutputFor = Output<Range> && std::same_as<ElementOf<Range>, ElementOf<In>>;

/// A callable that combines two Ts into one. The caller vouches that it is associative.
template <class Op, class T>
concept OperatorOn = requires(const Op& op, const T& x) { static_cast<T>(op(x, x)); };

/// An initial value that would not narrow the elements: 0 will not do for doubles.
template <class Init, class T>
concept InitFor =
    std::convertible_to<Init, T> && (!std::is_arithmetic_v<Init> || !std::is_arithmetic_v<T> ||
                                     requires(T element) { Init{element}; });

}  // namespace xorcube
