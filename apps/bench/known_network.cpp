#include "known_network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <xorcube/calibrate.hpp>

namespace xorcube::bench {
namespace {

Target recovery_of(std::string_view what, double found, double known, double limit) {
  return {fmt::format("{} is {:.4g} and was found as {:.4g}; error in %", what, known, found),
          100 * std::abs(found / known - 1), Target::Bound::at_most, limit};
}

/// Every host that is wrongly named counts, and so does the slow one if it is not.
double misjudged_hosts(const PairSurvey& survey, std::string_view slow_host) {
  const auto right = std::ranges::count(survey.slow_hosts, slow_host, [&](const SlowHost& slow) {
    return std::string_view{survey.hosts[slow.host]};
  });
  return static_cast<double>(std::ssize(survey.slow_hosts) - right + (right == 0 ? 1 : 0));
}

}  // namespace

std::vector<Target> check_known_network(Cube& cube) {
  const auto from_rank_0 = [&](const char* variable) {
    const char* const value = std::getenv(variable);
    std::string text = value != nullptr ? value : "";
    text.resize(MPI_MAX_PROCESSOR_NAME);
    cube.broadcast(text, Root{0});
    return text.substr(0, text.find('\0'));
  };
  const std::string latency = from_rank_0("KNOWN_LATENCY");
  const std::string bandwidth = from_rank_0("KNOWN_BANDWIDTH");
  const std::string slow_host = from_rank_0("KNOWN_SLOW_HOST");
  if (latency.empty() && bandwidth.empty() && slow_host.empty()) return {};

  const Calibration calibration = calibrate(cube, {.all_pairs = !slow_host.empty()});
  const std::vector<Link>& links = calibration.profile.links;
  const auto network = std::ranges::find(links, LinkClass::network, &Link::link_class);
  if (network == links.end()) throw Error{"a known network needs ranks on two nodes or more"};

  // Only a simulation has a known latency, and it has no noise to allow for.
  const double limit = latency.empty() ? 10 : 5;
  const auto number = [](const std::string& text) { return std::strtod(text.c_str(), nullptr); };
  std::vector<Target> targets;
  if (!latency.empty()) targets.push_back(recovery_of("τ", network->tau, number(latency), limit));
  if (!bandwidth.empty()) {
    targets.push_back(recovery_of("μ", network->mu, 1 / number(bandwidth), limit));
  }
  if (!slow_host.empty()) {
    targets.push_back({fmt::format("hosts misjudged, with {} the slow one", slow_host),
                       calibration.survey ? misjudged_hosts(*calibration.survey, slow_host) : 0,
                       Target::Bound::at_most, 0});
  }
  return targets;
}

}  // namespace xorcube::bench
