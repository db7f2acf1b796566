// Runs one collective on real ranks, and compares it with a serial computation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <xorcube/cube.hpp>

namespace xorcube::test {

enum class Operator : std::uint8_t {
  /// Not even associative, so only the one expression tree gives the expected result.
  fingerprint,
  /// Exact but not commutative: any bracketing in rank order will do.
  ordered,
  sum,
};

struct Case {
  detail::Operation operation = detail::Operation::allreduce;
  std::string_view algorithm;
  std::size_t count = 1;  ///< of the vector, or of a block
  int argument = 0;       ///< the root or the distance; taken modulo the number of ranks
  Operator op = Operator::fingerprint;
  bool in_place = false;
  bool uneven = false;
  bool blocking = true;
};

/// Collective. Whether this rank's result is right.
bool gives_serial_result(Cube& cube, const Case& test);

/// Checks every algorithm, and the automatic choice, at one count. Returns a description of the
/// first case that fails on this rank, or else an empty string.
std::string check_catalogue(Cube& cube, std::size_t count);

}  // namespace xorcube::test
