#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace xorcube::detail {

/// The number that the whole of `text` spells, in any locale.
template <class T>
std::optional<T> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return value;
}

}  // namespace xorcube::detail
