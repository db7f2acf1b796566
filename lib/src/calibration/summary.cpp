#include "calibration/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plot/units.hpp"

namespace xorcube {
namespace calibration {
namespace {

using plot::format_percent;
using plot::format_seconds;

constexpr double poor_fit = 0.15;
constexpr std::size_t most_on_a_terminal = 10;

std::string counted(std::size_t count, std::string_view noun) {
  return plot::format_count(static_cast<double>(count), noun);
}

/// The farther end of the interval, as a share of the estimate.
std::string margin(double estimate, const Interval& interval) {
  if (estimate == 0) return "";
  const double reach = std::max(interval.high - estimate, estimate - interval.low);
  return fmt::format(" ±{:.0f}%", 100 * reach / estimate);
}

std::string describe(const Slowdown& slowdown) {
  return fmt::format("short messages take {:.1f}× and long ones {:.1f}× the time of a good link",
                     slowdown.short_messages, slowdown.long_messages);
}

template <class Finding, class Name>
void list_slow(std::vector<std::string>& lines, const std::vector<Finding>& findings,
               std::string_view noun, std::size_t most, Name name) {
  for (std::size_t i = 0; i < std::min(findings.size(), most); ++i) {
    lines.push_back(
        fmt::format("Slow {} {}: {}.", noun, name(findings[i]), describe(findings[i].slowdown)));
  }
  if (findings.size() > most) {
    lines.push_back(
        fmt::format("And {}.", counted(findings.size() - most, fmt::format("more slow {}", noun))));
  }
}

}  // namespace

std::string link_name(const Link& link) {
  return fmt::format("{} over {}", name_of(link.link_class), name_of(link.transport));
}

std::string describe(const Origin& origin) {
  return fmt::format("{} on {}, from {}, with {}", counted(origin.ranks, "rank"),
                     counted(origin.nodes, "node"), origin.host, origin.mpi_library);
}

Table link_table(const Profile& profile) {
  Table table{{"link", "τ", "μ per byte", "bandwidth", "n½", "gap", "contention", "error"}};
  for (const Link& link : profile.links) {
    const auto& accuracy = link.accuracy;
    table.push_back({link_name(link),
                     format_seconds(link.tau) + (accuracy ? margin(link.tau, accuracy->tau) : ""),
                     format_seconds(link.mu) + (accuracy ? margin(link.mu, accuracy->mu) : ""),
                     plot::format_bandwidth(link.bandwidth()),
                     plot::format_bytes(link.half_performance_bytes()), format_seconds(link.gap),
                     fmt::format("{:.1f}×", link.contention),
                     accuracy ? format_percent(accuracy->median_error) : ""});
  }
  return table;
}

std::vector<std::string> warnings(const Calibration& calibration, std::size_t most) {
  std::vector<std::string> lines;
  const Profile& profile = calibration.profile;
  if (profile.origin && profile.origin->shared_cores) {
    lines.emplace_back(
        "Ranks shared cores, so τ, the gap and contention include waits for a turn and can be many "
        "times too high. For the links' own figures, run one rank per core.");
  }
  for (const Link& link : profile.links) {
    if (!link.accuracy || link.accuracy->median_error <= poor_fit) continue;
    lines.push_back(fmt::format("The times for {} scatter by {}. Was the machine busy?",
                                link_name(link), format_percent(link.accuracy->median_error)));
  }
  for (std::size_t i = 0; i < calibration.measurements.size(); ++i) {
    if (calibration.measurements[i].steady) continue;
    lines.push_back(
        fmt::format("The latency of {} changed while it was timed, as when unbound ranks or a "
                    "virtual machine's processors move. The figures are for the commoner state.",
                    link_name(profile.links[i])));
  }
  if (const auto& survey = calibration.survey) {
    const auto& hosts = survey->hosts;
    list_slow(lines, survey->slow_hosts, "host", most,
              [&](const SlowHost& slow) { return hosts[slow.host]; });
    list_slow(lines, survey->slow_links, "link", most,
              [&](const SlowLink& slow) { return hosts[slow.host] + " – " + hosts[slow.other]; });
  }
  return lines;
}

std::string verdict(const PairSurvey& survey) {
  if (survey.times.size() == 1) return "There is only one pair, so nothing to compare it with.";
  if (!survey.comparable) {
    return fmt::format(
        "All {} pairs were timed. To have them judged, bind each rank to a core of its own.",
        survey.times.size());
  }
  if (survey.slow_hosts.empty() && survey.slow_links.empty()) {
    return fmt::format("Of all {} pairs, none is slower than its class.", survey.times.size());
  }
  return fmt::format("All {} pairs were timed: {} and {}.", survey.times.size(),
                     counted(survey.slow_hosts.size(), "slow host"),
                     counted(survey.slow_links.size(), "other slow link"));
}

}  // namespace calibration

std::string to_text(const Calibration& calibration) {
  using namespace calibration;
  const Profile& profile = calibration.profile;
  std::string text = profile.origin ? describe(*profile.origin) + "\n\n" : "";
  text += plot::to_text(link_table(profile));
  text += fmt::format("\nγ = {} per byte combined\n", format_seconds(profile.gamma));
  text +=
      "±: 95% confidence. n½: length at half the bandwidth. error: median, on sizes left out.\n";
  if (calibration.survey) text += verdict(*calibration.survey) + '\n';
  for (const std::string& line : warnings(calibration, most_on_a_terminal)) text += line + '\n';
  return text;
}

}  // namespace xorcube
