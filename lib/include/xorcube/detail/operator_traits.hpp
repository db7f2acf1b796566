// Recognises the operators and element types that have vector kernels.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

#include <xorcube/operators.hpp>

namespace xorcube::detail {

enum class Number : std::uint8_t { i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, other };
enum class Builtin : std::uint8_t { sum, product, min, max, bit_and, bit_or, bit_xor, other };

inline constexpr auto number_count = static_cast<std::size_t>(Number::other);
inline constexpr auto builtin_count = static_cast<std::size_t>(Builtin::other);

template <class T>
inline constexpr Number number_of = [] {
  if constexpr (std::same_as<T, float>) {
    return Number::f32;
  } else if constexpr (std::same_as<T, double>) {
    return Number::f64;
  } else if constexpr (std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8) {
    return static_cast<Number>(std::countr_zero(sizeof(T)) + (std::is_signed_v<T> ? 0 : 4));
  } else {
    return Number::other;
  }
}();

template <class Op, template <class> class Functor, class T>
inline constexpr bool is_functor = std::same_as<Op, Functor<void>> || std::same_as<Op, Functor<T>>;

template <class Op, class T>
struct OperatorTraits {
  static constexpr Builtin builtin = is_functor<Op, std::plus, T>         ? Builtin::sum
                                     : is_functor<Op, std::multiplies, T> ? Builtin::product
                                     : std::same_as<Op, Min>              ? Builtin::min
                                     : std::same_as<Op, Max>              ? Builtin::max
                                     : is_functor<Op, std::bit_and, T>    ? Builtin::bit_and
                                     : is_functor<Op, std::bit_or, T>     ? Builtin::bit_or
                                     : is_functor<Op, std::bit_xor, T>    ? Builtin::bit_xor
                                                                          : Builtin::other;
  static constexpr bool selects = builtin == Builtin::min || builtin == Builtin::max;
  static constexpr bool logical =
      is_functor<Op, std::logical_and, T> || is_functor<Op, std::logical_or, T>;

  static constexpr bool exact =
      selects || (std::integral<T> && (builtin != Builtin::other || logical));
  static constexpr bool commutative =
      std::is_arithmetic_v<T> && (builtin != Builtin::other || logical);
};

template <class Op, bool IsExact, bool IsCommutative, class T>
struct OperatorTraits<Promised<Op, IsExact, IsCommutative>, T> {
  static constexpr Builtin builtin = OperatorTraits<Op, T>::builtin;
  static constexpr bool exact = IsExact || OperatorTraits<Op, T>::exact;
  static constexpr bool commutative = IsCommutative || OperatorTraits<Op, T>::commutative;
};

template <class Op, class T>
inline constexpr bool has_kernel =
    number_of<T> != Number::other && OperatorTraits<Op, T>::builtin != Builtin::other;

}  // namespace xorcube::detail
