// From the words of a command line to Arguments, and the help that describes those words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"

namespace xorcube::cli {

/// These two throw a UsageError that says what is wrong.
const Command& command_named(std::string_view name);
Arguments parse(const Command& command, const std::vector<std::string>& words);

std::string overview();
std::string help(const Command& command);

}  // namespace xorcube::cli
