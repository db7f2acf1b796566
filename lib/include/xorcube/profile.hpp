// What calibration measured, in seconds and bytes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/detail/api.hpp>
#include <xorcube/link.hpp>

namespace xorcube {

/// A message of m bytes, from `from_bytes` up to the next segment's, takes tau + mu·m one way.
struct Segment {
  std::size_t from_bytes = 0;
  double tau = 0;
  double mu = 0;
};

struct Link {
  LinkClass link_class = LinkClass::network;
  Transport transport = Transport::mpi;
  double tau = 0;                 ///< of the single line through all sizes
  double mu = 0;                  ///< likewise
  std::vector<Segment> segments;  ///< ascending, the first from 0 bytes
  double gap = 0;                 ///< what each further short message adds to a round
};

/// Built-in defaults stand in for the links that a profile lacks, and for a `gamma` of 0.
struct Profile {
  std::vector<Link> links;
  double gamma = 0;  ///< per byte combined
};

XORCUBE_API std::string to_json(const Profile& profile);

/// Throws an Error that names `source` and the field at fault.
XORCUBE_API Profile parse_profile(std::string_view json, std::string_view source);

XORCUBE_API Profile load_profile(const std::filesystem::path& file);

}  // namespace xorcube
