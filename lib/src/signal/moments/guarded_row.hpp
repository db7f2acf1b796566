// One row of sums by transforms, as accurate as by products whatever the samples are.
//
// A tile is some of the terms of some of the columns. It goes through a transform if its norms are
// not far above the sum of the terms' magnitudes in any of its columns, which a transform of the
// magnitudes measures. Otherwise it is halved, where that sets a spike or the start of a decay
// apart, or else it is correlated a few bits at a time, exactly, as whole numbers always are.
#pragma once

#include <span>

#include "runtime/scratch.hpp"
#include "signal/moments/correlator.hpp"

namespace xorcube::signal::higher_order {

/// In multiply-adds of the Hankel kernel, at the least.
double cost_of_guarded_row(std::size_t width, std::size_t terms);

/// Sets the sums. The row's inputs are padded as those of the Hankel kernel are, and `whole` says
/// that they are whole numbers.
void sum_guarded_row(const Correlation& row, bool whole, Correlator& correlator, Scratch& memory);

}  // namespace xorcube::signal::higher_order
