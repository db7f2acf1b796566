#include "array/fault.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include <xorcube/together.hpp>

namespace xorcube::array {

bool overlap(InputBlock in, OutputBlock out) {
  const auto from = reinterpret_cast<std::uintptr_t>(in.data);
  const auto to = reinterpret_cast<std::uintptr_t>(out.data);
  return std::max(from, to) <
         std::min(from + in.count * in.element_size, to + out.count * out.element_size);
}

Fault check_blocks(InputBlock in, OutputBlock out, std::string_view name) {
  if (in.count != out.count) {
    return fmt::format("the {} has {} elements but the output has {}", name, in.count, out.count);
  }
  const bool coincide = in.data == out.data && in.element_size == out.element_size;
  if (coincide || !overlap(in, out)) return std::nullopt;
  return fmt::format("the output partly overlaps the {}", name);
}

Fault check_flags(Flags flags, InputBlock in, OutputBlock out) {
  if (flags.size() != in.count) {
    return fmt::format("the input has {} elements but there are {} flags", in.count, flags.size());
  }
  if (overlap(detail::input_block(flags), out)) return "the output overlaps the flags";
  return std::nullopt;
}

void require_equal_totals(std::string_view call, std::uint64_t in, std::uint64_t out) {
  if (in == out) return;
  throw Error{
      fmt::format("{}: the input has {} elements in all, but the output has {}", call, in, out)};
}

void throw_fault(Cube& cube, std::string_view call, const Fault& fault) {
  fail_together(cube, [&] {
    if (fault) throw Error{fmt::format("{}: on rank {}, {}", call, cube.rank(), *fault)};
  });
}

}  // namespace xorcube::array
