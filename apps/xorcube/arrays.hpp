// What the subcommands that work on arrays share: their files, their types and their numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include <xorcube/detail/to_number.hpp>
#include <xorcube/io.hpp>

#include "command.hpp"

namespace xorcube::cli {

inline constexpr Option column_option{
    "column", "NAME|INDEX", "take one field of records or column of a table; -1 is the last"};
inline constexpr Option output_option{"output,o", "FILE",
                                      "write a .npy file instead of printing the result"};

/// Opens an operand, or the column of it that --column names.
io::Reader open(Cube& cube, const Arguments& arguments, std::string_view operand);

/// Only then is a result flushed to the disk before it replaces a file.
bool output_is_an_input(const Arguments& arguments);

/// Writes the result to --output, or else prints it.
void deliver(Cube& cube, const Arguments& arguments, io::Elements block, io::WriteOptions options);

/// Throws a UsageError if the option, such as "indices", names the input or the output.
void require_own_file(const Arguments& arguments, const char* option);
inline void require_separate_indices(const Arguments& arguments) {
  require_own_file(arguments, "indices");
}

/// Calls `deliver_result`, and writes --indices if it is given. If either fails, no file is
/// replaced.
void deliver_with_indices(Cube& cube, const Arguments& arguments,
                          std::span<const std::uint64_t> indices,
                          const std::function<void()>& deliver_result);

/// Calls `work(T{})` with the type in which elements of `type` are computed: float for float16.
/// Throws for complex numbers.
template <class Work>
void with_arithmetic_type(io::Type type, Work work) {
  io::visit(type, [&]<class T>(T) {
    if constexpr (io::Complex<T>) {
      throw Error{"this command takes real numbers, not complex ones"};
    } else {
      work(std::conditional_t<std::is_same_v<T, io::Half>, float, T>{});
    }
  });
}

using detail::to_number;

/// The value of an option; throws a UsageError unless it is a T, std::int64_t or double.
template <class T>
T number_option(const Arguments& arguments, std::string_view name);

}  // namespace xorcube::cli
