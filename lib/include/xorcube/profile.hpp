// What calibration measured, in seconds and bytes.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/detail/api.hpp>
#include <xorcube/link.hpp>

namespace xorcube {

inline constexpr std::array every_link_class{LinkClass::shared_cache, LinkClass::numa,
                                             LinkClass::socket, LinkClass::node,
                                             LinkClass::network};

/// A message of m bytes, from `from_bytes` up to the next segment's, takes tau + mu·m one way.
struct Segment {
  std::size_t from_bytes = 0;
  double tau = 0;
  double mu = 0;

  bool operator==(const Segment&) const = default;
};

/// The time that ascending `segments`, of which there is at least one, give for `bytes`.
constexpr double seconds_for(std::span<const Segment> segments, double bytes) {
  std::size_t i = segments.size() - 1;
  while (i > 0 && static_cast<double>(segments[i].from_bytes) > bytes) --i;
  return segments[i].tau + segments[i].mu * bytes;
}

/// One measured time, of those to which segments are fitted.
struct Sample {
  std::size_t bytes = 0;
  double seconds = 0;
};

struct Interval {
  double low = 0;
  double high = 0;

  bool operator==(const Interval&) const = default;
};

/// How far a link's figures can be trusted.
struct Accuracy {
  Interval tau;             ///< 95% confidence, for the single line
  Interval mu;              ///< likewise
  double median_error = 0;  ///< of the segments, relative, on sizes left out of the fit
  double worst_error = 0;   ///< likewise

  bool operator==(const Accuracy&) const = default;
};

struct Link {
  LinkClass link_class = LinkClass::network;
  Transport transport = Transport::mpi;
  double tau = 0;                 ///< of the single line through short and long sizes
  double mu = 0;                  ///< likewise
  std::vector<Segment> segments;  ///< ascending, the first from 0 bytes
  double gap = 0;                 ///< what each further short message adds to a round

  /// The time for two ranks to swap m bytes each way at once. Empty where it was not measured.
  std::vector<Segment> exchange_segments;
  /// How many times longer a long exchange takes while all pairs of a dimension make one; ≥ 1.
  double contention = 1;
  std::optional<Accuracy> accuracy;

  /// Bytes per second, on the single line.
  double bandwidth() const { return 1 / mu; }
  /// The length at which the single line reaches half of that.
  double half_performance_bytes() const { return tau / mu; }

  bool operator==(const Link&) const = default;
};

/// The job that measured a profile. Only `shared_cores` bears on any choice.
struct Origin {
  std::string host;  ///< of rank 0
  std::string mpi_library;
  std::size_t ranks = 0;
  std::size_t nodes = 0;
  bool shared_cores = false;  ///< ranks outnumbered processors, so times include waits for one

  bool operator==(const Origin&) const = default;
};

/// Built-in defaults stand in for the links that a profile lacks, and for a `gamma` of 0.
struct Profile {
  std::vector<Link> links;
  double gamma = 0;  ///< per byte combined
  /// One rank's time for work such as "scan" or "sort" on m bytes of doubles, by name.
  std::map<std::string, std::vector<Segment>, std::less<>> local;
  std::optional<Origin> origin;

  bool operator==(const Profile&) const = default;
};

/// Every number reads back exactly.
XORCUBE_API std::string to_json(const Profile& profile);

/// Throws an Error that names `source` and the field at fault. A link without a `gap` gets its tau.
XORCUBE_API Profile parse_profile(std::string_view json, std::string_view source);

XORCUBE_API Profile load_profile(const std::filesystem::path& file);

}  // namespace xorcube
