// A fixed-point number wide enough to hold any sum of doubles exactly.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace xorcube::kernels {

class LongAccumulator {
 public:
  /// The exponent of the lowest bit, which is that of the smallest double.
  static constexpr int lowest_exponent = -1074;

  void add(double value);
  /// Adds multiple·2^exponent, where lowest_exponent ≤ exponent < 1024.
  void add(std::int64_t multiple, int exponent);

  /// Adding the words of up to 2^31 accumulators, element by element, adds the accumulators.
  std::span<std::int64_t> words();

  /// To the nearest float or double, ties to even. A sum of zero is +0.
  template <class T>
  T rounded() const;

 private:
  /// Each digit has a whole word, so that carries can wait.
  static constexpr int digit_bits = 32;
  /// Room for 2^64 times the largest double. The last digit holds the sign.
  static constexpr std::size_t digit_count = 69;
  /// After the digits come counts of the values that are not finite.
  enum Tally : std::size_t { nans = digit_count, plus_infinities, minus_infinities, word_count };

  void propagate_carries();
  bool bit(int position) const;
  bool any_bit_below(int position) const;
  template <class T>
  T rounded_magnitude() const;

  std::array<std::int64_t, word_count> words_{};
  int additions_since_carry_ = 0;
};

}  // namespace xorcube::kernels
