#include <xorcube/settings.hpp>

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <string_view>

#include <xorcube/detail/to_number.hpp>
#include <xorcube/error.hpp>

namespace xorcube {
namespace {

std::string_view value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

[[noreturn]] void refuse(const char* variable, std::string_view expected) {
  throw Error{fmt::format("{} is '{}', but must be {}", variable, value_of(variable), expected)};
}

/// Whether the variable has the second of its two possible values.
bool is_second(const char* variable, std::string_view first, std::string_view second) {
  const std::string_view value = value_of(variable);
  if (!value.empty() && value != first && value != second) {
    refuse(variable, fmt::format("{} or {}", first, second));
  }
  return value == second;
}

double seconds_in(const char* variable) {
  const std::string_view value = value_of(variable);
  const double seconds = value.empty() ? 0 : detail::to_number<double>(value).value_or(-1);
  if (!std::isfinite(seconds) || seconds < 0) refuse(variable, "a number of seconds");
  return seconds;
}

}  // namespace

Settings Settings::from_environment() {
  const std::string_view profile = value_of("XORCUBE_PROFILE");
  return {
      .profile = profile.empty() ? Profile{} : load_profile(profile),
      .transport = is_second("XORCUBE_TRANSPORT", "shm", "mpi") ? Transport::mpi : Transport::shm,
      .check = is_second("XORCUBE_CHECK", "0", "1"),
      .timeout = seconds_in("XORCUBE_TIMEOUT"),
      .report = is_second("XORCUBE_REPORT", "0", "1")};
}

}  // namespace xorcube
