// Judges the pairs of a survey against the good links of their class.
#pragma once

#include <vector>

#include <xorcube/calibrate.hpp>

namespace xorcube::calibration {

/// Every slow link, worst first.
std::vector<SlowLink> find_slow_links(const PairSurvey& survey);

/// Fills in the survey's slow hosts, and the slow links that they do not explain.
void name_the_slow(PairSurvey& survey);

}  // namespace xorcube::calibration
