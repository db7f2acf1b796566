#pragma once

#include <cstddef>
#include <span>

#include "runtime/scratch.hpp"

namespace xorcube::signal::higher_order {

/// Uninitialised, and good until `scratch` is next asked for more.
template <class T>
std::span<T> room_for(Scratch& scratch, std::size_t count) {
  return {reinterpret_cast<T*>(scratch.reserve(count * sizeof(T))), count};
}

}  // namespace xorcube::signal::higher_order
