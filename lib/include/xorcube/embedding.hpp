// Lines, rings, meshes and tori, laid on the ranks of a hypercube. Nothing here needs MPI.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <xorcube/detail/api.hpp>

namespace xorcube {

/// Gives each point of a grid one of the ranks 0…size()−1, by a Gray code along every axis. Where
/// the sides are powers of two, neighbours in the grid are neighbours in the cube. The last axis
/// takes the lowest dimensions.
///
/// A rank, an axis or a point that does not exist is an Error.
class XORCUBE_API Embedding {
 public:
  struct Axis {
    int side = 1;
    bool periodic = false;

    bool operator==(const Axis&) const = default;
  };

  explicit Embedding(std::vector<Axis> axes);

  static Embedding line(int size) { return mesh({size}); }
  static Embedding ring(int size) { return torus({size}); }
  static Embedding mesh(const std::vector<int>& sides);
  static Embedding torus(const std::vector<int>& sides);

  int size() const { return size_; }
  int axes() const { return static_cast<int>(axes_.size()); }
  int side(int axis) const { return axes_[checked(axis)].side; }
  bool periodic(int axis) const { return axes_[checked(axis)].periodic; }

  int rank_at(std::span<const int> point) const;
  int rank_at(std::initializer_list<int> point) const { return rank_at(std::span{point}); }
  int coordinate(int rank, int axis) const;
  std::vector<int> coordinates(int rank) const;

  /// The rank `distance` places along `axis`; none beyond the end of an axis that is not periodic.
  std::optional<int> neighbour(int rank, int axis, std::int64_t distance) const;

  /// Every pair of neighbours once, the lower rank first.
  std::vector<std::pair<int, int>> edges() const;
  /// The most cube edges that lie between two neighbours.
  int dilation() const;
  /// A shortest path over the grid's edges, with both ends, along the last axis first.
  std::vector<int> route(int from, int to) const;

  /// The snake is a line through all points, over the grid's edges: in two dimensions, even rows
  /// run forward and odd rows backward.
  int snake_position(int rank) const;
  int rank_on_snake(int position) const;

  bool operator==(const Embedding& other) const { return axes_ == other.axes_; }

 private:
  /// A rank is made of one word of each axis's Gray code. The factors of two in a side get bits of
  /// their own, and the odd factors share the rest as the digits of one number.
  struct Code {
    std::vector<int> word_at;
    std::vector<int> position_of;
    int bits = 0;
    int lowest_bit = 0;
    int digit_weight = 1;

    int share_of_rank(int position) const;
    int position_in(int rank) const;
  };

  int checked(int axis) const;

  std::vector<Axis> axes_;
  std::vector<Code> codes_;
  int size_ = 1;
};

/// Sides whose product is `ranks`, in descending order, with the smallest sum there is.
XORCUBE_API std::vector<int> balanced_sides(int ranks, int axes);

}  // namespace xorcube
