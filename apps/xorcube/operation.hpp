// The --op of reduce and scan, and the arithmetic that keeps integer results from wrapping.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include <xorcube/io.hpp>

#include "command.hpp"

namespace xorcube::cli {

enum class Operation : std::uint8_t { sum, prod, min, max };

inline constexpr Option operation_option{"op", "NAME", "sum (the default), prod, min or max"};

Operation operation_of(const Arguments& arguments);

/// The identities of min and max.
template <class T>
inline constexpr T highest =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                         : std::numeric_limits<T>::max();
template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <std::floating_point T>
inline constexpr T lowest<T> = -highest<T>;

/// The type in which NumPy sums and multiplies integers or booleans.
template <class T>
using Widened = std::conditional_t<io::kind_of(io::type_of<T>) == 'u', std::uint64_t, std::int64_t>;

/// Holds any sum of the 64-bit integers in a file.
__extension__ using Int128 = __int128;

template <class T>
constexpr bool fits(Int128 value) {
  return static_cast<T>(value) == value;
}

/// Exact while the product fits in 64 bits. Beyond that it stays beyond, unless a factor is zero.
struct SaturatingProduct {
  Int128 operator()(Int128 left, Int128 right) const {
    constexpr Int128 beyond = Int128{1} << 64;
    Int128 product = 0;
    return __builtin_mul_overflow(left, right, &product) ? beyond : product;
  }
};

/// Whether the integers are too narrow and too few for any sum of them to pass 64 bits.
bool sums_surely_fit(const io::Reader& input);

/// Throws an Error that says `what` does not fit in `type`.
[[noreturn]] void throw_overflow(std::string_view what, io::Type type);

}  // namespace xorcube::cli
