#include "operation.hpp"

#include <fmt/format.h>

namespace xorcube::cli {

Operation operation_of(const Arguments& arguments) {
  const std::string name = arguments.find("op").value_or("sum");
  if (name == "sum") return Operation::sum;
  if (name == "prod") return Operation::prod;
  if (name == "min") return Operation::min;
  if (name == "max") return Operation::max;
  throw UsageError{fmt::format("--op takes sum, prod, min or max, not '{}'", name)};
}

bool sums_surely_fit(const io::Reader& input) {
  const std::size_t spare_bits = 64 - 8 * io::size_of(input.type());
  return input.size() <= std::uint64_t{1} << spare_bits;
}

void throw_overflow(std::string_view what, io::Type type) {
  throw Error{fmt::format("integer overflow: {} does not fit in {}", what, io::name_of(type))};
}

}  // namespace xorcube::cli
