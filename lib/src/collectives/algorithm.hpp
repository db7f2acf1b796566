// A collective algorithm: a pure function from the shape of a job and a rank to that rank's
// schedule, with its cost beside it.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "collectives/blocks.hpp"
#include "collectives/operation.hpp"
#include "schedule/builder.hpp"
#include "schedule/cost.hpp"
#include "topology/bits.hpp"
#include "topology/placement.hpp"

namespace xorcube {

/// What is done, and where.
struct Job {
  Operation operation = Operation::barrier;
  const Placement* placement = nullptr;
  Freedom freedom = Freedom::none;

  int size() const { return placement->size(); }
  /// The largest groups that a reduction may combine first.
  const Groups& groups() const {
    return freedom == Freedom::reorder ? placement->nodes() : placement->runs();
  }
};

/// A job as a schedule needs it, in elements.
struct Shape : Job {
  std::size_t count = 0;  ///< of the vector, in an elementwise operation
  Blocks blocks;          ///< one per rank, in an operation on blocks
  int argument = 0;       ///< the root, the distance of a shift in [0, p), or a dimension
  Messages sends;         ///< of this rank, where ranks say what they exchange
  Messages receives;
  /// An exscan without an initial value leaves the output of rank 0 untouched, as MPI's does.
  bool has_init = true;

  int root() const { return argument; }
  /// The elements that a buffer of the given extent holds on `rank`.
  std::size_t length(Extent extent, int rank) const;
};

/// A job as a cost formula needs it, in bytes.
struct Load : Job {
  double bytes = 0;  ///< of the vector, or of an average block
  double largest_block = 0;
  double grain = 0;  ///< the size of an element, where that limits how finely data divides
  std::optional<int> distance;  ///< of a shift, in [0, p), if it is known

  /// An unknown one is taken to be as costly as any.
  int shift_distance() const { return distance.value_or((size() / 2 | 1) % size()); }
  double all_blocks() const { return bytes * size(); }
  /// The largest of `parts` pieces of `whole` bytes.
  double piece(double whole, double parts) const {
    return std::max(whole / parts, std::min(whole, grain));
  }
};

/// The settings of an algorithm's knob.
struct Tuning {
  int inner_radix = 2;  ///< how many members meet in a round, within a node
  int outer_radix = 2;  ///< and across nodes
  int window = 1;       ///< how many peers a rank serves at once
  int segments = 1;     ///< into how many a pipeline cuts the vector

  std::size_t segment_of(std::size_t count) const {
    return std::max<std::size_t>(1, ceil_div<std::size_t>(count, segments));
  }
};

enum class Knob : std::uint8_t { none, radices, flat_radix, window, segments };

struct Algorithm {
  Operation operation;
  std::string_view name;
  void (*build)(Builder& schedule, const Shape& shape, const Tuning& tuning);
  Cost (*cost)(const Load& load, const Tuning& tuning);
  Knob knob = Knob::none;
  /// Freedom::none says that it builds the one expression tree.
  Freedom needs = Freedom::none;
  bool needs_power_of_two = false;

  // Claims, which hold on a power of two of ranks that are all on one node or all on their own.
  bool cube_edges = false;  ///< every message crosses one dimension
  bool one_port = false;    ///< a rank sends one message and receives one in a round, at most

  bool runs_on(int size) const { return !needs_power_of_two || is_power_of_two(size); }
};

/// Every algorithm. Where costs tie, the earlier one is chosen.
std::span<const Algorithm* const> all_algorithms();
std::vector<const Algorithm*> algorithms_for(Operation operation);

/// The settings of the algorithm's knob that are worth pricing for this job.
std::vector<Tuning> tunings_for(const Algorithm& algorithm, const Job& job);

/// Where a rank's input and output lie, either apart or with the smaller in its natural place
/// inside the larger. `input_count` and `output_count` matter where ranks have their own lengths.
Viewpoint viewpoint_of(const Shape& shape, int rank, bool in_place, std::size_t input_count = 0,
                       std::size_t output_count = 0);

Schedule build_schedule(const Algorithm& algorithm, const Shape& shape, const Tuning& tuning,
                        Viewpoint viewpoint);

}  // namespace xorcube
