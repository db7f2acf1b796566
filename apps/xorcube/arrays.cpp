#include "arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace xorcube::cli {

bool output_is_an_input(const Arguments& arguments) {
  return std::ranges::any_of(arguments.all(), [&](const auto& argument) {
    std::error_code not_a_file;
    const auto& [name, value] = argument;
    return name != "output" && std::filesystem::equivalent(value, arguments["output"], not_a_file);
  });
}

io::Reader open(Cube& cube, const Arguments& arguments, std::string_view operand) {
  return {cube, arguments[operand], {.column = arguments.find("column")}};
}

void deliver(Cube& cube, const Arguments& arguments, io::Elements block, io::WriteOptions options) {
  if (arguments.has("output")) {
    // The wait can take longer than all the rest, and a result whose inputs remain can be made
    // again.
    options.flush_before_replacing = output_is_an_input(arguments);
    io::write(cube, arguments["output"], block, options);
  } else {
    io::print(cube, stdout, block, options);
  }
}

void require_own_file(const Arguments& arguments, const char* option) {
  const auto resolved = [&](const char* name) {
    std::error_code unreadable;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(arguments[name]),
                                             unreadable);
  };
  if (!arguments.has(option)) return;
  for (const char* other : {"output", "IN"}) {
    if (arguments.has(other) && !resolved(other).empty() && resolved(other) == resolved(option)) {
      throw UsageError{fmt::format("--{} needs a file of its own", option)};
    }
  }
}

void deliver_with_indices(Cube& cube, const Arguments& arguments,
                          std::span<const std::uint64_t> indices,
                          const std::function<void()>& deliver_result) {
  if (!arguments.has("indices")) return deliver_result();
  // Signed, as numpy.argsort gives them.
  io::write(cube, arguments["indices"],
            std::span{reinterpret_cast<const std::int64_t*>(indices.data()), indices.size()},
            {.flush_before_replacing = false, .before_renaming = deliver_result});
}

template <class T>
T number_option(const Arguments& arguments, std::string_view name) {
  if (const std::optional<T> value = to_number<T>(arguments[name])) return *value;
  throw UsageError{fmt::format("--{} takes {}, not '{}'", name,
                               std::is_integral_v<T> ? "a 64-bit integer" : "a number",
                               arguments[name])};
}

template std::int64_t number_option(const Arguments&, std::string_view);
template double number_option(const Arguments&, std::string_view);

}  // namespace xorcube::cli
