#pragma once

#include <cstdint>

namespace xorcube {

/// The way along an array. Backward is as if the array, and the order of the ranks, were reversed.
enum class Direction : std::uint8_t { forward, backward };

}  // namespace xorcube
