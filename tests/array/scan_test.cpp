#include <rapidcheck.h>

#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>

#include <xorcube/extrema.hpp>
#include <xorcube/reduce.hpp>
#include <xorcube/scan.hpp>

#include "array/blocks.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using test::Cut;
using test::listed;

XORCUBE_CUBE_SUITE(ArrayScan);

/// x ↦ a·x + b: not commutative, and with neither a default constructor nor an assignment.
struct Map {
  Map(std::uint32_t slope, std::uint32_t intercept) : a(slope), b(intercept) {}
  bool operator==(const Map&) const = default;

  const std::uint32_t a;
  const std::uint32_t b;
};

Map compose(const Map& first, const Map& second) {
  return {first.a * second.a, second.a * first.b + second.b};
}

/// Holds reduce and both scans, in place where the types allow, against the serial loop.
template <class Element, class T, class Op>
void check(Cube& cube, const std::vector<Element>& whole, const Cut& cut, const T& init, Op op) {
  std::vector<T> inclusive;
  std::vector<T> exclusive{init};
  for (const Element& element : whole) {
    inclusive.push_back(inclusive.empty() ? T(element) : op(inclusive.back(), T(element)));
    exclusive.push_back(op(exclusive.back(), T(element)));
  }
  auto in = cut(whole);
  EXPECT_TRUE(reduce(cube, in, init, op) == exclusive.back());

  std::vector<T> out(in.size(), init);
  inclusive_scan(cube, in, out, op);
  EXPECT_TRUE(out == cut(inclusive));
  exclusive_scan(cube, in, out, init, op);
  EXPECT_TRUE(out == cut(exclusive));
  if constexpr (std::same_as<Element, T>) {
    exclusive_scan(cube, in, in, init, op);
    EXPECT_TRUE(in == out);
  }
}

template <class Element, class T, class Op>
void check_cuts(Cube& cube, const std::vector<Element>& whole, const T& init, Op op) {
  for (unsigned seed = 0; seed < test::cut_seeds; ++seed) {
    check(cube, whole, Cut{cube, whole.size(), seed}, init, op);
  }
}

TEST_P(ArrayScan, AgreesWithTheSerialLoopOnAnyBlocks) {
  EXPECT_TRUE(rc::check([&](const std::vector<std::uint32_t>& numbers, unsigned seed) {
    const Cut cut{cube, numbers.size(), seed};
    check(cube, numbers, cut, 7U, std::plus{});
    std::vector<Map> maps;
    maps.reserve(numbers.size());
    for (const std::uint32_t number : numbers) maps.emplace_back(number | 1, number / 3);
    check(cube, maps, cut, Map{3, 5}, compose);
  }));
}

/// Holds both scans of `make(number)` against the serial loop. Multiples of `period` start
/// segments.
template <class T, class Op, class Make>
void check_options(Cube& cube, const std::vector<std::uint32_t>& numbers, unsigned seed,
                   std::uint32_t period, const T& init, Op op, Make make) {
  std::vector<char> flags;
  flags.reserve(numbers.size());
  for (const std::uint32_t number : numbers) flags.push_back(period != 0 && number % period == 0);
  const Cut cut{cube, numbers.size(), seed};
  const auto in = cut(numbers);
  const auto own_flags = cut(flags);

  for (const Direction direction : {Direction::forward, Direction::backward}) {
    std::vector<T> inclusive(numbers.size(), init);
    std::vector<T> exclusive(numbers.size(), init);
    for (std::size_t step = 0, last = 0; step < numbers.size(); ++step) {
      const std::size_t i = direction == Direction::forward ? step : numbers.size() - 1 - step;
      const bool fresh = step == 0 || flags[i] != 0;
      detail::replace(inclusive[i],
                      fresh ? make(numbers[i]) : op(inclusive[last], make(numbers[i])));
      if (!fresh) detail::replace(exclusive[i], op(init, inclusive[last]));
      last = i;
    }
    ScanOptions options{.direction = direction};
    if (period != 0) options.segments = own_flags;
    std::vector<T> out(in.size(), init);
    transform_inclusive_scan(cube, in, out, op, make, options);
    EXPECT_TRUE(out == cut(inclusive));
    for (std::size_t i = 0; i < in.size(); ++i) detail::replace(out[i], make(in[i]));
    exclusive_scan(cube, out, out, init, op, options);
    EXPECT_TRUE(out == cut(exclusive));
  }
}

void check_options(Cube& cube, const std::vector<std::uint32_t>& numbers, unsigned seed,
                   std::uint32_t period) {
  check_options(cube, numbers, seed, period, 7U, std::plus{},
                [](std::uint32_t x) { return x * x; });
  check_options(cube, numbers, seed, period, Map{3, 5}, compose, [](std::uint32_t x) {
    return Map{x | 1, x / 3};
  });
  check_options(cube, numbers, seed, period, 4.0, std::multiplies{},
                [](std::uint32_t x) { return x % 101 == 0 ? 2.0 : -1.0; });
}

TEST_P(ArrayScan, TakesSegmentsDirectionsAndTransforms) {
  EXPECT_TRUE(rc::check([&](const std::vector<std::uint32_t>& numbers, unsigned seed) {
    check_options(cube, numbers, seed, seed % 8);
  }));
  std::vector<std::uint32_t> numbers(9001);
  std::iota(numbers.begin(), numbers.end(), 1);
  for (const std::uint32_t period : {0, 1, 37, 4999}) check_options(cube, numbers, 3, period);
}

TEST_P(ArrayScan, FillsForwardAndBackward) {
  const auto known = listed<char>(cube, {{1, 0}, {}, {0}, {1, 0}});
  const auto data = listed<int>(cube, {{5, 1}, {}, {2}, {7, 3}});
  auto out = data;
  inclusive_scan(cube, data, out, copy_first, {.segments = known});
  EXPECT_EQ(out, listed<int>(cube, {{5, 5}, {}, {5}, {7, 7}}));
  inclusive_scan(cube, data, out, copy_first,
                 {.segments = known, .direction = Direction::backward});
  EXPECT_EQ(out, listed<int>(cube, {{5, 7}, {}, {7}, {7, 3}}));
  EXPECT_EQ(transform_reduce(cube, data, 0, std::plus{}, [](int x) { return x * x; }), 88);
}

TEST_P(ArrayScan, LocatesTheFirstOfEqualExtremes) {
  std::vector<double> whole(20'000);
  for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = static_cast<double>(i * 7 % 5003);
  whole[0] = 1;
  for (unsigned seed = 0; seed < test::cut_seeds; ++seed) {
    const Cut cut{cube, whole.size(), seed};
    const std::uint64_t highest = std::ranges::max_element(whole) - whole.begin();
    EXPECT_EQ(min_element(cube, cut(whole)), (Located<double>{0, 5003}));
    EXPECT_EQ(max_element(cube, cut(whole)), (Located<double>{5002, highest}));
    auto special = whole;
    special[12'000] = special[19'000] = -0.0;
    EXPECT_EQ(min_element(cube, cut(special))->index, 12'000);
    special[9000] = special[9001] = special[19'999] = std::nan("");
    EXPECT_EQ(min_element(cube, cut(special))->index, 9000);
    EXPECT_EQ(max_element(cube, cut(special))->index, 9000);
  }
  using Pair = std::pair<int, char>;
  EXPECT_EQ(max_element(cube, listed<Pair>(cube, {{}, {{1, 'a'}}, {{1, 'b'}, {1, 'b'}}}))->index,
            1);
  EXPECT_FALSE(min_element(cube, std::vector<double>{}));
}

TEST_P(ArrayScan, AssumesNoIdentity) {
  auto data = listed<int>(cube, {{5, 3}, {4, 2}});
  inclusive_scan(cube, data, data, min);
  EXPECT_EQ(data, listed<int>(cube, {{5, 3}, {3, 2}}));
}

TEST_P(ArrayScan, PassesOverEmptyRanks) {
  auto data = listed<int>(cube, {{1, 2}, {}, {}, {6, 7, 8}});
  inclusive_scan(cube, data, data, std::plus{});
  EXPECT_EQ(data, listed<int>(cube, {{1, 3}, {}, {}, {9, 16, 24}}));
  check_cuts(cube, std::vector<std::uint32_t>{}, 7U, std::plus{});
}

TEST_P(ArrayScan, WidensToTheOutputAndTheInit) {
  check_cuts(cube, std::vector<std::int16_t>(5000, -30'000), std::int64_t{1}, std::plus{});
  static_assert(!detail::WidensTo<double, int> && !detail::WidensTo<int, unsigned>);
}

TEST_P(ArrayScan, WrapsIntegers) {
  const std::vector data{std::numeric_limits<int>::max()};
  EXPECT_EQ(reduce(cube, data, 0, std::plus{}),
            static_cast<int>(static_cast<unsigned>(data[0]) * cube.size()));
}

TEST_P(ArrayScan, TakesLargeElements) {
  using Row = std::array<int, 100>;
  std::vector<Row> rows(20);
  for (int i = 0; i < 20; ++i) rows[i].fill(i * 7 % 11);
  check_cuts(cube, rows, Row{3}, max);
}

TEST_P(ArrayScan, StreamsALongOutput) {
  std::vector<std::uint32_t> whole(2'200'001);
  std::iota(whole.begin(), whole.end(), 0);
  if (cube.size() > 2) whole.resize(1000);  // one long block is enough
  check(cube, whole, Cut{cube, whole.size(), 2}, 7U, std::plus{});
  check_options(cube, whole, 2, 1001, 7U, std::plus{}, [](std::uint32_t x) { return x; });
}

TEST_P(ArrayScan, SurvivesABlockWhoseProductIsOutOfRange) {
  std::vector<double> whole(2001, 2.0);
  whole[0] = 0x1p-1000;
  whole.resize(4000, 0.5);
  check_cuts(cube, whole, 2.0, std::multiplies{});
  whole[0] = 0;
  check_cuts(cube, whole, 2.0, std::multiplies{});
}

TEST_P(ArrayScan, FindsNaNInAnyPosition) {
  for (std::size_t position = 0; position < 4; ++position) {
    std::vector whole{1.0, 2.0, 3.0, 4.0};
    whole[position] = std::nan("");
    EXPECT_TRUE(std::isnan(reduce(cube, Cut{cube, 4, 0}(whole), 9.0, min)));
  }
}

TEST_P(ArrayScan, SumsExactlyHoweverTheArrayIsCut) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (unsigned seed = 0; seed < test::cut_seeds; ++seed) {
    const Cut cut{cube, 4, seed};
    EXPECT_EQ(exact_sum(cube, cut(std::vector{1e16, 1.0, -1e16, 1.0})), 2);
    EXPECT_EQ(exact_sum(cube, cut(std::vector{3e38F, 3e38F, -3e38F, -1e-40F})), 3e38F);
    EXPECT_TRUE(std::isnan(exact_sum(cube, cut(std::vector{infinity, 1.0, 1.0, -infinity}))));
  }
}

TEST_P(ArrayScan, ThrowsOnAllRanksAndWritesNothingIfOneCannotStart) {
  for (int culprit = 0; culprit < cube.size(); ++culprit) {
    const std::size_t slip = cube.rank() == culprit ? 1 : 0;
    const std::string where = "on rank " + std::to_string(culprit);
    std::vector data(5, 1);
    const std::span all{data};
    EXPECT_TRUE(test::fails_with(where + ", the input has 4 elements but the output has 5", [&] {
      inclusive_scan(cube, all.first(4), all.first(4 + slip), std::plus{});
    }));
    EXPECT_TRUE(test::fails_with(where + ", the output partly overlaps", [&] {
      exclusive_scan(cube, all.first(4), all.subspan(slip, 4), 0, std::plus{});
    }));
    EXPECT_TRUE(test::fails_with(where + ", the input has 5 elements but there are 6 flags", [&] {
      const std::vector<char> flags(5 + slip);
      inclusive_scan(cube, all, all, std::plus{}, {flags, Direction::backward});
    }));
    EXPECT_EQ(data, std::vector(5, 1));
  }
}

}  // namespace
}  // namespace xorcube
