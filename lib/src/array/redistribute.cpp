#include <xorcube/redistribute.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <span>

#include "array/survey.hpp"

namespace xorcube::detail {
namespace {

/// Moves the longest run that stays on this rank, and drops it from the routes. In place, first
/// saves all other runs in `saved`, at their own offsets.
void move_resident_run(Routes& routes, int rank, const std::byte* in, std::byte* out,
                       std::byte* saved) {
  const auto resident_bytes = [rank](const Message& run) {
    return run.peer == rank ? run.count : 0;
  };
  const auto take_longest = [&](std::vector<Message>& runs) {
    const auto longest = std::ranges::max_element(runs, {}, resident_bytes);
    if (longest == runs.end() || longest->peer != rank) return Message{};
    const Message run = *longest;
    runs.erase(longest);
    return run;
  };
  const Message from = take_longest(routes.sends);
  const Message to = take_longest(routes.receives);
  if (saved != nullptr) {
    for (const Message& run : routes.sends) {
      std::memcpy(saved + run.offset, in + run.offset, run.count);
    }
  }
  if (from.count > 0) std::memmove(out + to.offset, in + from.offset, from.count);
}

void move_elements(Cube& cube, std::string_view call, InputBlock in, OutputBlock out,
                   std::int64_t distance, array::Fault fault) {
  const std::size_t bytes = in.count * in.element_size;
  // Reserved now, so that a failure travels with the other faults. Only what is saved is touched.
  std::unique_ptr<std::byte[]> saved;
  if (!fault && array::overlap(in, out)) {
    saved.reset(new (std::nothrow) std::byte[bytes]);
    if (!saved) fault = "there is not enough memory to work in place";
  }

  const auto [from, to, rotation] =
      array::survey(cube, {call, in.count, out.count, distance, fault});
  Routes routes = find_routes(cube.rank(), in.element_size, from, to, rotation);
  const auto* source = static_cast<const std::byte*>(in.data);
  auto* target = static_cast<std::byte*>(out.data);
  move_resident_run(routes, cube.rank(), source, target, saved.get());
  cube.transfer(std::span{saved ? saved.get() : source, bytes}, routes.sends,
                std::span{target, out.count * out.element_size}, routes.receives);
}

}  // namespace

void redistribute(Cube& cube, InputBlock in, OutputBlock out) {
  move_elements(cube, "redistribute", in, out, 0, std::nullopt);
}

void cyclic_shift(Cube& cube, InputBlock in, OutputBlock out, std::int64_t distance) {
  move_elements(cube, "cyclic_shift", in, out, distance, array::check_blocks(in, out));
}

}  // namespace xorcube::detail

namespace xorcube {

std::size_t even_share(Cube& cube, std::size_t count) {
  return Layout::even(cube.allreduce(count, std::plus{}), cube.size()).count(cube.rank());
}

}  // namespace xorcube
