#pragma once

#include <array>

#include <xorcube/profile.hpp>

#include "schedule/cost.hpp"
#include "topology/placement.hpp"

namespace xorcube {

/// Turns costs into seconds, by a profile, for one placement and one transport within nodes.
class Model {
 public:
  Model(const Profile& profile, const Placement& placement, Transport within_nodes);

  /// The measured link of this class; failing that, the nearest one, or else a built-in default.
  const Link& link(LinkClass link_class) const { return links_[static_cast<int>(link_class)]; }

  double seconds(const Traffic& traffic) const;
  /// What combining and copying add to the traffic.
  double local_seconds(const Cost& cost) const;
  double seconds(const Cost& cost) const;

 private:
  std::array<Link, static_cast<int>(LinkClass::network) + 1> links_;
  double gamma_;
  double crowding_;
  double processors_;
};

}  // namespace xorcube
