// What the terminal and the report both say.
#pragma once

#include <string>
#include <vector>

#include <xorcube/calibrate.hpp>

#include "plot/table.hpp"

namespace xorcube::calibration {

using plot::Table;

/// Such as "numa over shm".
std::string link_name(const Link& link);
std::string describe(const Origin& origin);
Table link_table(const Profile& profile);

/// What a reader should act on, a sentence or two each. It lists at most `most` slow hosts, and as
/// many slow links.
std::vector<std::string> warnings(const Calibration& calibration, std::size_t most);

/// How many pairs a survey covered, and whether any was slow.
std::string verdict(const PairSurvey& survey);

}  // namespace xorcube::calibration
