#include "calibration/all_pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include <xorcube/together.hpp>

#include "calibration/pair_probe.hpp"
#include "calibration/slow_links.hpp"
#include "transport/communicator.hpp"

namespace xorcube::calibration {
namespace {

constexpr std::size_t most_second_looks = 32;

using HostName = std::array<char, MPI_MAX_PROCESSOR_NAME + 1>;

/// Where a rank waits for a core, or moves between caches, its times say nothing of a link.
bool ranks_stay_put(const Cube& cube) {
  for (int rank = 0; rank < cube.size(); ++rank) {
    if (cube.link_class(rank, rank) != LinkClass::shared_cache) return false;
  }
  return !cube.oversubscribed();
}

bool is_first_of_its_node(const Cube& cube) {
  for (int rank = cube.rank() - 1; rank >= 0; --rank) {
    if (cube.node_of(rank) == cube.node_of(cube.rank())) return false;
  }
  return true;
}

std::vector<std::string> gather_names(Cube& hosts) {
  std::vector<HostName> names(hosts.rank() == 0 ? hosts.size() : 0);
  HostName own{};
  processor_name().copy(own.data(), MPI_MAX_PROCESSOR_NAME);
  hosts.gather(std::span{&own, 1}, names, Root{0});
  const bool one_node = count_nodes(hosts) == 1;
  std::vector<std::string> labels;
  labels.reserve(names.size());
  for (const HostName& name : names) {
    labels.push_back(one_node ? fmt::format("rank {}", labels.size()) : name.data());
  }
  return labels;
}

/// This host's times to the hosts before it.
std::vector<PairTimes> play_tournament(Cube& hosts, Buffers& buffers, std::size_t long_length) {
  std::vector<PairTimes> row(hosts.rank());
  for (int round = 0; round < tournament_rounds(hosts.size()); ++round) {
    if (const auto other = opponent_of(hosts.rank(), round, hosts.size())) {
      const Pair pair{std::min(hosts.rank(), *other), std::max(hosts.rank(), *other)};
      const PairTimes times = PairProbe{hosts, pair, buffers}.glance(long_length);
      if (*other < hosts.rank()) row[*other] = times;
    }
    hosts.barrier();
  }
  return row;
}

/// The worst of the slow links that are not among `seen`, which they join.
std::vector<Pair> next_suspects(const PairSurvey& survey, std::vector<Pair>& seen) {
  std::vector<Pair> suspects;
  for (const SlowLink& link : find_slow_links(survey)) {
    if (seen.size() == most_second_looks) break;
    const Pair pair{static_cast<int>(link.host), static_cast<int>(link.other)};
    if (std::ranges::find(seen, pair) != seen.end()) continue;
    seen.push_back(pair);
    suspects.push_back(pair);
  }
  return suspects;
}

/// A pair may have been slow only because others shared its route, so the worst go again alone.
/// Their new times can raise the standard, and so make suspects of others.
void look_again(Cube& hosts, Buffers& buffers, PairSurvey& survey) {
  std::vector<Pair> seen;
  std::vector<Pair> suspects;
  do {
    if (hosts.rank() == 0) suspects = next_suspects(survey, seen);
    share(hosts, suspects, Root{0});
    for (const Pair& pair : suspects) {
      const PairTimes again = glance_alone(hosts, pair, buffers, survey.long_bytes);
      if (hosts.rank() != 0) continue;
      PairTimes& times = survey.times[PairSurvey::index_of(pair.leader, pair.follower)];
      times.short_seconds = std::min(times.short_seconds, again.short_seconds);
      times.long_seconds = std::min(times.long_seconds, again.long_seconds);
    }
  } while (!suspects.empty());
}

}  // namespace

int count_nodes(const Cube& cube) {
  int last = 0;
  for (int rank = 0; rank < cube.size(); ++rank) last = std::max(last, cube.node_of(rank));
  return last + 1;
}

int tournament_rounds(int players) { return (players - 1) | 1; }

// An odd number of players sit in a circle, and those whose numbers add up to the round meet. The
// one who would meet itself rests, or meets the last player if the number is even.
std::optional<int> opponent_of(int player, int round, int players) {
  const int circle = tournament_rounds(players);
  if (player == circle) return (round % 2 == 0 ? round : round + circle) / 2;
  const int other = (round - player + circle) % circle;
  if (other != player) return other;
  return circle < players ? std::optional{circle} : std::nullopt;
}

PairSurvey survey_all_pairs(Cube& cube, std::size_t long_length) {
  const bool takes_part = count_nodes(cube) == 1 || is_first_of_its_node(cube);
  Cube hosts = cube.split(takes_part ? 0 : 1);
  Buffers buffers{cube, takes_part ? long_length : 0};
  PairSurvey survey{.long_bytes = long_length,
                    .comparable = count_nodes(cube) > 1 || ranks_stay_put(cube)};
  fail_together(cube, [&] {
    if (cube.rank() == 0) survey.times.resize(PairSurvey::index_of(hosts.size(), 0));
  });

  if (takes_part) {
    survey.hosts = gather_names(hosts);
    std::vector<std::size_t> row_lengths(hosts.size());
    std::iota(row_lengths.begin(), row_lengths.end(), 0);
    hosts.gatherv(play_tournament(hosts, buffers, long_length), survey.times, row_lengths, Root{0});
    look_again(hosts, buffers, survey);
  }
  fail_together(cube, [&] {
    if (cube.rank() == 0) name_the_slow(survey);
  });
  return survey;
}

}  // namespace xorcube::calibration
