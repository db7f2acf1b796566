#include "calibration/link_probe.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "calibration/ladder.hpp"
#include "model/fit.hpp"

namespace xorcube::calibration {
namespace {

constexpr int most_sampled_pairs = 5;
constexpr int fewest_passes = 3;
constexpr int most_passes = 15;
constexpr std::size_t short_sizes = 8;
constexpr double tolerated_drift = 1.6;
constexpr double batch_seconds = 200e-6;
constexpr double most_calls_per_batch = 48;
/// The messages of a busy round, and the rounds and batches in which it is timed.
constexpr std::size_t fan_out = 4;
constexpr int rounds_per_batch = 24;
constexpr int gap_batches = 7;

/// Up to `most` ranks that have such a link to `rank`, in cyclic order from `first`.
std::vector<int> peers_of(const Cube& cube, int rank, LinkKind kind, std::int64_t first,
                          std::size_t most) {
  std::vector<int> peers;
  for (int i = 0; i < cube.size() && peers.size() < most; ++i) {
    const auto other = static_cast<int>((first + i) % cube.size());
    if (other != rank && kind_of(cube, rank, other) == kind) peers.push_back(other);
  }
  return peers;
}

/// One pattern's times at every size. Each pass visits all sizes, so that a disturbance touches
/// many sizes once instead of one size always.
class Curve {
 public:
  Curve(Pattern pattern, const std::vector<Sample>& ladder)
      : pattern_{pattern}, ladder_{ladder}, times_(ladder.size()) {}

  void add_pass(PairProbe& probe) {
    for (std::size_t i = 0; i < ladder_.size(); ++i) {
      const double calls =
          std::clamp(batch_seconds / ladder_[i].seconds, 1.0, most_calls_per_batch);
      times_[i].push_back(probe.time(pattern_, ladder_[i].bytes, static_cast<int>(calls)));
    }
  }

  std::vector<Sample> medians() const {
    std::vector<Sample> samples = ladder_;
    for (std::size_t i = 0; i < samples.size(); ++i) samples[i].seconds = model::median(times_[i]);
    return samples;
  }

  /// Whether the last two passes leave nothing for a third to find.
  bool repeats() const {
    return std::ranges::all_of(times_, [](const auto& times) { return has_settled(times); });
  }

  /// Whether the shortest messages took about as long in every pass.
  bool is_steady() const {
    std::vector<double> passes(times_.front().size());
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      std::vector<double> times(short_sizes);
      for (std::size_t i = 0; i < short_sizes; ++i) times[i] = times_[i][pass];
      passes[pass] = model::median(times);
    }
    return model::quantile(passes, 0.8) < tolerated_drift * model::quantile(passes, 0.2);
  }

 private:
  Pattern pattern_;
  std::vector<Sample> ladder_;
  std::vector<std::vector<double>> times_;
};

/// The time of a round in which `centre` swaps a short message with each entry of `peers`.
double time_star(Cube& cube, int centre, std::span<const int> peers) {
  std::vector<Message> messages;
  for (const int peer : peers) {
    if (cube.rank() == centre) messages.push_back({peer, messages.size(), 1});
    if (cube.rank() == peer) messages.push_back({centre, messages.size(), 1});
  }
  if (messages.empty()) return 0;

  const std::array<double, fan_out> in{};
  std::array<double, fan_out> out{};
  for (int i = 0; i < rounds_per_batch / 4; ++i) cube.transfer(in, messages, out, messages);
  const double start = MPI_Wtime();
  for (int i = 0; i < rounds_per_batch; ++i) cube.transfer(in, messages, out, messages);
  return seconds_since(start) / rounds_per_batch;
}

}  // namespace

std::vector<Pair> sample_pairs(Cube& cube, LinkKind kind) {
  // Looking half-way round first finds the long routes of a network, not those within one switch.
  const std::vector<int> peer = peers_of(cube, cube.rank(), kind, cube.rank() + cube.size() / 2, 1);
  const auto offered = static_cast<std::int64_t>(peer.size());
  const std::int64_t position = cube.exscan(offered, std::int64_t{0}, std::plus{});
  const std::int64_t total = cube.allreduce(offered, std::plus{});

  std::array<Pair, most_sampled_pairs> slots{};
  for (int slot = 0; slot < most_sampled_pairs; ++slot) {
    if (!peer.empty() && position == slot * total / most_sampled_pairs) {
      slots[slot] = {std::min(cube.rank(), peer[0]), std::max(cube.rank(), peer[0])};
    }
  }
  cube.allreduce(slots, slots, [](Pair left, Pair right) { return left == Pair{} ? right : left; });

  std::vector<Pair> pairs;
  for (const Pair& pair : slots) {
    if (pair != Pair{} && std::ranges::find(pairs, pair) == pairs.end()) pairs.push_back(pair);
  }
  return pairs;
}

Pair typical_pair(Cube& cube, const std::vector<Pair>& pairs, const CalibrationOptions& options) {
  if (pairs.size() == 1) return pairs[0];
  Buffers buffers{cube, long_bytes(options)};
  std::vector<double> times;
  times.reserve(pairs.size());
  for (const Pair& pair : pairs) {
    times.push_back(glance_alone(cube, pair, buffers, long_bytes(options)).long_seconds);
  }
  return pairs[std::ranges::find(times, model::median(times)) - times.begin()];
}

Measurements measure_sizes(Cube& cube, Pair pair, const CalibrationOptions& options) {
  const bool probes = pair.has(cube.rank());
  const Root leader{pair.leader};
  Buffers buffers{cube, probes ? options.largest_bytes : 0};
  PairProbe probe{cube, pair, buffers};
  const double start = MPI_Wtime();

  // The leader alone picks the sizes, and tells the follower each in turn; 0 ends the climb.
  const auto announce = [&](std::size_t bytes) {
    cube.broadcast(std::span{&bytes, 1}, leader);
    return bytes;
  };
  const auto rough_time = [&](std::size_t bytes) {
    const int calls = bytes < long_bytes(options) ? 3 : 1;
    const double first = probe.time(Pattern::ping_pong, bytes, calls);
    return std::min(first, probe.time(Pattern::ping_pong, bytes, calls));
  };
  std::vector<Sample> ladder;
  if (cube.rank() == pair.leader) {
    ladder = climb_ladder(options.largest_bytes,
                          [&](std::size_t bytes) { return rough_time(announce(bytes)); });
    announce(0);
  } else {
    while (const std::size_t bytes = announce(0)) {
      if (probes) rough_time(bytes);
    }
  }
  share(cube, ladder, leader);

  Curve ping_pong{Pattern::ping_pong, ladder};
  Curve exchange{Pattern::exchange, ladder};
  bool goes_on = true;
  for (int passes = 1; goes_on; ++passes) {
    if (probes) {
      ping_pong.add_pass(probe);
      exchange.add_pass(probe);
    }
    const bool time_left = passes < most_passes && seconds_since(start) < options.seconds_per_link;
    goes_on = (passes < fewest_passes || time_left) && !(ping_pong.repeats() && exchange.repeats());
    cube.broadcast(std::span{&goes_on, 1}, leader);
  }

  Measurements measured{pair.leader, pair.follower};
  if (probes) {
    measured = {pair.leader, pair.follower, ping_pong.medians(), exchange.medians(),
                ping_pong.is_steady()};
  }
  cube.broadcast(std::span{&measured.steady, 1}, leader);
  share(cube, measured.ping_pong, leader);
  share(cube, measured.exchange, leader);
  return measured;
}

double measure_gap(Cube& cube, Pair pair) {
  const LinkKind kind = kind_of(cube, pair.leader, pair.follower);
  std::vector<int> peers = peers_of(cube, pair.leader, kind, pair.follower, fan_out);
  // With too few peers, some get several messages.
  for (std::size_t i = 0; peers.size() < fan_out; ++i) peers.push_back(peers[i]);

  std::vector<double> gaps;
  for (int batch = 0; batch < gap_batches; ++batch) {
    const double one = time_star(cube, pair.leader, std::span{peers}.first(1));
    const double all = time_star(cube, pair.leader, peers);
    // A further message saves nothing, and costs no more than a round of its own.
    gaps.push_back(std::clamp((all - one) / (fan_out - 1), 0.0, one));
  }
  double gap = model::median(gaps);
  cube.broadcast(std::span{&gap, 1}, Root{pair.leader});
  return gap;
}

}  // namespace xorcube::calibration
