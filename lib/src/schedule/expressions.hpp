#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace xorcube {

/// Expressions over the ranks' operands, each stored once, so that equal trees have equal ids.
class Expressions {
 public:
  using Id = std::int32_t;

  /// Ids 0…ranks−1 stand for the ranks' own operands.
  explicit Expressions(int ranks) : init_{ranks} {}

  Id init() const { return init_; }
  Id join(Id left, Id right);

  /// From left to right.
  std::vector<Id> leaves(Id expression) const;
  /// Such as "((0 1) 2)".
  std::string to_string(Id expression) const;

 private:
  using Children = std::pair<Id, Id>;

  const Children& children(Id expression) const { return joins_[expression - init_ - 1]; }

  Id init_;
  std::vector<Children> joins_;
  std::unordered_map<std::uint64_t, Id> ids_;
  Id latest_ = -1;  // neighbouring elements nearly always repeat a join
};

}  // namespace xorcube
