// The options that `moments` and `bispectrum` share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <xorcube/moments.hpp>

#include "arrays.hpp"

namespace xorcube::cli {

inline std::vector<Option> with_shared_options(std::vector<Option> options) {
  options.insert(options.end(), {{"unbiased", nullptr,
                                  "divide each sum by the number of its terms, not of the samples"},
                                 {"segment", "S", "average over segments of S samples"},
                                 {"overlap", "V", "the samples that two segments share"},
                                 {"algorithm", "NAME", "what the ranks divide: lags or samples"},
                                 {"summation", "NAME", "products or transforms"},
                                 column_option,
                                 output_option});
  return options;
}

/// Throws a UsageError if the option is given and is not a whole number from 0 up.
inline std::optional<std::uint64_t> count_option(const Arguments& arguments,
                                                 std::string_view name) {
  if (!arguments.has(name)) return std::nullopt;
  const auto count = number_option<std::int64_t>(arguments, name);
  if (count < 0) throw UsageError{fmt::format("--{} cannot be negative", name)};
  return count;
}

/// The value that the option names, or the enumeration's first if it is not given.
template <class Value>
Value named_option(const Arguments& arguments, std::string_view name,
                   std::initializer_list<std::pair<std::string_view, Value>> choices) {
  if (!arguments.has(name)) return Value{};
  std::vector<std::string_view> words;
  for (const auto& [word, value] : choices) {
    if (word == arguments[name]) return value;
    words.push_back(word);
  }
  throw UsageError{
      fmt::format("--{} takes {}, not '{}'", name, fmt::join(words, " or "), arguments[name])};
}

/// Sets the members that MomentOptions and BispectrumOptions both have.
template <class Options>
void read_estimator(const Arguments& arguments, Options& options) {
  using signal::Partition, signal::Summation;
  if (arguments.has("overlap") && !arguments.has("segment")) {
    throw UsageError{"--overlap needs --segment"};
  }
  options.segments = {count_option(arguments, "segment"),
                      count_option(arguments, "overlap").value_or(0)};
  options.unbiased = arguments.has("unbiased");
  options.partition = named_option<Partition>(
      arguments, "algorithm", {{"lags", Partition::lags}, {"samples", Partition::samples}});
  options.summation = named_option<Summation>(
      arguments, "summation",
      {{"products", Summation::products}, {"transforms", Summation::transforms}});
}

inline io::Reader open_signal(Cube& cube, const Arguments& arguments) {
  io::Reader input = open(cube, arguments, "IN");
  with_arithmetic_type(input.type(), [](auto) {});  // refuses complex numbers
  return input;
}

}  // namespace xorcube::cli
