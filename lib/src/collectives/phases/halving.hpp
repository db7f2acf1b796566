// Recursive halving, and the doubling that undoes it. Halving goes from dimension 0 upward, so the
// longest messages take the closest links and the operands of every combine are neighbours.
//
// A team leaves the reduced vector in pieces on its owners: the first 2^⌊log2 size⌋ members.
#pragma once

#include <optional>

#include "collectives/algorithm.hpp"

namespace xorcube {

/// Halving on the whole cube, in two levels. Each group reduces into as many lanes as the smallest
/// group has owners; then each lane, one rank from every group, reduces its piece.
class Halving {
 public:
  /// Results that fall within `home` are kept there, and others in scratch.
  Halving(Builder& schedule, const Groups& groups, const Tuning& tuning,
          std::optional<Window> home);

  /// Reduces the input, and returns this rank's piece of the result if it is an owner.
  std::optional<Window> reduce();

  /// The piece that `rank` owns, which may be empty.
  Range piece_of(int rank) const;

  /// Completes `home` on every rank.
  void allgather(std::optional<Window> piece);

  /// Completes `home` on the root.
  void gather(std::optional<Window> piece, int root);

  static Cost reduce_cost(const Load& load, const Tuning& tuning, double bytes);
  static Cost allgather_cost(const Load& load, const Tuning& tuning, double bytes);
  static Cost gather_cost(const Load& load, const Tuning& tuning, double bytes);

 private:
  /// A team that works on a range of the vector.
  struct Level {
    Team team;
    int radix;
    Range range;

    int owners() const { return floor_power_of_two(team.size); }
    /// What `member` holds when the range is in `width` pieces.
    Range piece(int member, int width) const;
  };

  Level outer_level(int rank) const;
  Window space_for(Range range, std::optional<Window> reusable = std::nullopt);
  std::optional<Window> halve(const Level& level, Window value);
  void spread(const Level& level, int from, int to);
  std::optional<Window> collect(const Level& level, std::optional<Window> piece, int from, int to,
                                int target);
  void deal(const Level& level, int from, int to);

  Builder& schedule_;
  const Groups& groups_;
  std::optional<Window> home_;
  int lanes_;
  int outer_radix_;
  Level inner_;
};

}  // namespace xorcube
