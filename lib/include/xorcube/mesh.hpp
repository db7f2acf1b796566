// The ranks of a cube as a line, a ring, a mesh or a torus.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/embedding.hpp>

namespace xorcube {

/// A cube seen through an embedding. Ranks keep their numbers, and the mesh's calls are the cube's:
/// all ranks make them, in one order with the cube's other calls.
class XORCUBE_API Mesh {
 public:
  /// Collective. All ranks throw unless they pass the same embedding, with one point for each.
  Mesh(Cube& cube, Embedding embedding);

  Cube& cube() { return *cube_; }
  const Embedding& embedding() const { return embedding_; }

  int axes() const { return embedding_.axes(); }
  int side(int axis) const { return embedding_.side(axis); }
  /// Of this rank.
  int coordinate(int axis) const { return embedding_.coordinate(cube_->rank(), axis); }
  std::optional<int> neighbour(int axis, std::int64_t distance) const {
    return embedding_.neighbour(cube_->rank(), axis, distance);
  }

  // Each of these is collective and makes a new cube, so keep the result.

  /// The ranks that differ from this one only along the given axes, numbered row by row.
  Cube subcube(const std::vector<int>& free_axes);
  /// The ranks along the last axis, or along the first. A rank's number is its coordinate there.
  Cube row() { return subcube({axes() - 1}); }
  Cube column() { return subcube({0}); }
  /// All ranks, numbered along the snake, so that consecutive ranks are neighbours in the mesh.
  Cube snake();

 private:
  Cube* cube_;
  Embedding embedding_;
};

}  // namespace xorcube
