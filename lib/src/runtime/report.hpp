// XORCUBE_REPORT: a tally of this process's calls on all its cubes, printed when it exits.
#pragma once

#include "runtime/plan.hpp"

namespace xorcube {

void add_to_report(const Plan& plan, double seconds);
/// For an array algorithm, whose collectives are counted as well. The names must last.
void add_to_report(std::string_view call, std::string_view algorithm, std::size_t bytes,
                   double seconds);

}  // namespace xorcube
