// The verifier's proofs: the right symbols arrive, over the right edges, in few enough rounds.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "collectives/networks/mesh_step.hpp"
#include "mesh/references.hpp"
#include "schedule/lock_step.hpp"
#include "schedule/verifier.hpp"
#include "support/error_message.hpp"
#include "topology/cycles.hpp"

namespace xorcube {
namespace {

struct Network {
  std::vector<Viewpoint> viewpoints;
  std::vector<Schedule> schedules;

  Network(int ranks, const std::function<std::size_t(int rank)>& count, bool in_place, bool streams,
          const std::function<Schedule(Viewpoint)>& write) {
    for (int rank = 0; rank < ranks; ++rank) {
      viewpoints.push_back({rank,
                            {in_place ? Buffer::output : Buffer::input, 0, count(rank)},
                            {Buffer::output, 0, count(rank)},
                            [streams](int) { return streams; }});
      schedules.push_back(write(viewpoints.back()));
    }
  }

  auto run(const Claims& claims, Expressions& expressions) const {
    return run_symbolically(schedules, viewpoints, claims, expressions);
  }
  int rounds() const {
    int count = 0;
    walk_in_lock_step(schedules,
                      [&](const Beat& beat) { count += beat.deliveries.empty() ? 0 : 1; });
    return count;
  }
};

/// Returns the number of rounds.
int prove(const NormalPass& pass, const Claims& claims, bool in_place = false,
          bool streams = true) {
  const Network network{pass.ranks, [](int) { return 1; }, in_place, streams,
                        [&](const Viewpoint& view) { return normal_schedule(pass, view); }};
  Expressions symbols{ceil_power_of_two(pass.ranks)};
  const auto outputs = network.run(claims, symbols);
  const auto expected = test::serial_pass(
      pass, [](int rank) { return rank; },
      [&](int low, int high, Meeting at) {
        return symbols.join(symbols.join(low, high), symbols.join(at.corner, at.dimension));
      });
  for (int rank = 0; rank < pass.ranks; ++rank) {
    if (outputs[rank][0].expression != expected[rank]) throw Error{"a rank has the wrong item"};
    for (const Round& round : network.schedules[rank].rounds) {
      for (const Step& step : round.locals) {
        const bool aliases = step.out == step.left || step.out == step.right;
        if (pass.whole_blocks && aliases) throw Error{"a step overwrites its operand"};
      }
    }
  }
  return network.rounds();
}

Claims on_cycles(int dimensions) {
  return {.cube_edges = true, .is_edge = [cycles = CubeConnectedCycles{dimensions}](int a, int b) {
            return cycles.is_edge(a, b);
          }};
}

int between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}
bool coin() { return between(0, 1) == 1; }

TEST(Normal, TakesOneRoundForEachDimension) {
  for (int ranks = 1; ranks <= 130; ++ranks) {
    for (const bool descends : {false, true}) {
      const bool full = is_power_of_two(ranks);
      EXPECT_EQ(prove({ranks, descends}, {full, full}), ceil_log2(ranks)) << ranks;
    }
  }
}

TEST(Normal, UsesOnlyTheEdgesOfCyclesForAConstantFactorMoreRounds) {
  for (int dimensions = 0; dimensions <= 10; ++dimensions) {
    for (const bool descends : {false, true}) {
      const NormalPass pass{.ranks = 1 << dimensions, .descends = descends, .on_cycles = true};
      EXPECT_LE(prove(pass, on_cycles(dimensions)), 6 * dimensions);
    }
  }
  for (const auto& [ranks, rounds] : {std::pair{8, 6}, {32, 14}, {1024, 37}}) {
    EXPECT_EQ(prove({.ranks = ranks, .on_cycles = true}, {}), rounds);
  }
  EXPECT_TRUE(test::fails_with("leaves the network's edges", [] { prove({32}, on_cycles(5)); }));
}

/// The most on any rank, in any form of the call.
std::size_t blocks_of_scratch(int ranks, bool on_cycles) {
  std::size_t most = 0;
  for (int form = 0; form < 16; ++form) {
    const auto has = [form](int bit) { return (form >> bit) % 2 != 0; };
    const NormalPass pass{ranks, has(0), ~0U, has(1), on_cycles};
    const Network network{ranks, [](int) { return 1; }, has(2), has(3),
                          [&](const Viewpoint& view) { return normal_schedule(pass, view); }};
    for (const Schedule& schedule : network.schedules) {
      most = std::max(most, schedule.scratch_count);
    }
  }
  return most;
}

TEST(Normal, TakesAFewBlocksOfScratch) {
  for (const int ranks : {2, 3, 5, 8, 13, 32, 33, 100, 128}) {
    const bool full = is_power_of_two(ranks);
    EXPECT_LE(blocks_of_scratch(ranks, false), full ? 2U : 5U) << ranks;
    EXPECT_LE(blocks_of_scratch(ranks, true), full ? 7U : 15U) << ranks;
  }
}

TEST(Normal, MeansTheSameInEveryForm) {
  EXPECT_TRUE(rc::check([] {
    const unsigned dimensions = coin() ? ~0U : between(0, 255);
    const NormalPass pass{between(1, coin() ? 12 : 140), coin(), dimensions, coin(), coin()};
    for (const bool in_place : {false, true}) {
      for (const bool streams : {false, true}) prove(pass, {}, in_place, streams);
    }
  }));
}

Embedding any_mesh() {
  std::vector<Embedding::Axis> axes(between(1, 3));
  for (auto& axis : axes) axis = {between(1, axes.size() == 3 ? 3 : 5), coin()};
  return Embedding{axes};
}

Network step(const Embedding& mesh, const std::vector<MeshShift>& shifts, bool on_line) {
  return {mesh.size(), [&](int) { return shifts.size(); }, false, true,
          [&](const Viewpoint& view) {
            return (on_line ? step_on_line : step_on_mesh)(mesh, shifts, view);
          }};
}

TEST(MeshStep, IsTheSameOnTheSnakesEdgesAlone) {
  EXPECT_TRUE(rc::check([] {
    const Embedding mesh = any_mesh();
    std::vector<MeshShift> shifts = shifts_to_all_neighbours(mesh.axes(), 1);
    shifts.push_back({between(0, mesh.axes() - 1), between(-6, 6), {0, 1}, {shifts.size(), 1}});
    const auto on_snake = [&](int a, int b) {
      return std::abs(mesh.snake_position(a) - mesh.snake_position(b)) == 1;
    };
    Expressions symbols{mesh.size()};
    for (const auto& outputs : {step(mesh, shifts, false).run({}, symbols),
                                step(mesh, shifts, true).run({.is_edge = on_snake}, symbols)}) {
      for (int rank = 0; rank < mesh.size(); ++rank) {
        for (const auto& [axis, distance, from, to] : shifts) {
          const Symbol got = outputs[rank][to.offset];
          const std::optional<int> source = mesh.neighbour(rank, axis, -distance);
          RC_ASSERT(got.expression == source.value_or(Symbol::unwritten));
          RC_ASSERT(!source || got.index == from.offset);
        }
      }
    }
  }));
}

TEST(MeshStep, OfASquareTakesFourSidesOfRoundsOnALine) {
  for (int side = 2; side <= 9; ++side) {
    const Embedding mesh = Embedding::mesh({side, side});
    EXPECT_EQ(step(mesh, shifts_to_all_neighbours(2, 1), false).rounds(), 1);
    EXPECT_LE(step(mesh, shifts_to_all_neighbours(2, 1), true).rounds(), 4 * side);
  }
}

Network exchange(const HaloShape& shape, std::size_t element_size, bool streams) {
  return {shape.mesh.size(), [&](int rank) { return test::padded_size(shape, rank); }, true,
          streams, [&](const Viewpoint& view) { return halo_schedule(shape, element_size, view); }};
}

TEST(Halo, IsFilledForAnyBlocksAndWidths) {
  for (const bool corners : {false, true}) {
    EXPECT_TRUE(rc::check([&] {
      HaloShape shape{any_mesh(), {}, corners};
      for (int axis = 0; axis < shape.mesh.axes(); ++axis) {
        auto& [starts, width] = shape.axes.emplace_back();
        width = between(0, coin() ? 2 : 5);
        starts.push_back(0);
        for (int i = 0; i < shape.mesh.side(axis); ++i) {
          starts.push_back(starts.back() + between(0, 4));
        }
      }
      // Long elements make some faces go unpacked.
      Expressions symbols{shape.mesh.size()};
      const auto outputs = exchange(shape, coin() ? 8 : 700, coin()).run({}, symbols);
      bool right = true;
      for (int rank = 0; rank < shape.mesh.size(); ++rank) {
        for (std::size_t i = 0; i < outputs[rank].size(); ++i) {
          const auto [source, index] = outputs[rank][i];
          right = right && test::source_of(shape, {rank, i}) == test::Cell{source, index};
        }
      }
      RC_ASSERT(right);
    }));
  }
}

TEST(Halo, ReachesEightNeighboursOverFourCubeEdges) {
  const HaloShape::Axis cuts{{0, 5, 10, 15, 20}, 2};
  for (const bool corners : {false, true}) {
    const Network network = exchange({Embedding::torus({4, 4}), {cuts, cuts}, corners}, 8, true);
    Expressions symbols{16};
    network.run({.cube_edges = true}, symbols);
    EXPECT_EQ(network.rounds(), corners ? 2 : 1);
    std::size_t sends = 0;
    for (const Round& round : network.schedules[0].rounds) sends += round.sends.size();
    EXPECT_EQ(sends, 4U);
  }
}

}  // namespace
}  // namespace xorcube
