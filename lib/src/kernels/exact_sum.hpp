// Adds a block to a long accumulator without rounding, in vector code.
#pragma once

#include <span>

#include "kernels/long_accumulator.hpp"

namespace xorcube::kernels {

void add_exactly(LongAccumulator& sum, std::span<const float> values);
void add_exactly(LongAccumulator& sum, std::span<const double> values);

}  // namespace xorcube::kernels
