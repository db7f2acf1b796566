// Every rank makes the whole array from one seed, and checks its block against a serial sort.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

#include <xorcube/cube.hpp>

namespace xorcube::test {

using Sizes = std::vector<std::size_t>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

inline std::size_t total(const Sizes& sizes) { return std::reduce(sizes.begin(), sizes.end()); }

/// Equal, packed, rising, with gaps, all on the last rank, fewer keys than ranks, and empty.
inline std::vector<Sizes> shapes(int ranks, std::size_t n) {
  std::vector<Sizes> all(7);
  for (int rank = 0; rank < ranks; ++rank) {
    const bool last = rank == ranks - 1;
    const std::array<std::size_t, 7> sizes{
        n, n - last, n * rank / ranks, rank % 3 == 1 ? 0 : n + rank, n * last, rank % 2 == 1, 0};
    for (std::size_t i = 0; i < all.size(); ++i) all[i].push_back(sizes[i]);
  }
  return all;
}

template <class T>
std::vector<T> block_of(const Cube& cube, const std::vector<T>& whole, const Sizes& sizes) {
  const auto first = whole.begin() + std::reduce(sizes.begin(), sizes.begin() + cube.rank());
  return {first, first + sizes[cube.rank()]};
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

template <class T>
bool number_before(T a, T b, bool descending) {
  return std::isnan(b) ? !std::isnan(a) : descending ? a > b : a < b;
}

template <class T>
std::vector<T> serial_sort(std::vector<T> whole, bool descending = false) {
  std::stable_sort(whole.begin(), whole.end(),
                   [descending](T a, T b) { return number_before(a, b, descending); });
  return whole;
}

/// Any bits at all; floating point also gets many zeros, infinities and NaNs with payloads.
template <class T>
std::vector<T> random_numbers(std::size_t count) {
  std::mt19937_64 random{count};
  std::vector<T> numbers(count);
  for (T& number : numbers) {
    const std::uint64_t bits = random();
    std::memcpy(&number, &bits, sizeof(T));
    if constexpr (std::floating_point<T>) {
      const std::array<double, 3> special{0, infinity,
                                          std::bit_cast<double>(bits | 0xfffULL << 51)};
      if (const auto pick = random() % 8; pick < special.size()) {
        number = std::copysign(static_cast<T>(special[pick]), number);
      }
    }
  }
  return numbers;
}

struct Pattern {
  std::string_view name;
  std::vector<std::int64_t> keys;
};

inline std::vector<Pattern> patterns(std::int64_t ranks, std::int64_t block) {
  const std::int64_t count = ranks * block;
  std::mt19937_64 random{7};
  std::vector<Pattern> all;
  const auto add = [&](std::string_view name, auto key) {
    auto& keys = all.emplace_back(Pattern{name, {}}).keys;
    for (std::int64_t i = 0; i < count; ++i) keys.push_back(static_cast<std::int64_t>(key(i)));
  };
  add("uniform", [&](auto) { return random(); });
  add("Gaussian", [&](auto) { return std::normal_distribution{0.0, 1e4}(random); });
  add("all equal", [](auto) { return 7; });
  add("two values", [&](auto) { return random() % 2; });
  add("Zipf", [&](auto) { return std::exp(std::uniform_real_distribution{0.0, 40.0}(random)); });
  add("sorted", [](auto i) { return i; });
  add("reversed", [](auto i) { return -i; });
  add("nearly sorted", [&](auto i) { return random() % 50 == 0 ? random() % count : i; });
  add("staggered",
      [&](auto i) { return (2 * (i / block) + 1) % (ranks | 1) * 99 + random() % 99; });
  return all;
}

struct Record {
  double key;
  std::size_t serial;
};

template <class T>
std::vector<Record> records_of(const std::vector<T>& keys) {
  std::vector<Record> records;
  records.reserve(keys.size());
  for (const T key : keys) records.push_back({static_cast<double>(key), records.size()});
  return records;
}

inline std::vector<Record> serial_sort(std::vector<Record> whole, bool descending = false) {
  std::stable_sort(whole.begin(), whole.end(), [descending](Record a, Record b) {
    return number_before(a.key, b.key, descending);
  });
  return whole;
}

/// Hides from the library that the key is a number.
inline constexpr auto by_key = [](const Record& a, const Record& b) { return a.key < b.key; };

}  // namespace xorcube::test
