// Times messages between two ranks.
//
// MPI_Wtime is the only clock and every loop has a count, so the probes also run in simulated time.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <xorcube/calibrate.hpp>

namespace xorcube::calibration {

inline constexpr std::size_t short_bytes = sizeof(double);

/// The length at which links are compared: enough for μ·m to dwarf τ.
inline std::size_t long_bytes(const CalibrationOptions& options) {
  return std::min(options.largest_bytes, std::size_t{1} << 20);
}

/// Positive even if the clock has not moved.
inline double seconds_since(double start) { return std::max(MPI_Wtime() - start, 1e-10); }

/// Whether the last two times agree more closely than noise allows, as they do in a simulation.
inline bool has_settled(std::span<const double> times) {
  return times.size() >= 2 && std::abs(times.back() / times.end()[-2] - 1) < 1e-3;
}

/// Gives every rank the root's vector or string, whose length the others need not know.
template <class Container>
void share(Cube& cube, Container& items, Root root) {
  std::size_t length = items.size();
  cube.broadcast(std::span{&length, 1}, root);
  items.resize(length);
  cube.broadcast(items, root);
}

struct Pair {
  int leader = 0;
  int follower = 0;

  bool has(int rank) const { return rank == leader || rank == follower; }
  bool operator==(const Pair&) const = default;
};

/// What a rank sends from and receives into.
class Buffers {
 public:
  /// Collective. Each rank names the longest message that it will send, and all throw if one
  /// lacks the memory.
  Buffers(Cube& cube, std::size_t bytes);

  std::span<double> in(std::size_t bytes) { return {in_.data(), count_of(bytes)}; }
  std::span<double> out(std::size_t bytes) { return {out_.data(), count_of(bytes)}; }

  /// A program sends what it has just computed. Unchanged data would still lie in the receiver's
  /// cache from the call before, and seem to travel several times faster.
  void rewrite(std::size_t bytes);

 private:
  static std::size_t count_of(std::size_t bytes) { return bytes / sizeof(double); }

  std::vector<double> in_;
  std::vector<double> out_;
};

enum class Pattern : std::uint8_t { ping_pong, exchange };

/// Both ranks of the pair make the same calls and get the same answers. No other rank takes part.
class PairProbe {
 public:
  PairProbe(Cube& cube, Pair pair, Buffers& buffers);

  /// The time of one way of a ping-pong, or of an exchange, over `calls` calls after a warm-up.
  double time(Pattern pattern, std::size_t bytes, int calls);

  /// A quick verdict. It takes the best of a few tries, because a bad link is slow every time.
  PairTimes glance(std::size_t long_length);

 private:
  void call(Pattern pattern, std::size_t bytes);
  void send(std::size_t bytes);
  void receive(std::size_t bytes);
  double swap(double value);
  double time_back_to_back(Pattern pattern, std::size_t bytes, int calls);
  double time_one_by_one(Pattern pattern, std::size_t bytes, int calls);

  Cube& cube_;
  Buffers& buffers_;
  bool leads_;
  int peer_;
};

/// One pair's glance, while the other ranks keep silent. Collective; all ranks get the result.
PairTimes glance_alone(Cube& cube, Pair pair, Buffers& buffers, std::size_t long_length);

}  // namespace xorcube::calibration
