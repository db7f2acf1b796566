#include "kernels/long_accumulator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace xorcube::kernels {
namespace {

constexpr std::int64_t digit_mask = 0xffff'ffff;

}  // namespace

void LongAccumulator::add(double value) {
  if (!std::isfinite(value)) {
    ++words_[std::isnan(value) ? nans : value > 0 ? plus_infinities : minus_infinities];
    return;
  }
  constexpr std::int64_t hidden_bit = std::int64_t{1} << 52;
  const auto bits = std::bit_cast<std::int64_t>(value);
  const auto biased_exponent = static_cast<int>((bits >> 52) & 0x7ff);
  const std::int64_t mantissa = (bits & (hidden_bit - 1)) | (biased_exponent > 0 ? hidden_bit : 0);
  add(bits < 0 ? -mantissa : mantissa, lowest_exponent + std::max(biased_exponent - 1, 0));
}

void LongAccumulator::add(std::int64_t multiple, int exponent) {
  const int digit = (exponent - lowest_exponent) / digit_bits;
  const int shift = (exponent - lowest_exponent) % digit_bits;
  const std::int64_t upper = multiple >> (digit_bits - shift);
  words_[digit] += (multiple << shift) & digit_mask;
  words_[digit + 1] += upper & digit_mask;
  words_[digit + 2] += upper >> digit_bits;
  if (++additions_since_carry_ == 1 << 30) propagate_carries();
}

std::span<std::int64_t> LongAccumulator::words() {
  propagate_carries();
  return words_;
}

void LongAccumulator::propagate_carries() {
  for (std::size_t i = 0; i + 1 < digit_count; ++i) {
    words_[i + 1] += words_[i] >> digit_bits;
    words_[i] &= digit_mask;
  }
  additions_since_carry_ = 0;
}

bool LongAccumulator::bit(int position) const {
  return ((words_[position / digit_bits] >> (position % digit_bits)) & 1) != 0;
}

bool LongAccumulator::any_bit_below(int position) const {
  const int digit = position / digit_bits;
  return words_[digit] % (std::int64_t{1} << (position % digit_bits)) != 0 ||
         std::any_of(words_.begin(), words_.begin() + digit, [](auto word) { return word != 0; });
}

/// The sum must not be negative, and its carries must have been propagated.
template <class T>
T LongAccumulator::rounded_magnitude() const {
  using Limits = std::numeric_limits<T>;
  int top = digit_count - 1;
  while (top > 0 && words_[top] == 0) --top;
  const int width =
      top * digit_bits + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(words_[top])));
  const int last_kept =
      std::max(width - Limits::digits, Limits::min_exponent - Limits::digits - lowest_exponent);

  std::int64_t mantissa = 0;
  for (int position = width - 1; position >= last_kept; --position) {
    mantissa = 2 * mantissa + bit(position);
  }
  if (last_kept > 0 && bit(last_kept - 1) && (mantissa % 2 == 1 || any_bit_below(last_kept - 1))) {
    ++mantissa;
  }
  return std::ldexp(static_cast<T>(mantissa), last_kept + lowest_exponent);
}

template <class T>
T LongAccumulator::rounded() const {
  using Limits = std::numeric_limits<T>;
  const bool above = words_[plus_infinities] > 0;
  const bool below = words_[minus_infinities] > 0;
  if (words_[nans] > 0 || (above && below)) return Limits::quiet_NaN();
  if (above || below) return above ? Limits::infinity() : -Limits::infinity();

  LongAccumulator sum = *this;
  sum.propagate_carries();
  if (sum.words_[digit_count - 1] >= 0) return sum.rounded_magnitude<T>();
  for (std::int64_t& word : sum.words_) word = -word;
  sum.propagate_carries();
  return -sum.rounded_magnitude<T>();
}

template float LongAccumulator::rounded() const;
template double LongAccumulator::rounded() const;

}  // namespace xorcube::kernels
