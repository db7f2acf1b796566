// Times every pair of hosts.
#pragma once

#include <optional>

#include <xorcube/calibrate.hpp>

namespace xorcube::calibration {

int count_nodes(const Cube& cube);

/// A round-robin tournament, in which every two players meet once.
int tournament_rounds(int players);
std::optional<int> opponent_of(int player, int round, int players);

/// The lowest rank of each node speaks for it; on a single node every rank is a host. Collective.
/// Only rank 0 gets the result.
PairSurvey survey_all_pairs(Cube& cube, std::size_t long_length);

}  // namespace xorcube::calibration
