// Quantities as people read them: three significant digits and a unit.
#pragma once

#include <string>

namespace xorcube::plot {

std::string format_number(double value);
std::string format_seconds(double seconds);
/// In powers of 1024, as message sizes are.
std::string format_bytes(double bytes);
/// In powers of 1000, as links are sold.
std::string format_bandwidth(double bytes_per_second);
/// 0.05 is "5%".
std::string format_percent(double fraction);

}  // namespace xorcube::plot
