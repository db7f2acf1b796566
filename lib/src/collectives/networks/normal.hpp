#pragma once

#include "schedule/builder.hpp"

namespace xorcube {

/// One ascend or descend, apart from its step.
struct NormalPass {
  int ranks = 1;
  bool descends = false;
  unsigned dimensions = ~0U;
  /// The step needs its operands whole, and apart from its result.
  bool whole_blocks = false;
  bool on_cycles = false;
};

/// Each step is a combine that names its Meeting. The input and the output are equally long.
Schedule normal_schedule(const NormalPass& pass, Viewpoint viewpoint);

}  // namespace xorcube
