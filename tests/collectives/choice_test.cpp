#include "model/choice.hpp"

#include <gtest/gtest.h>

#include "collectives/layouts.hpp"
#include "support/error_message.hpp"

namespace xorcube::test {
namespace {

Profile network(double tau, double mu, double gap) {
  return {.links = {{LinkClass::network, Transport::mpi, tau, mu, {{0, tau, mu}}, gap}}};
}

Choice choice_for(const Profile& profile, Operation operation, double bytes,
                  Freedom freedom = Freedom::none, std::string_view name = {}) {
  const Placement placement = place(Layout::one_per_node, 48);
  return choose({profile, placement, Transport::shm},
                {{operation, &placement, freedom}, bytes, bytes}, name);
}

TEST(Choice, FollowsTheProfile) {
  const Profile slow_to_start = network(1e-3, 1e-11, 1e-3);
  const Profile slow_per_byte = network(1e-9, 1e-6, 1e-9);
  EXPECT_EQ(choice_for(slow_to_start, Operation::broadcast, 1e5).algorithm->name, "binomial");
  EXPECT_EQ(choice_for(slow_per_byte, Operation::broadcast, 1e5).algorithm->name, "two-tree");
  EXPECT_EQ(choice_for(slow_to_start, Operation::alltoall, 64).algorithm->name,
            "dimension-exchange");
  EXPECT_EQ(choice_for(slow_per_byte, Operation::alltoall, 64).algorithm->name, "pairwise");
  EXPECT_EQ(choice_for(network(1e-3, 1e-11, 0), Operation::reduce, 8).tuning.outer_radix, 64);
}

TEST(Choice, LeavesTheTreeOnlyForExactOperatorsOrByName) {
  const Profile profile = network(1e-9, 1e-6, 1e-9);
  EXPECT_EQ(choice_for(profile, Operation::scan, 1e6, Freedom::rebracket).algorithm->name, "chain");
  EXPECT_EQ(choice_for(profile, Operation::scan, 1e6).algorithm->needs, Freedom::none);
  EXPECT_EQ(choice_for(profile, Operation::scan, 8, Freedom::none, "chain").algorithm->name,
            "chain");
}

TEST(Choice, RefusesANameThatDoesNotFit) {
  const auto shift_by = [](std::string_view name) {
    return [name] { choice_for({}, Operation::shift, 8, Freedom::none, name); };
  };
  EXPECT_TRUE(fails_with("choose from direct, cube-edges", shift_by("ring")));
  EXPECT_TRUE(fails_with("power of two", shift_by("cube-edges")));
}

TEST(Choice, KeepsScratchWithinTwiceTheLargestBufferAndOneMebibyte) {
  for (const Algorithm* first : shaped_algorithms()) {
    const Operation operation = first->operation;
    if (first != algorithms_for(operation).front()) continue;
    for (const auto& [layout, size] : {std::pair{Layout::one_node, 5},
                                       {Layout::one_per_node, 33},
                                       {Layout::eight_per_node, 64},
                                       {Layout::ragged, 21}}) {
      const Placement placement = place(layout, size);
      const Job job{operation, &placement, Freedom::none};
      // Costly messages tempt the choice towards few rounds, which need the most scratch.
      const Model model{network(1, 1e-12, 0), placement, Transport::mpi};
      for (const std::size_t bytes : {1 << 13, 1 << 18, 1 << 26}) {
        const auto real = static_cast<double>(bytes);
        const Choice choice = choose(model, {job, real, real});
        const Shape tile = shape_of(job, bytes / choice.tiles, 1);
        const std::size_t largest = traits_of(operation).elementwise() ? bytes : bytes * size;
        const std::size_t staged = operation == Operation::reduce_scatter ? 0 : largest;
        const Ensemble ensemble{*choice.algorithm, tile, choice.tuning,
                                operation != Operation::alltoall, [](int, int) { return false; }};
        for (const Schedule& schedule : ensemble.schedules) {
          ASSERT_LE(schedule.scratch_count + staged, 2 * largest + (1 << 20))
              << label(*choice.algorithm);
        }
      }
    }
  }
}

}  // namespace
}  // namespace xorcube::test
