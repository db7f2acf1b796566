// XORCUBE_REPORT: a tally of this process's calls on all its cubes, printed when it exits.
#pragma once

#include "runtime/plan.hpp"

namespace xorcube {

void add_to_report(const Plan& plan, double seconds);

}  // namespace xorcube
