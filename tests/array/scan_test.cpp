#include <rapidcheck.h>

#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>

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
    EXPECT_EQ(data, std::vector(5, 1));
  }
}

}  // namespace
}  // namespace xorcube
