// Why one rank cannot start an array algorithm. The flag travels with the algorithm's first
// messages; only a call that fails pays for sharing the reason.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>

namespace xorcube::array {

using detail::InputBlock;
using detail::OutputBlock;

using Fault = std::optional<std::string>;

bool overlap(InputBlock in, OutputBlock out);

/// Unless the blocks have one length and either coincide or lie apart. `name` is that of `in`.
Fault check_blocks(InputBlock in, OutputBlock out, std::string_view name = "input");

/// Throws the lowest rank's fault on all ranks. Collective, once all know that there is one.
void throw_fault(Cube& cube, std::string_view call, const Fault& fault);

}  // namespace xorcube::array
