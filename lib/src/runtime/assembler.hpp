#pragma once

#include "runtime/fabric.hpp"
#include "runtime/plan.hpp"

namespace xorcube {

/// Appends to `plan` the instructions that run `schedule` on `times` tiles of `count` elements.
void assemble(Plan& plan, const Schedule& schedule, std::size_t count, std::size_t times,
              const Fabric& fabric);

}  // namespace xorcube
