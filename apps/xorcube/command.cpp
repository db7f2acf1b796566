#include "command.hpp"

#include <algorithm>

namespace xorcube::cli {
namespace {

std::vector<Command>& registry() {
  static std::vector<Command> all;
  return all;
}

}  // namespace

std::optional<std::string> Arguments::find(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  return (*this)[name];
}

const std::string& Arguments::operator[](std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw UsageError{"--" + std::string{name} + " is required"};
  return found->second;
}

Registration::Registration(Command command) {
  auto& all = registry();
  const auto place = std::ranges::upper_bound(all, command.name, {}, &Command::name);
  all.insert(place, std::move(command));
}

const std::vector<Command>& commands() { return registry(); }

}  // namespace xorcube::cli
