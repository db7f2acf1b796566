// Placement on hwloc's synthetic machines.
#include "topology/placement.hpp"

#include <gtest/gtest.h>
#include <hwloc.h>

#include <vector>

namespace xorcube {
namespace {

/// Two sockets of two NUMA domains of two caches of two cores.
class Machine : public testing::Test {
 protected:
  Machine() { load("pack:2 numa:2 l3:2 core:2 pu:1"); }
  ~Machine() override { hwloc_topology_destroy(topology_); }

  void load(const char* description) {
    if (topology_ != nullptr) hwloc_topology_destroy(topology_);
    hwloc_topology_init(&topology_);
    EXPECT_EQ(hwloc_topology_set_synthetic(topology_, description), 0);
    hwloc_topology_load(topology_);
  }

  Site bound(int first, int last, int host = 0) const {
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    hwloc_bitmap_set_range(binding, first, last);
    const Site site = locate(topology_, binding, host);
    hwloc_bitmap_free(binding);
    return site;
  }
  Site core(int number, int host = 0) const { return bound(number, number, host); }

 private:
  hwloc_topology_t topology_ = nullptr;
};

using enum LinkClass;

TEST_F(Machine, BlockPlacementPutsEachDimensionOnAFartherLink) {
  std::vector<Site> sites(32);
  for (int rank = 0; rank < 32; ++rank) sites[rank] = core(rank % 16, rank / 16);
  const Placement placement{sites};
  EXPECT_EQ(placement.flat().links, (std::vector{shared_cache, numa, socket, node, network}));
  EXPECT_EQ(placement.runs().inner().links, (std::vector{shared_cache, numa, socket, node}));
  EXPECT_EQ(placement.crowding(), 1);
  for (int rank = 0; rank < 32; ++rank) EXPECT_EQ(placement.rank_by_locality(rank), rank);
}

TEST_F(Machine, LocalityOrderUndoesRoundRobinOverNodesAndSockets) {
  std::vector<Site> sites(32);
  for (int rank = 0; rank < 32; ++rank)
    sites[rank] = core(rank / 2 % 2 * 8 + rank / 4, 9 - rank % 2);
  const Placement scattered{sites};
  EXPECT_EQ(scattered.flat().links, (std::vector{network, node, shared_cache, numa, socket}));
  EXPECT_EQ(scattered.flat().farthest().link, network);
  EXPECT_EQ(scattered.flat().rotation(1).users, 16);
  EXPECT_EQ(scattered.nodes().count(), 2);
  EXPECT_EQ(scattered.runs().count(), 32);

  std::vector<Site> renumbered(32);
  for (int rank = 0; rank < 32; ++rank) renumbered[scattered.rank_by_locality(rank)] = sites[rank];
  EXPECT_EQ(renumbered[0], sites[0]);
  EXPECT_EQ(Placement{renumbered}.flat().links,
            (std::vector{shared_cache, numa, socket, node, network}));
}

TEST_F(Machine, LooselyBoundRanksShareOnlyWhatHoldsTheirWholeBinding) {
  EXPECT_EQ(link_between(bound(0, 15), bound(0, 15)), node);
  EXPECT_EQ(link_between(bound(0, 7), core(3)), socket);
  EXPECT_EQ(link_between(bound(4, 7), bound(4, 7)), numa);
  EXPECT_EQ(link_between(bound(0, 15), bound(0, 15, 1)), network);
}

TEST_F(Machine, ACacheThatSpansNumaDomainsDoesNotHideThem) {
  load("pack:1 l3:1 numa:2 core:2 pu:1");
  EXPECT_EQ(link_between(core(0), core(1)), shared_cache);
  EXPECT_EQ(link_between(core(0), core(2)), socket);
}

TEST_F(Machine, RanksAreCrowdedWhenTheyOutnumberTheirProcessors) {
  EXPECT_EQ(Placement{std::vector(16, bound(0, 15))}.crowding(), 1);
  EXPECT_EQ(Placement{std::vector(12, bound(0, 3))}.crowding(), 3);
  EXPECT_EQ((Placement{{core(0), core(0, 1), core(1)}}.crowding()), 1);
}

TEST(Placement, KeepsUnequalNodesAndTheirRunsApart) {
  const Placement placement = Placement::on_hosts({5, 5, 5, 2, 7, 7, 5});
  EXPECT_EQ(placement.nodes().count(), 3);
  EXPECT_EQ(placement.runs().count(), 4);
  EXPECT_EQ(placement.runs().smallest(), 1);
  const Team node_zero = placement.nodes().within(6);
  EXPECT_EQ(node_zero.size, 4);
  EXPECT_EQ(node_zero.rank_of(node_zero.me), 6);
  EXPECT_EQ(placement.nodes().leaders(3, 5).rank_of(2), 5);
  EXPECT_EQ(placement.rank_by_locality(6), 3);
}

}  // namespace
}  // namespace xorcube
