// What a benchmark is, and what it reports.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/cube.hpp>

namespace xorcube::bench {

/// One piece of work, timed beside its peer.
struct Cell {
  std::string work;
  std::size_t bytes = 0;  ///< per rank
  std::string peer;
  double seconds = 0;
  double peer_seconds = 0;

  double speedup() const { return peer_seconds / seconds; }
};

struct Target {
  enum class Bound { at_least, at_most };

  std::string what;
  double measured = 0;
  Bound bound = Bound::at_least;
  double limit = 0;

  bool met() const { return bound == Bound::at_least ? measured >= limit : measured <= limit; }
};

struct Results {
  std::vector<Cell> cells;
  std::vector<Target> targets;
  std::vector<std::string> skipped = {};  ///< what was not measured, and why
};

/// The geometric mean of the cells' speed-ups, and the lowest of them.
double mean_speedup(std::span<const Cell> cells);
double worst_speedup(std::span<const Cell> cells);

/// Throws on all ranks unless the result of `work` was right on all.
void require_correct(Cube& cube, bool correct, std::string_view work);

struct Benchmark {
  std::string_view name;
  std::string_view summary;
  Results (*run)(Cube& cube);
};

/// A static object of this type adds a benchmark to the program.
struct Registration {
  explicit Registration(Benchmark benchmark);
};

/// Sorted by name.
const std::vector<Benchmark>& benchmarks();

}  // namespace xorcube::bench
