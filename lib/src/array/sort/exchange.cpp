#include "array/sort/exchange.hpp"

#include <cstdint>
#include <functional>
#include <span>

namespace xorcube::sorting {

void trade(Cube& cube, int partner, KeySpan outgoing, KeySpan incoming) {
  const Message send{partner, 0, outgoing.bytes().size()};
  const Message receive{partner, 0, incoming.bytes().size()};
  cube.transfer(outgoing.bytes(), Messages{&send, send.count != 0}, incoming.bytes(),
                Messages{&receive, receive.count != 0});
}

std::vector<std::size_t> announce(Cube& cube, Counts outgoing) {
  std::vector<std::size_t> incoming(outgoing.size());
  cube.alltoall(outgoing, incoming);
  return incoming;
}

void deliver(Cube& cube, KeySpan from, Counts outgoing, KeySpan to, Counts incoming) {
  cube.alltoallv(from.bytes(), in_bytes(outgoing, from.width), to.bytes(),
                 in_bytes(incoming, to.width));
}

void share(Cube& cube, KeySpan keys) {
  const std::span bits{reinterpret_cast<std::uint8_t*>(keys.data), keys.bytes().size()};
  cube.allreduce(bits, bits, std::bit_or{});
}

std::vector<std::size_t> in_bytes(Counts counts, std::size_t width) {
  std::vector<std::size_t> bytes(counts.begin(), counts.end());
  for (std::size_t& count : bytes) count *= width;
  return bytes;
}

}  // namespace xorcube::sorting
