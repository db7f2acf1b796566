// The verifier must reject what is wrong, or its approval means nothing.
#include <gtest/gtest.h>

#include "collectives/layouts.hpp"
#include "support/error_message.hpp"

namespace xorcube::test {
namespace {

class Damaged : public testing::Test {
 protected:
  static const Algorithm& find(Operation operation, std::string_view name) {
    const auto algorithms = algorithms_for(operation);
    return **std::ranges::find(algorithms, name, &Algorithm::name);
  }

  Ensemble build(const Algorithm& with, bool shared_memory = false) const {
    return {with, shape, {}, false, [shared_memory](int, int) { return shared_memory; }};
  }
  Round& round(int rank, int number) { return ensemble.schedules[rank].rounds[number]; }
  testing::AssertionResult is_rejected(std::string_view why) {
    return fails_with(why, [&] { verify(algorithm, shape, ensemble); });
  }

  Placement placement = place(Layout::one_node, 8);
  Algorithm algorithm = find(Operation::allreduce, "recursive-doubling");
  Shape shape = shape_of({Operation::allreduce, &placement}, 4, 0);
  Ensemble ensemble = build(algorithm);
};

TEST_F(Damaged, SwappedOperands) {
  Step& combine = round(5, 1).locals[0];
  std::swap(combine.left, combine.right);
  EXPECT_TRUE(is_rejected("ends with (((0 1) (2 3)) ((6 7) (4 5)))"));
}

TEST_F(Damaged, RightOrderButAnotherTree) {
  algorithm = find(Operation::scan, "step-doubling");
  shape.operation = Operation::scan;
  ensemble = build(algorithm);
  verify(algorithm, shape, ensemble);
  algorithm.needs = Freedom::none;
  EXPECT_TRUE(is_rejected("(0 (1 2))[0] instead of ((0 1) 2)[0]"));
}

TEST_F(Damaged, ShortMessage) {
  --round(3, 0).sends[0].left.count;
  EXPECT_TRUE(is_rejected("another length"));
}

TEST_F(Damaged, ReadOfUnwrittenMemory) {
  round(3, 0).sends[0].left.buffer = Buffer::output;
  EXPECT_TRUE(is_rejected("reads unwritten memory"));
}

TEST_F(Damaged, WriteToTheInput) {
  round(3, 0).locals[0].out.buffer = Buffer::input;
  EXPECT_TRUE(is_rejected("writes to its input"));
}

TEST_F(Damaged, SliceOutOfBounds) {
  ++round(3, 2).sends[0].left.offset;
  EXPECT_TRUE(is_rejected("out of bounds"));
}

TEST_F(Damaged, BothPartnersSendBeforeTheyReceive) {
  for (const int rank : {0, 1}) {
    const Round sending{.sends = std::exchange(round(rank, 0).sends, {})};
    auto& rounds = ensemble.schedules[rank].rounds;
    rounds.insert(rounds.begin(), sending);
  }
  EXPECT_TRUE(is_rejected("deadlock"));
}

TEST_F(Damaged, ReceiveOvertakesTheSend) {
  ensemble = build(algorithm, true);
  round(2, 1).receives[0].trails_send = false;
  EXPECT_TRUE(is_rejected("still sending"));
}

TEST_F(Damaged, FalseClaims) {
  algorithm = find(Operation::shift, "direct");
  shape = shape_of({Operation::shift, &placement}, 4, 3);
  ensemble = build(algorithm);
  algorithm.cube_edges = true;
  EXPECT_TRUE(is_rejected("leaves the cube's edges"));

  algorithm = find(Operation::allreduce, "recursive-multiplying");
  shape.operation = Operation::allreduce;
  ensemble = {algorithm, shape, {.inner_radix = 4}, false, [](int, int) { return false; }};
  algorithm.one_port = true;
  EXPECT_TRUE(is_rejected("several messages"));
}

TEST_F(Damaged, AnyMessageLeftOutOfAnyAlgorithm) {
  for (const Algorithm* each : shaped_algorithms()) {
    algorithm = *each;
    shape = shape_of({algorithm.operation, &placement}, 16, 3);
    const Ensemble whole = build(algorithm);
    for (std::size_t number = 0; number < whole.schedules[7].rounds.size(); ++number) {
      for (const auto steps : {&Round::sends, &Round::receives}) {
        ensemble = whole;
        std::vector<Step>& list = round(7, static_cast<int>(number)).*steps;
        if (list.empty()) continue;
        list.pop_back();
        EXPECT_TRUE(is_rejected("")) << label(algorithm);
      }
    }
  }
}

}  // namespace
}  // namespace xorcube::test
