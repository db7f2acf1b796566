// Quantities as people read them: three significant digits and a unit.
#pragma once

#include <string>
#include <string_view>

namespace xorcube::plot {

std::string format_number(double value);
std::string format_seconds(double seconds);
/// In powers of 1024, as message sizes are.
std::string format_bytes(double bytes);
/// In powers of 1000, as links are sold.
std::string format_bandwidth(double bytes_per_second);
/// Such as "1 rank" and "2 ranks".
std::string format_count(double count, std::string_view noun);
/// 0.05 is "5%".
std::string format_percent(double fraction);

}  // namespace xorcube::plot
