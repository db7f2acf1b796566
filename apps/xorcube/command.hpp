// What a subcommand is. Each lives in one file and adds itself with a static Registration.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/cube.hpp>

namespace xorcube::cli {

/// The command line makes no sense: exit status 2. Any other exception gives status 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  const char* name;   ///< "output,o" stands for --output and -o
  const char* value;  ///< how the help names the value, such as "FILE"; null for a switch
  const char* help;
};

/// The operands under their names, such as "IN", and the options given under their long names.
class Arguments {
 public:
  void set(const std::string& name, std::string value) { values_[name] = std::move(value); }

  bool has(std::string_view name) const { return values_.contains(name); }
  std::optional<std::string> find(std::string_view name) const;
  /// Throws a UsageError if it was not given.
  const std::string& operator[](std::string_view name) const;
  const auto& all() const { return values_; }

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<std::string> operands;
  std::vector<Option> options;  ///< besides --profile and --help, which all commands have
  std::string_view example;

  /// Runs on every rank. Rank 0 alone prints; `fail_together` reports one rank's failure.
  void (*run)(Cube& cube, const Arguments& arguments);

  /// It makes the file that XORCUBE_PROFILE names, so that may be missing or damaged.
  bool writes_profile = false;
};

struct Registration {
  explicit Registration(Command command);
};

/// Sorted by name.
const std::vector<Command>& commands();

}  // namespace xorcube::cli
