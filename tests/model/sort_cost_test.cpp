#include "model/sort_cost.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace xorcube {
namespace {

/// With the built-in profile, and one rank on each node.
SortMethod chosen(int ranks, double block, SortLoad load = {}) {
  std::vector<int> hosts(ranks);
  std::iota(hosts.begin(), hosts.end(), 0);
  const Placement placement = Placement::on_hosts(hosts);
  const Profile profile;
  const Model model{profile, placement, Transport::shm};
  load.placement = &placement;
  load.total = block * ranks;
  load.largest_block = block;
  return choose_sort({[&](const Traffic& traffic) { return model.seconds(traffic); }, profile},
                     load)
      .method;
}

TEST(SortChoice, FollowsTheRanksAndTheBlocks) {
  EXPECT_EQ(chosen(2, 1 << 20), SortMethod::bitonic);
  EXPECT_EQ(chosen(256, 2), SortMethod::gather);
  EXPECT_EQ(chosen(4096, 1000), SortMethod::quicksort);
  EXPECT_EQ(chosen(256, 1 << 20), SortMethod::splitters);
}

TEST(SortChoice, KeepsTheBoundOnMemory) {
  EXPECT_NE(chosen(1 << 14, 1 << 16), SortMethod::quicksort);
}

TEST(SortChoice, AvoidsSendingIndicesWithLargeBlocks) {
  EXPECT_EQ(chosen(8, 1 << 20, {.width = 16, .keys = SortKeys::radix_keys, .stable = true}),
            SortMethod::splitters);
}

}  // namespace
}  // namespace xorcube
