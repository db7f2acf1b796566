#include "transport/mismatch.hpp"

#include <fmt/format.h>

#include <xorcube/error.hpp>

namespace xorcube {

void throw_mismatch(int peer, std::size_t expected_bytes,
                    std::optional<std::size_t> arrived_bytes) {
  const std::string what =
      arrived_bytes == expected_bytes
          ? fmt::format("rank {} is in another call, or has another length, root or algorithm",
                        peer)
          : fmt::format("expected {} bytes from rank {}, but it sent {}", expected_bytes, peer,
                        arrived_bytes ? fmt::to_string(*arrived_bytes) : "more");
  throw Error{what + " (XORCUBE_CHECK=1 compares the ranks' arguments)"};
}

}  // namespace xorcube
