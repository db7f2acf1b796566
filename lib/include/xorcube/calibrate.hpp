// Measures the links between a cube's ranks, and fits the model that chooses its algorithms.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/profile.hpp>

namespace xorcube {

/// Rank 0's options hold for all ranks.
struct CalibrationOptions {
  /// Also time every pair of nodes (on one node, every pair of ranks), and name the slow ones.
  bool all_pairs = false;
  /// A link's sizes are timed again and again for about this long: up to 15 times.
  double seconds_per_link = 1;
  /// The longest message, from 4 KiB to 1 GiB. A slow link stops short of it.
  std::size_t largest_bytes = std::size_t{16} << 20;
  /// Called on rank 0 before each step, and at the end with `done == total`.
  std::function<void(std::string_view step, int done, int total)> progress;
};

/// The times behind one link of a profile.
struct Measurements {
  int rank = 0;  ///< the pair that stood for the class
  int other = 0;
  std::vector<Sample> ping_pong;  ///< one way
  std::vector<Sample> exchange;
  /// Short messages kept their speed throughout. On a virtual machine the processors may move.
  bool steady = true;
};

/// The time of a long exchange on the cube's edges, while all pairs of a dimension make one.
struct EdgeTimes {
  std::size_t bytes = 0;
  int ranks_per_group = 1;
  /// By dimension, then by group of consecutive ranks: its slowest edge, or 0 if it has none.
  std::vector<std::vector<double>> seconds;
};

/// The best one-way times between two hosts. There can be millions, hence the floats.
struct PairTimes {
  float short_seconds = 0;
  float long_seconds = 0;
  LinkClass link_class = LinkClass::network;
};

/// How many times longer messages take than on the good links of the same class.
struct Slowdown {
  double short_messages = 1;
  double long_messages = 1;
};

struct SlowHost {
  std::size_t host = 0;
  Slowdown slowdown;  ///< the median over its links
};

struct SlowLink {
  std::size_t host = 0;
  std::size_t other = 0;
  Slowdown slowdown;
};

struct PairSurvey {
  std::vector<std::string> hosts;
  std::size_t long_bytes = 0;
  std::vector<PairTimes> times;      ///< the triangle below the diagonal, row by row
  std::vector<SlowHost> slow_hosts;  ///< worst first
  std::vector<SlowLink> slow_links;  ///< likewise, without those that a slow host explains
  /// False for ranks of one node that share cores or move between caches. None is then called slow.
  bool comparable = true;

  /// Where `times` holds the pair of two different hosts.
  static std::size_t index_of(std::size_t host, std::size_t other) {
    const auto [column, row] = std::minmax(host, other);
    return row * (row - 1) / 2 + column;
  }
};

/// Every rank gets the same `profile`. Only rank 0 gets the rest.
struct Calibration {
  Profile profile;
  std::vector<Measurements> measurements;  ///< one for each of the profile's links
  EdgeTimes edges;
  std::optional<PairSurvey> survey;  ///< with `all_pairs`
};

/// Probes each class of link among the cube's ranks over each transport that its settings allow,
/// in O(log p) rounds of pairs. Collective; needs two ranks. To use the result, construct a cube
/// with `Settings{.profile = calibration.profile}`.
XORCUBE_API Calibration calibrate(Cube& cube, const CalibrationOptions& options = {});

/// A short table for a terminal, and what its reader should know.
XORCUBE_API std::string to_text(const Calibration& calibration);

/// One page that needs no other file and no network, from rank 0's calibration.
XORCUBE_API std::string to_html(const Calibration& calibration);

}  // namespace xorcube
