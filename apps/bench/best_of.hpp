#pragma once

#include <span>
#include <string>

#include "benchmark.hpp"

namespace xorcube::bench {

/// Reads the output of `xorcube-bench collectives --json` under several MPI libraries, and keeps
/// for each cell the run in which xorcube gained least. Times are only ever compared within a run.
Results against_the_best(std::span<const std::string> files);

}  // namespace xorcube::bench
