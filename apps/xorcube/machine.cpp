#include "machine.hpp"

#include <fmt/format.h>

#include <cmath>

#include "arrays.hpp"

namespace xorcube::cli {
namespace {

double seconds_option(const Arguments& arguments, std::string_view name) {
  const auto seconds = number_option<double>(arguments, name);
  if (seconds >= 0 && std::isfinite(seconds)) return seconds;
  throw UsageError{fmt::format("--{} takes a time in seconds, not '{}'", name, arguments[name])};
}

}  // namespace

std::vector<Option> with_machine_options(std::vector<Option> own) {
  own.insert(own.end(),
             {{"network", "KIND", "complete (default), hypercube, bus, ring, mesh, torus or ccc"},
              {"ranks-per-node", "R", "how many ranks share a node; by default, as in the profile"},
              {"tau", "SECONDS", "replace the profile's links by one with this τ"},
              {"mu", "SECONDS", "and this μ per byte; 0 unless given"},
              {"gamma", "SECONDS", "replace the profile's local rates by this γ per byte"},
              {"plot", "FILE", "draw the answer as SVG"}});
  return own;
}

Machine machine_of(const Cube& cube, const Arguments& arguments) {
  Machine machine{.profile = cube.settings().profile, .transport = cube.settings().transport};
  Profile& profile = machine.profile;
  if (arguments.has("network")) {
    machine.network = usage_checked([&] { return network_named(arguments["network"]); });
  }
  if (arguments.has("ranks-per-node")) {
    machine.ranks_per_node =
        static_cast<int>(count_option(arguments, "ranks-per-node", 1, most_predicted_ranks));
  }
  if (arguments.has("tau") || arguments.has("mu")) {
    const double tau = seconds_option(arguments, "tau");
    const double mu = arguments.has("mu") ? seconds_option(arguments, "mu") : 0;
    profile.links = {{.tau = tau, .mu = mu, .gap = tau}};
    profile.origin.reset();
  }
  if (arguments.has("gamma")) {
    profile.gamma = seconds_option(arguments, "gamma");
    if (profile.gamma == 0) throw UsageError{"--gamma must be above 0"};
    profile.local.clear();
  }
  return machine;
}

std::uint64_t count_option(const Arguments& arguments, std::string_view name, std::uint64_t least,
                           std::uint64_t most) {
  const double count = to_number<double>(arguments[name]).value_or(-1);
  if (count >= double(least) && count <= double(most) && count == std::floor(count)) {
    return static_cast<std::uint64_t>(count);
  }
  throw UsageError{fmt::format("--{} takes a whole number from {} to {}, not '{}'", name, least,
                               most, arguments[name])};
}

void answer(Cube& cube, const Arguments& arguments, const std::string& text,
            const std::function<std::string()>& picture) {
  if (cube.rank() == 0) fmt::print("{}", text);
  if (arguments.has("plot")) io::write_text(cube, arguments["plot"], picture());
}

}  // namespace xorcube::cli
