// Every message carries a stamp of its call, so that ranks that are out of step fail and do not
// compute with the wrong data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace xorcube {

using Stamp = std::uint32_t;

/// Throws for a message from `peer` that has the wrong length, or else the wrong stamp. No
/// `arrived_bytes` means more than were expected.
[[noreturn]] void throw_mismatch(int peer, std::size_t expected_bytes,
                                 std::optional<std::size_t> arrived_bytes);

}  // namespace xorcube
