#include "kernels/scan.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include "kernels/rearrange.hpp"
#include "kernels/stream.hpp"
#include "support/each_target.hpp"

namespace xorcube::kernels {
namespace {

using detail::Builtin;

/// Integers that wrap, and floating-point values on which every grouping is exact.
template <class T>
std::vector<T> values_for(Builtin builtin, std::size_t count) {
  std::mt19937_64 random{count};
  std::vector<T> values(count);
  for (T& value : values) {
    const auto bits = random();
    if constexpr (std::floating_point<T>) {
      constexpr std::array<T, 4> factors{-1, 1, 2, 0.5};
      value = builtin == Builtin::product ? factors[bits % 4] : static_cast<T>(bits % 999) - 500;
    } else {
      value = static_cast<T>(builtin == Builtin::product   ? bits | 1
                             : builtin == Builtin::bit_and ? ~(1ULL << bits % 64)
                             : builtin == Builtin::bit_or  ? 1ULL << bits % 64
                                                           : bits);
    }
  }
  return values;
}

template <class T>
bool same_bits(const T* left, const T* right, std::size_t count) {
  return std::memcmp(static_cast<const void*>(left), right, count * sizeof(T)) == 0;
}

template <class T>
bool scans_segments(ScanKernels kernels, T (*op)(T, T), std::vector<T> data, bool exclusive) {
  std::minstd_rand random(data.size());
  const T init = data.back();
  T state = data[0];
  T total = state;
  std::vector<std::uint8_t> flags(data.size());
  auto expected = data;
  for (std::size_t i = 1; i < data.size(); ++i) {
    flags[i] = static_cast<std::uint8_t>(random() % (i < 200 ? 4 : 50) == 0 ? 1 << i % 8 : 0);
    const T before = flags[i] != 0 ? init : total;
    total = flags[i] != 0 && !exclusive ? data[i] : op(before, data[i]);
    expected[i] = exclusive ? before : total;
  }
  kernels.scan_segments(nullptr, &state, data.data() + 1, flags.data() + 1, data.data() + 1,
                        data.size() - 1, exclusive ? &init : nullptr);
  return same_bits(data.data(), expected.data(), data.size()) && same_bits(&state, &total, 1);
}

/// values[0] is the initial state.
template <class T>
void check_block(ScanKernels kernels, T (*op)(T, T), const std::vector<T>& values) {
  std::vector<T> expected(values.size());
  std::partial_sum(values.begin(), values.end(), expected.begin(), op);
  const std::size_t count = values.size() - 1;

  T state = values[0];
  kernels.fold(nullptr, &state, values.data() + 1, count);
  bool right = same_bits(&state, &expected[count], 1);
  for (const bool exclusive : {false, true}) {
    auto data = values;
    state = values[0];
    kernels.scan(nullptr, &state, data.data() + 1, data.data() + 1, count, exclusive);
    right = right && same_bits(data.data() + 1, expected.data() + (exclusive ? 0 : 1), count) &&
            same_bits(&state, &expected[count], 1);

    std::vector<T> mirrored(values.rbegin(), values.rend());
    state = values[0];
    kernels.scan_backward(nullptr, &state, mirrored.data(), mirrored.data(), count, exclusive);
    std::ranges::reverse(mirrored);
    right = right && same_bits(mirrored.data(), data.data(), count + 1) &&
            same_bits(&state, &expected[count], 1);
  }
  right = right && scans_segments(kernels, op, values, false) &&
          scans_segments(kernels, op, values, true);
  EXPECT_TRUE(right) << count << " elements of type " << static_cast<int>(detail::number_of<T>);
}

template <class T, class Op>
void check(const ScanTable& table) {
  using Traits = detail::OperatorTraits<Op, T>;
  using Wide = std::conditional_t<std::integral<T> && !Traits::selects, std::uint64_t, T>;
  const auto op =
      +[](T a, T b) { return static_cast<T>(Op{}(static_cast<Wide>(a), static_cast<Wide>(b))); };
  const auto kernels =
      table[static_cast<int>(Traits::builtin)][static_cast<int>(detail::number_of<T>)];
  for (const std::size_t count : {1, 2, 9, 33, 100, 1101}) {
    check_block(kernels, op, values_for<T>(Traits::builtin, count));
  }
  if constexpr (std::floating_point<T>) {
    std::vector<T> zeros(100, -T{0});
    zeros[70] = 0;
    check_block(kernels, op, zeros);
    zeros[41] = std::numeric_limits<T>::quiet_NaN();
    check_block(kernels, op, zeros);
  }
}

template <class T>
void check_operators(const ScanTable& table) {
  check<T, std::plus<>>(table);
  check<T, std::multiplies<>>(table);
  check<T, Min>(table);
  check<T, Max>(table);
  if constexpr (std::integral<T>) {
    check<T, std::bit_and<>>(table);
    check<T, std::bit_or<>>(table);
    check<T, std::bit_xor<>>(table);
  }
}

TEST(ScanKernels, AgreeWithTheScalarOperator) {
  test::on_each_target([] {
    []<class... T>(const ScanTable& table, T...) { (check_operators<T>(table), ...); }(
        resolve_scan_table(), std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{},
        std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{}, float{}, double{});
  });
}

template <class T>
void check_long_sums(ScanKernels kernels) {
  constexpr std::size_t count = (std::size_t{8} << 20) / sizeof(T) + 21;
  const std::vector<T> ones(count, 1);
  std::vector<T> room(count + 8);
  for (const std::size_t start : {1, 2, 4}) {
    for (const auto scan : {kernels.scan, kernels.scan_backward}) {
      std::ranges::fill(room, 0);
      T state = 0;
      scan(nullptr, &state, ones.data(), &room[start], count, false);
      bool right = state == count && room[start - 1] == 0 && room[start + count] == 0;
      for (std::size_t i = 0; i < count; ++i) {
        right =
            right && room[start + i] == static_cast<T>(scan == kernels.scan ? i + 1 : count - i);
      }
      EXPECT_TRUE(right) << "from " << start;
    }
  }
}

TEST(ScanKernels, StreamLongSumsToAnyAddress) {
  test::on_each_target([] {
    const auto sums = resolve_scan_table()[static_cast<int>(Builtin::sum)];
    check_long_sums<float>(sums[static_cast<int>(detail::number_of<float>)]);
    check_long_sums<std::uint64_t>(sums[static_cast<int>(detail::number_of<std::uint64_t>)]);
    check_long_sums<double>(sums[static_cast<int>(detail::number_of<double>)]);
  });
}

TEST(ScanKernels, FoldAlternatingSignsAboutAsWellAsTheSerialLoop) {
  test::on_each_target([] {
    const auto fold = resolve_scan_table()[static_cast<int>(Builtin::sum)]
                                          [static_cast<int>(detail::number_of<float>)]
                                              .fold;
    std::minstd_rand random;
    std::vector<float> values(1'000'000);
    for (std::size_t i = 0; i < values.size(); i += 2) {
      values[i] = 1000 + static_cast<float>(random() % 1000) / 7;
      values[i + 1] = 0.3F - values[i] - (i % 4 == 0 ? 0.6F : 0);
    }
    float total = 0;
    fold(nullptr, &total, values.data(), values.size());
    EXPECT_NEAR(total, std::accumulate(values.begin(), values.end(), 0.0), 1);

    for (std::size_t i = 0; i < 1001; ++i) values[i] = i % 2 == 0 ? 3e38F : -3e38F;
    total = 0;
    fold(nullptr, &total, values.data(), 1001);
    EXPECT_EQ(total, 3e38F);
  });
}

TEST(Rearrange, CompressesAndReversesElementsOfAnySize) {
  test::on_each_target([] {
    for (const std::size_t size : {1, 2, 3, 4, 8, 16}) {
      constexpr std::size_t count = 203;
      const auto in = values_for<std::uint8_t>(Builtin::sum, count * size);
      auto flags = values_for<std::uint8_t>(Builtin::sum, count);
      for (std::uint8_t& flag : flags) flag &= 0x80;
      std::vector<std::uint8_t> reversed;
      std::array<std::vector<std::uint8_t>, 2> expected;
      for (std::size_t i = 0; i < count; ++i) {
        auto& side = expected[flags[i] != 0];
        side.insert(side.end(), &in[i * size], &in[i * size] + size);
        reversed.insert(reversed.begin(), &in[i * size], &in[i * size] + size);
      }
      EXPECT_EQ(count_flags(flags) * size, expected[1].size());
      for (const bool wanted : {false, true}) {
        const std::size_t room = expected[wanted].size() / size;
        std::vector<std::uint8_t> out(in.size());
        EXPECT_EQ(compress({in.data(), count, size}, flags.data(), wanted, out.data(), room), room);
        expected[wanted].resize(in.size());
        EXPECT_EQ(out, expected[wanted]);
        reverse({in.data(), count, size}, out.data());
        EXPECT_EQ(out, reversed);
      }
    }
  });
}

TEST(StreamTiles, WritesExactlyItsOutputAtEveryAlignment) {
  test::on_each_target([] {
    for (const std::size_t count : {0, 5, 512, 513, 1024, 2500}) {
      for (std::size_t start = 0; start < 66; ++start) {
        std::vector<std::uint16_t> out(count + 100);
        auto expected = out;
        std::iota(&expected[start], &expected[start + count], 1);
        const Direction direction = start % 3 == 0 ? Direction::backward : Direction::forward;
        std::size_t reached = direction == Direction::forward ? 0 : count;
        const auto produce = [&](std::size_t offset, std::size_t length, void* tile) {
          EXPECT_EQ(reached, direction == Direction::forward ? offset : offset + length);
          reached = direction == Direction::forward ? offset + length : offset;
          auto* first = static_cast<std::uint16_t*>(tile);
          std::iota(first, first + length, static_cast<std::uint16_t>(offset + 1));
        };
        stream_tiles(&out[start], count, 2, produce, direction);
        ASSERT_EQ(out, expected);
      }
    }
  });
}

}  // namespace
}  // namespace xorcube::kernels
