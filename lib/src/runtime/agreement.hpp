// XORCUBE_CHECK: an allreduce before each call that finds the first rank whose arguments differ
// from rank 0's, or that cannot make the call at all.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/recipe.hpp"

namespace xorcube {

struct Arguments {
  int rank = 0;
  std::array<char, 16> name{};
  Operation operation = Operation::barrier;
  detail::Builtin builtin = detail::Builtin::other;
  detail::Number number = detail::Number::other;
  Freedom freedom = Freedom::none;
  std::size_t element_size = 0;
  std::size_t count = 0;
  std::uint64_t counts_hash = 0;
  std::uint64_t algorithm_hash = 0;
  std::int64_t argument = 0;
  std::uint64_t recipe_hash = 0;
};

/// What is known about the arguments of some consecutive ranks.
struct Agreement {
  /// For one rank, whose own check of the call gave `fault`, if that is not empty.
  static Agreement of(const detail::Call& call, const Recipe* recipe, int rank, int size,
                      std::string_view fault);

  /// The associative operator.
  struct Merge {
    Agreement operator()(const Agreement& left, const Agreement& right) const;
  };

  /// Why the ranks cannot go on.
  std::optional<std::string> objection() const;

  Arguments first;
  Arguments dissenter;  ///< the first that differs from `first`, or else `first`
  /// In alltoallv, hashes of the messages sent less those of the messages expected.
  std::uint64_t balance = 0;
  std::array<char, 256> fault{};
};

}  // namespace xorcube
