#include <xorcube/io/type.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace xorcube::io {
namespace {

constexpr unsigned half_sign = 0x8000;
constexpr unsigned half_infinity = 0x7c00;
constexpr unsigned half_fraction = 0x03ff;
constexpr unsigned half_quiet = 0x0200;
constexpr int extra_float_digits = 13;

}  // namespace

float Half::value() const {
  const unsigned magnitude = bits & ~half_sign;
  // Moved into a float's fields, the number lacks only the difference of the two biases.
  std::uint32_t wide = magnitude << extra_float_digits;
  wide = magnitude >= half_infinity
             ? wide | 0x7f800000
             : std::bit_cast<std::uint32_t>(std::bit_cast<float>(wide) * 0x1p112F);
  return std::bit_cast<float>(wide | (bits & half_sign) << 16);
}

Half Half::nearest(double value) {
  const unsigned sign = std::signbit(value) ? half_sign : 0;
  if (std::isnan(value)) return {static_cast<std::uint16_t>(sign | half_infinity | half_quiet)};

  // Adding 2^42 times the leading power of two rounds to 11 digits, and leaves them in the last
  // bits.
  const double magnitude = std::min(std::abs(value), 0x1p16);
  const std::uint64_t exponent = std::bit_cast<std::uint64_t>(std::max(magnitude, 0x1p-14)) >> 52;
  const double rounded = magnitude + std::bit_cast<double>((exponent + 42) << 52);
  const std::uint64_t digits = std::bit_cast<std::uint64_t>(rounded) & 0xfff;
  constexpr std::uint64_t lowest_exponent = 1023 - 14;
  return {static_cast<std::uint16_t>(sign | (((exponent - lowest_exponent) << 10) + digits))};
}

Half Half::nearest(float value) {
  if (!std::isnan(value)) return nearest(static_cast<double>(value));
  // Widening would set the quiet bit.
  const unsigned payload =
      std::bit_cast<std::uint32_t>(value) >> extra_float_digits & half_fraction;
  const unsigned sign = std::signbit(value) ? half_sign : 0;
  return {static_cast<std::uint16_t>(sign | half_infinity | (payload != 0 ? payload : half_quiet))};
}

std::string_view name_of(Type type) {
  constexpr std::array names{"int8",    "int16",     "int32",      "int64",   "uint8",
                             "uint16",  "uint32",    "uint64",     "float32", "float64",
                             "float16", "complex64", "complex128", "bool"};
  return names.at(static_cast<std::size_t>(type));
}

}  // namespace xorcube::io
