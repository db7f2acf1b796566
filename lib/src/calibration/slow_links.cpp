#include "calibration/slow_links.hpp"

#include <algorithm>
#include <map>

#include "model/fit.hpp"

namespace xorcube::calibration {
namespace {

/// The yardstick is a good link and not the median: one slow host of three spoils most links.
constexpr double good_quantile = 0.1;
/// Extra hops can double the latency of a healthy route, while a port at half rate must be caught.
constexpr Slowdown tolerated{.short_messages = 2.5, .long_messages = 1.7};
/// A host is to blame if this share of its links are slow, and it has more than one.
constexpr double guilty_share = 0.75;

/// Above 1 is slow.
double severity(const Slowdown& slowdown) {
  return std::max(slowdown.short_messages / tolerated.short_messages,
                  slowdown.long_messages / tolerated.long_messages);
}

template <class Finding>
void sort_worst_first(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, std::greater{},
                           [](const Finding& finding) { return severity(finding.slowdown); });
}

struct Series {
  std::vector<double> short_messages;
  std::vector<double> long_messages;

  void add(double short_value, double long_value) {
    short_messages.push_back(short_value);
    long_messages.push_back(long_value);
  }

  /// Uses up the values.
  std::pair<double, double> take_quantile(double q) {
    return {model::quantile(std::move(short_messages), q),
            model::quantile(std::move(long_messages), q)};
  }
};

}  // namespace

std::vector<SlowLink> find_slow_links(const PairSurvey& survey) {
  if (!survey.comparable) return {};
  std::map<LinkClass, Series> times_by_class;
  for (const PairTimes& times : survey.times) {
    times_by_class[times.link_class].add(times.short_seconds, times.long_seconds);
  }
  std::map<LinkClass, std::pair<double, double>> good;
  for (auto& [link_class, times] : times_by_class) {
    good[link_class] = times.take_quantile(good_quantile);
  }

  std::vector<SlowLink> slow;
  for (std::size_t other = 1; other < survey.hosts.size(); ++other) {
    for (std::size_t host = 0; host < other; ++host) {
      const PairTimes& times = survey.times[PairSurvey::index_of(host, other)];
      const auto [good_short, good_long] = good[times.link_class];
      const Slowdown slowdown{times.short_seconds / good_short, times.long_seconds / good_long};
      if (severity(slowdown) > 1) slow.push_back({host, other, slowdown});
    }
  }
  sort_worst_first(slow);
  return slow;
}

void name_the_slow(PairSurvey& survey) {
  survey.slow_links = find_slow_links(survey);
  std::vector<Series> slowdowns(survey.hosts.size());
  for (const auto& [host, other, slowdown] : survey.slow_links) {
    for (const std::size_t end : {host, other}) {
      slowdowns[end].add(slowdown.short_messages, slowdown.long_messages);
    }
  }

  survey.slow_hosts.clear();
  std::vector<bool> guilty(survey.hosts.size());
  const double enough = std::max(2.0, guilty_share * static_cast<double>(guilty.size() - 1));
  for (std::size_t host = 0; host < guilty.size(); ++host) {
    guilty[host] = static_cast<double>(slowdowns[host].long_messages.size()) >= enough;
    if (!guilty[host]) continue;
    const auto [short_messages, long_messages] = slowdowns[host].take_quantile(0.5);
    survey.slow_hosts.push_back({host, {short_messages, long_messages}});
  }
  sort_worst_first(survey.slow_hosts);
  std::erase_if(survey.slow_links,
                [&](const SlowLink& link) { return guilty[link.host] || guilty[link.other]; });
}

}  // namespace xorcube::calibration
