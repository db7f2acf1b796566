#include <xorcube/mesh.hpp>

#include <fmt/format.h>

#include <utility>

#include "array/networks/agree.hpp"
#include "runtime/plan.hpp"

namespace xorcube {
namespace {

std::uint64_t hash_of(const Embedding& embedding) {
  std::uint64_t hash = 1;
  for (int axis = 0; axis < embedding.axes(); ++axis) {
    hash = mix(mix(hash, embedding.side(axis)), embedding.periodic(axis) ? 1 : 0);
  }
  return hash;
}

}  // namespace

Mesh::Mesh(Cube& cube, Embedding embedding) : cube_{&cube}, embedding_{std::move(embedding)} {
  if (!array::all_agree(cube, hash_of(embedding_))) {
    throw Error{"mesh: the ranks differ in its sides, or in which are periodic"};
  }
  if (embedding_.size() != cube.size()) {
    throw Error{fmt::format("mesh: its sides make {} points, but there are {} ranks",
                            embedding_.size(), cube.size())};
  }
}

Cube Mesh::subcube(const std::vector<int>& free_axes) {
  std::vector<int> origin = embedding_.coordinates(cube_->rank());
  int number = 0;
  for (const int axis : free_axes) {
    number = number * side(axis) + coordinate(axis);
    origin[axis] = 0;
  }
  return cube_->split(embedding_.rank_at(origin), number);
}

Cube Mesh::snake() { return cube_->split(0, embedding_.snake_position(cube_->rank())); }

}  // namespace xorcube
