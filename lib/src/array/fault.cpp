#include "array/fault.hpp"

#include <fmt/format.h>

#include <cstdint>

#include <xorcube/together.hpp>

namespace xorcube::array {

Fault check_blocks(InputBlock in, OutputBlock out, std::string_view name) {
  if (in.count != out.count) {
    return fmt::format("the {} has {} elements but the output has {}", name, in.count, out.count);
  }
  const auto from = reinterpret_cast<std::uintptr_t>(in.data);
  const auto to = reinterpret_cast<std::uintptr_t>(out.data);
  const bool coincide = from == to && in.element_size == out.element_size;
  const bool apart =
      from + in.count * in.element_size <= to || to + out.count * out.element_size <= from;
  if (coincide || apart) return std::nullopt;
  return fmt::format("the output partly overlaps the {}", name);
}

void throw_fault(Cube& cube, std::string_view call, const Fault& fault) {
  fail_together(cube, [&] {
    if (fault) throw Error{fmt::format("{}: on rank {}, {}", call, cube.rank(), *fault)};
  });
}

}  // namespace xorcube::array
