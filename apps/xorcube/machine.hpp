// What explain and predict share: the options that describe a machine, and how they answer.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <xorcube/machine.hpp>

#include "command.hpp"

namespace xorcube::cli {

std::vector<Option> with_machine_options(std::vector<Option> own);

/// The cube's profile, or one made of --tau, --mu and --gamma.
Machine machine_of(const Cube& cube, const Arguments& arguments);

/// A whole number from `least` to `most`, which may be written as 1e9.
std::uint64_t count_option(const Arguments& arguments, std::string_view name, std::uint64_t least,
                           std::uint64_t most);

/// Runs `ask`, for which an Error means that the command line described something impossible.
template <class Ask>
auto usage_checked(Ask ask) {
  try {
    return ask();
  } catch (const Error& error) {
    throw UsageError{error.what()};
  }
}

/// Prints the text, and writes the picture if there is a --plot.
void answer(Cube& cube, const Arguments& arguments, const std::string& text,
            const std::function<std::string()>& picture);

}  // namespace xorcube::cli
