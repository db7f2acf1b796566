#pragma once

#include <cstddef>
#include <span>

#include "model/model.hpp"
#include "schedule/schedule.hpp"

namespace xorcube {

/// When the last rank finishes, found by following every message. It takes time in proportion to
/// all the schedules, so choices use the closed forms, and tests hold those against this.
double price_of(std::span<const Schedule> schedules, std::size_t element_size,
                const Placement& placement, const Model& model);

}  // namespace xorcube
