// The sort within one rank, on blocks around each size at which it changes its method.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include <xorcube/sort.hpp>

#include "arrays.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using namespace test;
using Limits = std::numeric_limits<std::int64_t>;

class LocalSort : public testing::Test {
 protected:
  void SetUp() override {
    if (Cube{MPI_COMM_WORLD}.size() > 1) GTEST_SKIP() << "one rank is enough";
  }

  Cube alone{MPI_COMM_SELF};
};

/// Besides the usual patterns, those that a digit spreads badly.
std::vector<Pattern> awkward_patterns(std::size_t count) {
  std::vector<Pattern> all = patterns(1, static_cast<std::int64_t>(count));
  std::mt19937_64 random{count};
  const auto add = [&](std::string_view name, auto key) {
    std::vector<std::int64_t> keys(count);
    std::ranges::generate(keys, [&] { return static_cast<std::int64_t>(key()); });
    all.push_back({name, keys});
  };
  add("both ends",
      [&] { return random() % 2 ? Limits::min() + random() % 3 : Limits::max() - random() % 3; });
  add("mostly the least", [&] { return random() % 999 ? Limits::min() : random(); });
  add("mostly the greatest", [&] { return random() % 999 ? Limits::max() : random(); });
  add("mostly one in the middle", [&] { return random() % 999 ? 5 : random(); });
  add("two long tails", [&] { return static_cast<std::int64_t>(random()) >> random() % 64; });
  add("nested clusters", [&] { return random() & 0x8040201008040201; });
  return all;
}

template <std::size_t Words>
struct Padded {
  std::int64_t key;
  std::array<std::size_t, Words> serial;
};

template <std::size_t Words>
void check_records(Cube& alone, const Pattern& pattern) {
  std::vector<Padded<Words>> records;
  records.reserve(pattern.keys.size());
  for (const std::int64_t key : pattern.keys) {
    records.push_back({key, {}});
    records.back().serial.fill(records.size());
  }
  auto expected = records;
  std::ranges::stable_sort(expected, {}, &Padded<Words>::key);
  stable_sort(alone, records, {}, &Padded<Words>::key);
  EXPECT_TRUE(same_bits(records, expected))
      << pattern.name << ", " << records.size() << " × " << sizeof records[0];
}

TEST_F(LocalSort, NumbersAndRecordsInEveryPattern) {
  for (const std::size_t count : {2, 24, 25, 100, 1031, 32'769}) {
    for (const Pattern& pattern : awkward_patterns(count)) {
      auto numbers = pattern.keys;
      sort(alone, numbers);
      EXPECT_TRUE(numbers == serial_sort(pattern.keys)) << pattern.name << ", " << count;
      check_records<1>(alone, pattern);
    }
  }
}

/// Few of these fit in a cache, and a tray holds only a batch.
TEST_F(LocalSort, WideRecords) {
  for (const Pattern& pattern : awkward_patterns(1100)) {
    if (pattern.name == "uniform" || pattern.name == "two long tails")
      check_records<1024>(alone, pattern);
  }
}

TEST_F(LocalSort, NarrowRecords) {
  auto bytes = random_numbers<std::uint8_t>(40'000);
  auto expected = bytes;
  const auto low_bits = [](std::uint8_t byte) { return byte % 4 == 0; };
  std::ranges::stable_sort(expected, {}, low_bits);
  stable_sort(alone, bytes, {}, low_bits);
  EXPECT_TRUE(bytes == expected);
}

TEST_F(LocalSort, AComparisonOnEveryPattern) {
  for (const auto& [name, keys] : patterns(4, 5003)) {
    auto records = records_of(keys);
    stable_sort(alone, records, by_key);
    EXPECT_TRUE(same_bits(records, serial_sort(records_of(keys)))) << name;
  }
}

TEST_F(LocalSort, AComparisonKeepsHugeRecordsOffTheStack) {
  using Huge = Padded<8192>;
  std::vector<Huge> records(60);
  for (std::size_t i = 0; i < records.size(); ++i) {
    records[i].key = static_cast<std::int64_t>(i * 7 % 20);
    records[i].serial.back() = i;
  }
  const auto top = std::bit_cast<std::uintptr_t>(__builtin_frame_address(0));
  std::uintptr_t deepest = top;
  stable_sort(alone, records, [&deepest](const Huge& a, const Huge& b) {
    deepest = std::min(deepest, std::bit_cast<std::uintptr_t>(__builtin_frame_address(0)));
    return a.key < b.key;
  });
  EXPECT_LT(top - deepest, sizeof(Huge));
  EXPECT_TRUE(std::ranges::is_sorted(records, {}, [](const Huge& record) {
    return std::pair{record.key, record.serial.back()};
  }));
}

/// Early on it throws while elements are in the trays, and later in a bucket or in insertion.
TEST_F(LocalSort, AKeyThatThrowsLosesNoElement) {
  const auto original = random_numbers<std::int64_t>(40'000);
  const auto expected = serial_sort(original);
  for (int patience = 100; patience < 160'000; patience += 7919) {
    auto block = original;
    const auto tire = [calls = 0, patience](std::int64_t key) mutable {
      if (++calls > patience) throw std::domain_error{"tired"};
      return key;
    };
    EXPECT_TRUE(fails_with("tired", [&] { sort(alone, block, {}, tire); }));
    sort(alone, block);
    EXPECT_TRUE(block == expected) << patience;
  }
}

}  // namespace
}  // namespace xorcube
