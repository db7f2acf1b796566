// The element types that a file can hold, at run time and at compile time.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <xorcube/detail/api.hpp>
#include <xorcube/detail/operator_traits.hpp>

namespace xorcube::io {

/// IEEE binary16, for storage only. A trip through float keeps every bit.
struct XORCUBE_API Half {
  std::uint16_t bits;

  /// Rounds to nearest, ties to even.
  static Half nearest(double value);
  static Half nearest(float value);
  float value() const;
};

enum class Type : std::uint8_t {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  float16,
  complex64,
  complex128,
  boolean
};

template <class T>
concept Complex = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <class T>
concept Element = detail::number_of<T> != detail::Number::other || std::is_same_v<T, Half> ||
                  Complex<T> || std::is_same_v<T, bool>;

/// The first ten types stand in the order of detail::Number.
template <Element T>
inline constexpr Type type_of = std::is_same_v<T, bool>   ? Type::boolean
                                : std::is_same_v<T, Half> ? Type::float16
                                : Complex<T> ? (sizeof(T) == 8 ? Type::complex64 : Type::complex128)
                                             : static_cast<Type>(detail::number_of<T>);

/// Calls `visitor(T{})` with the T that `type` stands for.
template <class Visitor>
constexpr decltype(auto) visit(Type type, Visitor&& visitor) {
  switch (type) {
    case Type::int8: return visitor(std::int8_t{});
    case Type::int16: return visitor(std::int16_t{});
    case Type::int32: return visitor(std::int32_t{});
    case Type::int64: return visitor(std::int64_t{});
    case Type::uint8: return visitor(std::uint8_t{});
    case Type::uint16: return visitor(std::uint16_t{});
    case Type::uint32: return visitor(std::uint32_t{});
    case Type::uint64: return visitor(std::uint64_t{});
    case Type::float32: return visitor(float{});
    case Type::float64: return visitor(double{});
    case Type::float16: return visitor(Half{});
    case Type::complex64: return visitor(std::complex<float>{});
    case Type::complex128: return visitor(std::complex<double>{});
    default: return visitor(bool{});
  }
}

constexpr std::size_t size_of(Type type) {
  return visit(type, [](auto element) { return sizeof element; });
}

/// NumPy's letter: b for boolean, i for signed, u for unsigned, f for floating point, c for
/// complex.
constexpr char kind_of(Type type) {
  return visit(type, []<class T>(T) {
    return std::is_same_v<T, bool>  ? 'b'
           : Complex<T>             ? 'c'
           : !std::is_integral_v<T> ? 'f'
           : std::is_signed_v<T>    ? 'i'
                                    : 'u';
  });
}

/// The type of a complex number's two parts; any other type is its own.
constexpr Type part_of(Type type) {
  return type == Type::complex64 ? Type::float32 : type == Type::complex128 ? Type::float64 : type;
}

/// As `numpy.can_cast(from, to)`: no value changes, except that float64 takes 64-bit integers.
constexpr bool widens(Type from, Type to) {
  if (kind_of(to) == 'c') return widens(part_of(from), part_of(to));
  if (kind_of(from) == 'c') return false;
  if (kind_of(from) == 'b') return true;
  if (kind_of(from) == kind_of(to)) return size_of(from) <= size_of(to);
  if (kind_of(from) == 'f' || kind_of(to) == 'u') return false;
  return size_of(from) < size_of(to) || to == Type::float64;
}

/// NumPy's name, such as "int16".
XORCUBE_API std::string_view name_of(Type type);

}  // namespace xorcube::io
