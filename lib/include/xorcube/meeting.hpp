#pragma once

namespace xorcube {

/// One corner's view of a step of `ascend` or `descend`, in which it meets its partner.
struct Meeting {
  int dimension = 0;
  /// Whose item the step computes. Use this and not the rank that happens to run the step.
  int corner = 0;

  /// How far apart the two corners' numbers are.
  constexpr int distance() const { return 1 << dimension; }
  constexpr int partner() const { return corner ^ distance(); }
  constexpr bool is_high() const { return corner > partner(); }
};

}  // namespace xorcube
