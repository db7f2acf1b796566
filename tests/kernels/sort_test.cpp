#include "kernels/sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#include "support/each_target.hpp"

namespace xorcube::kernels {
namespace {

template <class T>
SortKernels kernels_of() {
  return resolve_sort_table().by_width[std::countr_zero(sizeof(T))];
}

/// Any bits at all, or with `mask` only a few distinct keys.
template <class Key>
std::vector<Key> sorted_run(std::size_t count, std::uint64_t mask, std::mt19937_64& random) {
  std::vector<Key> keys(count);
  for (Key& key : keys) key = static_cast<Key>(random() & mask);
  std::ranges::sort(keys);
  return keys;
}

template <class Key>
void check_merge() {
  const auto merge = kernels_of<Key>().merge;
  std::mt19937_64 random{sizeof(Key)};
  for (const std::uint64_t mask : {~std::uint64_t{0}, std::uint64_t{3}}) {
    for (const std::size_t a_count : {0, 1, 15, 16, 33, 256, 1500}) {
      for (const std::size_t b_count : {0, 1, 17, 32, 257, 2000}) {
        const auto a = sorted_run<Key>(a_count, mask, random);
        const auto b = sorted_run<Key>(b_count, mask, random);
        std::vector<Key> expected(a_count + b_count);
        std::ranges::merge(a, b, expected.begin());

        std::vector<Key> out(a_count + b_count);
        std::ranges::copy(b, out.begin() + a_count);
        merge(out.data(), a.data(), a_count, out.data() + a_count, b_count);
        ASSERT_TRUE(out == expected) << sizeof(Key) << " bytes, " << a_count << " + " << b_count;
        std::ranges::copy(a, out.begin() + b_count);
        merge(out.data(), out.data() + b_count, a_count, b.data(), b_count);
        ASSERT_TRUE(out == expected) << sizeof(Key) << " bytes, " << a_count << " + " << b_count;
      }
    }
  }
}

template <class Key>
void check_sift() {
  std::mt19937_64 random{sizeof(Key)};
  std::vector<Key> numbers(333);
  for (Key& number : numbers) number = static_cast<Key>(random() % 21 - 10);
  std::vector<Key> expected;
  for (const Key number : numbers) {
    if (~number > -3 && ~number < 4) expected.push_back(static_cast<Key>(~number));
  }
  const auto up_to = [&](int bound) {
    return static_cast<std::size_t>(
        std::ranges::count_if(numbers, [bound](Key number) { return ~number <= bound; }));
  };

  std::vector<Key> kept(numbers.size());
  const detail::Sifted sifted = kernels_of<Key>().sift(numbers.data(), numbers.size(),
                                                       key_code<Key>(true), -3, 4, kept.data());
  kept.resize(sifted.between);
  EXPECT_TRUE(kept == expected && sifted.below_low == up_to(-4) && sifted.up_to_low == up_to(-3) &&
              sifted.up_to_high == up_to(4))
      << sizeof(Key) << " bytes";
}

TEST(SortKernels, SiftKeepsTheKeysBetweenItsBounds) {
  test::on_each_target([] {
    check_sift<std::int8_t>();
    check_sift<std::int16_t>();
    check_sift<std::int32_t>();
    check_sift<std::int64_t>();
  });
}

TEST(SortKernels, MergeWorksWithOneRunAtTheEndOfItsOutput) {
  test::on_each_target([] {
    check_merge<std::int8_t>();
    check_merge<std::int16_t>();
    check_merge<std::int32_t>();
    check_merge<std::int64_t>();
  });
}

template <class T>
std::vector<T> awkward_numbers() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> numbers{T{0}, T{1}, static_cast<T>(-1), Limits::max(), Limits::lowest()};
  if constexpr (std::floating_point<T>) {
    for (const T x : {T{0}, Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min()}) {
      numbers.insert(numbers.end(), {x, -x});
    }
    // The NaNs next to infinity and the farthest from it are the ends of the range that wraps.
    using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    for (const Bits nan : {std::bit_cast<Bits>(Limits::infinity()) + 1, Bits{-1}}) {
      numbers.insert(numbers.end(), {std::bit_cast<T>(nan), -std::bit_cast<T>(nan)});
    }
  }
  std::mt19937_64 random{sizeof(T)};
  while (numbers.size() < 1001) {
    const std::uint64_t bits = random();
    std::memcpy(&numbers.emplace_back(), &bits, sizeof(T));
  }
  return numbers;
}

template <class T>
void check_keys(bool descending) {
  const SortKernels kernels = kernels_of<T>();
  const KeyCode code = key_code<T>(descending);
  const auto original = awkward_numbers<T>();
  auto numbers = original;
  kernels.encode(numbers.data(), numbers.size(), code);
  kernels.decode(numbers.data(), numbers.size(), code);
  EXPECT_EQ(std::memcmp(numbers.data(), original.data(), numbers.size() * sizeof(T)), 0);

  kernels.encode(numbers.data(), numbers.size(), code);
  sort_keys(numbers.data(), numbers.size(), sizeof(T));
  kernels.decode(numbers.data(), numbers.size(), code);
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    const T x = numbers[i - 1];
    const T y = numbers[i];
    if (!std::isnan(y) && !(descending ? x >= y : x <= y)) FAIL() << +x << " before " << +y;
  }
}

template <class... T>
void check_keys_of() {
  (check_keys<T>(false), ...);
  (check_keys<T>(true), ...);
}

TEST(SortKernels, KeysKeepEveryBitAndPutNansLast) {
  test::on_each_target(
      check_keys_of<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                    std::uint16_t, std::uint32_t, std::uint64_t, float, double>);
}

TEST(SortKernels, DigitsAreThoseOfTheScalarDefinitionAndRise) {
  std::mt19937_64 random{1};
  std::vector<std::int64_t> keys = awkward_numbers<std::int64_t>();
  for (std::size_t i = 5; i < keys.size(); i += 2) keys[i] >>= random() % 64;
  std::ranges::sort(keys);
  test::on_each_target([&] {
    const RadixKernels radix = resolve_sort_table().radix;
    for (const std::size_t skip : {0, 400}) {
      const detail::KeyRange range = radix.range(keys.data() + skip, keys.size() - skip);
      ASSERT_TRUE(range.least == keys[skip] && range.most == keys.back());
      for (const double knee : {0.0, 1.0, 1e9}) {
        detail::Digit digit{range, 0, UINT16_MAX, knee};
        digit.shift = static_cast<int>(std::bit_width(digit.top_measure())) - 16;
        std::vector<std::uint16_t> digits(keys.size());
        radix.digits(keys.data(), keys.size(), digit, digits.data());
        EXPECT_TRUE(
            std::ranges::equal(digits, keys, {}, {}, [&](auto key) { return digit.of(key); }));
        EXPECT_TRUE(std::ranges::is_sorted(digits) && digits[0] == 0 && digits.back() >= 0x8000);
      }
    }
  });
}

TEST(SortKernels, InsertionSortsKeysHoweverFarFromTheirPlaces) {
  test::on_each_target([] {
    for (const std::size_t count : {0, 1, 2, 9, 17, 300}) {
      std::vector<std::int64_t> keys = awkward_numbers<std::int64_t>();
      keys.resize(count);
      auto expected = keys;
      std::ranges::sort(expected);
      resolve_sort_table().radix.insert(keys.data(), count);
      EXPECT_TRUE(keys == expected) << count;
    }
  });
}

template <class T>
void check_survey() {
  const auto survey = kernels_of<T>().any_nan_or_negative_zero;
  for (const T x : awkward_numbers<T>()) {
    for (const std::size_t position : {0, 7, 34}) {
      std::vector<T> numbers(35);
      numbers[position] = x;
      ASSERT_EQ(survey(numbers.data(), 35), std::isnan(x) || (x == 0 && std::signbit(x))) << x;
    }
  }
}

TEST(SortKernels, SurveyFindsNansAndNegativeZerosOnly) {
  test::on_each_target([] {
    check_survey<float>();
    check_survey<double>();
  });
}

}  // namespace
}  // namespace xorcube::kernels
