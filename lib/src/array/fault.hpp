// Why one rank cannot start an array algorithm. The flag travels with the algorithm's first
// messages; only a call that fails pays for sharing the reason.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>
#include <xorcube/flags.hpp>

namespace xorcube::array {

using detail::InputBlock;
using detail::OutputBlock;

using Fault = std::optional<std::string>;

bool overlap(InputBlock in, OutputBlock out);

/// Unless the blocks have one length and either coincide or lie apart. `name` is that of `in`.
Fault check_blocks(InputBlock in, OutputBlock out, std::string_view name = "input");

/// Unless there is one flag for each element of `in`, and none lies in `out`.
Fault check_flags(Flags flags, InputBlock in, OutputBlock out);

/// Throws unless the whole input and the whole output are equally long, which all ranks know.
void require_equal_totals(std::string_view call, std::uint64_t in, std::uint64_t out);

/// Throws the lowest rank's fault on all ranks. Collective; returns if no rank has one.
void throw_fault(Cube& cube, std::string_view call, const Fault& fault);

}  // namespace xorcube::array
