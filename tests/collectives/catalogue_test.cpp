// Proves every algorithm of the registry, and holds its closed-form cost against its schedules.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <xorcube/error.hpp>

#include "collectives/layouts.hpp"
#include "model/choice.hpp"
#include "model/price.hpp"

namespace xorcube::test {
namespace {

/// Verifies one job, all of whose other features are drawn from `random`.
void verify_some_job(const Algorithm& algorithm, const Placement& placement, Freedom freedom,
                     std::minstd_rand& random) {
  const int size = placement.size();
  if (!algorithm.runs_on(size)) return;
  const auto below = [&](std::size_t limit) { return random() % limit; };
  const OperationTraits traits = traits_of(algorithm.operation);
  const Job job{algorithm.operation, &placement, freedom};

  // Wide rounds of whole vectors, and pipelines, would take long with an element for each rank.
  std::vector<Tuning> tunings = tunings_for(algorithm, job);
  tunings.resize(std::min<std::size_t>(tunings.size(), algorithm.knob == Knob::segments ? 4 : 99));
  const Tuning tuning = tunings[below(tunings.size())];
  const bool is_long = below(size > 32 ? 2 : 4) != 0 && algorithm.name != "recursive-multiplying";
  const std::size_t count = traits.elementwise() && is_long ? size + below(5) : 1 + below(2);
  Shape shape = shape_of(job, count, static_cast<int>(below(size)));
  if (algorithm.operation == Operation::exscan) shape.has_init = below(2) == 0;

  const bool has_own_block =
      traits.input == Extent::own_block || traits.output == Extent::own_block;
  if (has_own_block && below(2) == 0) {
    std::vector<std::size_t> counts(size);
    for (std::size_t& block : counts) block = below(3);
    shape.blocks = Blocks::of_lengths(counts);
  }
  const bool in_place = algorithm.operation != Operation::alltoall && below(2) == 0;
  const bool shared_memory = below(3) != 0;
  const auto streams = [&](int rank, int peer) {
    return shared_memory && placement.link(rank, peer) != LinkClass::network;
  };

  try {
    verify(algorithm, shape, Ensemble{algorithm, shape, tuning, in_place, streams});
  } catch (const Error& error) {
    FAIL() << fmt::format(
        "{} on {} ranks in {} runs, count {}, argument {}, radices {} and {}{}: {}",
        label(algorithm), size, placement.runs().count(), count, shape.argument, tuning.inner_radix,
        tuning.outer_radix, in_place ? ", in place" : "", error.what());
  }
}

class Catalogue : public testing::TestWithParam<const Algorithm*> {
 protected:
  const Algorithm& algorithm = *GetParam();
  std::minstd_rand random{1};
};

INSTANTIATE_TEST_SUITE_P(, Catalogue, testing::ValuesIn(shaped_algorithms()), [](const auto& test) {
  std::string name = label(*test.param);
  std::ranges::replace_if(
      name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return name;
});

TEST_P(Catalogue, IsRightOnEveryRankCountTo256AndBeyond) {
  for (int size = 1; size <= 256 && !HasFailure(); ++size) {
    const Layout flat = random() % 2 == 0 ? Layout::one_node : Layout::one_per_node;
    verify_some_job(algorithm, place(flat, size), Freedom::none, random);
  }
  for (const int size : {257, 384, 512, 777}) {
    const Layout layout = size % 2 == 0 ? Layout::eight_per_node : Layout::ragged;
    verify_some_job(algorithm, place(layout, size), Freedom::none, random);
  }
}

TEST_P(Catalogue, IsRightOnEveryLayout) {
  for (int size = 1; size <= 40; ++size) {
    for (const Layout layout : {Layout::one_node, Layout::one_per_node, Layout::eight_per_node,
                                Layout::round_robin, Layout::ragged}) {
      const Placement placement = place(layout, size);
      for (int trial = 0; trial < (size <= 16 ? 12 : 3) && !HasFailure(); ++trial) {
        verify_some_job(algorithm, placement, trial % 3 == 2 ? Freedom::reorder : Freedom::none,
                        random);
      }
    }
  }
}

/// The closed form over the price of the schedules, for each setting of the knob.
template <class Check>
void compare_costs(const Algorithm& algorithm, const Placement& placement, Check check) {
  if (!algorithm.runs_on(placement.size())) return;
  const Model model{{}, placement, Transport::mpi};
  const Job job{algorithm.operation, &placement, Freedom::none};
  const bool is_vector = traits_of(job.operation).elementwise();
  for (const std::size_t count : {is_vector ? 192 : 2, is_vector ? 192 << 10 : 2 << 10}) {
    const auto bytes = static_cast<double>(8 * count);
    for (const Tuning& tuning : tunings_for(algorithm, job)) {
      if (tuning.segments > 32) break;
      const Shape shape = shape_of(
          job, count,
          job.operation == Operation::shift ? std::min(job.size() - 1, job.size() / 2 + 3) : 0);
      const Ensemble ensemble{algorithm, shape, tuning, false, [](int, int) { return false; }};
      const Cost cost = algorithm.cost({job, bytes, bytes, 0, shape.argument}, tuning);
      SCOPED_TRACE(fmt::format("{} ranks on {} nodes, {} bytes, knob {} {} {} {}", job.size(),
                               placement.nodes().count(), bytes, tuning.inner_radix,
                               tuning.outer_radix, tuning.window, tuning.segments));
      check(model.seconds(cost) / price_of(ensemble.schedules, 8, placement, model));
      for (const Schedule& schedule : ensemble.schedules) {
        ASSERT_LE(8.0 * static_cast<double>(schedule.scratch_count), cost.scratch + 64 * 8);
      }
    }
  }
}

TEST_P(Catalogue, ClosedFormIsThePriceOfItsSchedules) {
  const auto expect_within = [&](double factor, Layout layout, std::initializer_list<int> sizes) {
    for (const int size : sizes) {
      compare_costs(algorithm, place(layout, size),
                    [&](double ratio) { ASSERT_LE(std::max(ratio, 1 / ratio), factor); });
    }
  };
  // A formula charges each round with its busiest rank, which no one path need meet every time.
  expect_within(1.3, Layout::one_per_node, {2, 4, 16, 64});
  expect_within(1.8, Layout::one_per_node, {3, 6, 13, 17, 48});
  expect_within(1.8, Layout::eight_per_node, {32, 48});
  expect_within(2.2, Layout::ragged, {24, 48});
}

}  // namespace
}  // namespace xorcube::test
