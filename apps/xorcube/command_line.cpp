#include "command_line.hpp"

#include <fmt/format.h>
#include <fmt/ostream.h>

#include <algorithm>
#include <boost/program_options.hpp>

namespace xorcube::cli {
namespace {

namespace po = boost::program_options;

po::options_description describe(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back({"profile", "FILE", "choose algorithms by the measurements in FILE"});
  options.push_back({"help,h", nullptr, "show this help"});

  constexpr unsigned line_length = 100;
  po::options_description description{"Options", line_length};
  for (const auto& [name, value, text] : options) {
    if (value == nullptr) {
      description.add_options()(name, text);
    } else {
      description.add_options()(name, po::value<std::string>()->value_name(value), text);
    }
  }
  return description;
}

}  // namespace

const Command& command_named(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &Command::name);
  if (found == commands().end()) throw UsageError{fmt::format("no command is named '{}'", name)};
  return *found;
}

Arguments parse(const Command& command, const std::vector<std::string>& words) {
  // An abbreviation that works today would turn ambiguous with the next option.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  const po::options_description description = describe(command);
  Arguments arguments;
  std::vector<std::string> operands;
  try {
    const auto parsed = po::command_line_parser{words}.options(description).style(style).run();
    operands = po::collect_unrecognized(parsed.options, po::include_positional);
    po::variables_map given;
    po::store(parsed, given);
    for (const auto& [name, value] : given) arguments.set(name, value.as<std::string>());
  } catch (const po::error& error) {
    throw UsageError{error.what()};
  }
  if (arguments.has("help")) return arguments;

  const std::size_t wanted = command.operands.size();
  if (operands.size() < wanted) {
    throw UsageError{fmt::format("{} is missing", command.operands[operands.size()])};
  }
  if (operands.size() > wanted) {
    throw UsageError{fmt::format("'{}' is one operand too many", operands[wanted])};
  }
  for (std::size_t i = 0; i < wanted; ++i) arguments.set(command.operands[i], operands[i]);
  return arguments;
}

std::string overview() {
  std::string text = "Usage: [mpirun -n RANKS] xorcube COMMAND ...\n\nCommands:\n";
  for (const Command& command : commands()) {
    text += fmt::format("  {:<13}{}\n", command.name, command.summary);
  }
  return text +
         "\n'xorcube COMMAND --help' describes one; 'xorcube --version' gives the version.\n";
}

std::string help(const Command& command) {
  std::string usage{command.name};
  for (const std::string& operand : command.operands) usage += ' ' + operand;
  return fmt::format("Usage: xorcube {} [OPTIONS]\n\n{}\n\n{}\nExample:\n  {}\n", usage,
                     command.summary, fmt::streamed(describe(command)), command.example);
}

}  // namespace xorcube::cli
