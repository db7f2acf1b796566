// An allreduce written with ascend, beside the built-in one.
#include <xorcube/normal.hpp>

#include "grid.hpp"

namespace xorcube::bench {
namespace {

Cell measure(Cube& cube, std::size_t bytes) {
  Match match{cube, "allreduce", bytes};
  const Contender own = contender([&cube, in = match.input(), out = match.output()](int) {
    ascend(cube, in, out, [](double low, double high, Meeting) { return low + high; });
  });
  match.check(own);
  const std::vector<double> seconds = race({own, match.ours()}, match.method());
  return {"allreduce by ascend", bytes, "Cube::allreduce", seconds[0], seconds[1]};
}

Results run(Cube& cube) {
  Results results;
  for (const std::size_t bytes : {8, 40, 128, 400, 1024}) {
    results.cells.push_back(measure(cube, bytes));
  }
  results.targets.push_back({"time over the built-in one's, at the worst size to 1 KiB",
                             1 / worst_speedup(results.cells), Target::Bound::at_most, 1.3});
  for (const std::size_t bytes : {8 << 10, 64 << 10, 1 << 20}) {
    results.cells.push_back(measure(cube, bytes));
  }
  return results;
}

const Registration registration{{"ascend", "a user's own allreduce beside the built-in one", run}};

}  // namespace
}  // namespace xorcube::bench
