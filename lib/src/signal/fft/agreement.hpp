// What the ranks settle before they make a plan, and before they run it.
#pragma once

#include <cstddef>
#include <span>

#include <xorcube/fft.hpp>

#include "array/fault.hpp"
#include "signal/fft/method.hpp"

namespace xorcube::signal {

/// Another handle on the same ranks, which a plan keeps so that the caller's may move or go.
Cube shared(const Cube& cube);

/// The layout of blocks of these lengths. Collective.
Layout layout_of_blocks(Cube& cube, std::size_t block);

/// Rank 0's choice, since processors may round the prices differently. Throws on all ranks if their
/// arguments differ or will not do.
FftChoice agree_on_choice(Cube& cube, const FftLoad& load, const FftOptions& options);

/// Unless the blocks have the lengths that were planned for.
array::Fault check_lengths(std::size_t signal, std::size_t planned_signal, std::size_t spectrum,
                           std::size_t planned_spectrum);

/// Throws on all ranks if one has a fault, or if they go in different directions.
void agree_to_run(Cube& cube, Direction direction, const array::Fault& fault);

}  // namespace xorcube::signal
