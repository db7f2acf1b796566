#include <xorcube/shift.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <span>

#include "array/shift_routes.hpp"

namespace xorcube::detail {
namespace {

void to_bytes(std::vector<Message>& messages, std::size_t element_size) {
  for (Message& message : messages) {
    message.offset *= element_size;
    message.count *= element_size;
  }
}

/// Moves the longest run that stays on this rank, and drops it from the routes. In place, first
/// saves all other runs in `saved`, at their own offsets.
void move_resident_run(array::ShiftRoutes& routes, int rank, const std::byte* in, std::byte* out,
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

}  // namespace

void cyclic_shift(Cube& cube, InputBlock in, OutputBlock out, std::int64_t distance) {
  const std::size_t bytes = in.count * in.element_size;
  array::Fault fault = array::check_blocks(in, out);
  // Reserved now, so that a failure travels with the other faults. Only what is saved is touched.
  std::unique_ptr<std::byte[]> saved;
  if (!fault && in.data == out.data) {
    saved.reset(new (std::nothrow) std::byte[bytes]);
    if (!saved) fault = "there is not enough memory to shift in place";
  }

  array::ShiftRoutes routes = array::route_shift(cube, in.count, distance, fault);
  to_bytes(routes.sends, in.element_size);
  to_bytes(routes.receives, in.element_size);
  const auto* source = static_cast<const std::byte*>(in.data);
  auto* target = static_cast<std::byte*>(out.data);
  move_resident_run(routes, cube.rank(), source, target, saved.get());
  cube.transfer(std::span{saved ? saved.get() : source, bytes}, routes.sends,
                std::span{target, bytes}, routes.receives);
}

}  // namespace xorcube::detail
