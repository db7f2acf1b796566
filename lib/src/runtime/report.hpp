// XORCUBE_REPORT: a tally of this process's calls on all its cubes, printed when it exits.
#pragma once

#include <cstddef>
#include <string_view>

namespace xorcube {

/// An array algorithm is counted beside its collectives. The names must last.
void add_to_report(std::string_view call, std::string_view algorithm, std::size_t bytes,
                   double seconds);

}  // namespace xorcube
