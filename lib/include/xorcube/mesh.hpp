// The ranks of a cube as a line, a ring, a mesh or a torus.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/embedding.hpp>

namespace xorcube {

struct MeshOptions {
  /// Relay every message along the snake, as on a network that is only a line. The result is the
  /// same, but all ranks must pass ranges of one length.
  bool on_line = false;
};

/// A cube seen through an embedding, which it keeps alive. Ranks keep their numbers, and the mesh's
/// calls are the cube's: all ranks make them, in one order with the cube's other calls.
class XORCUBE_API Mesh {
 public:
  /// Collective. All ranks throw unless they pass the same embedding, with one point for each.
  Mesh(Cube& cube, Embedding embedding);

  Cube& cube() { return cube_; }
  const Embedding& embedding() const { return embedding_; }

  int axes() const { return embedding_.axes(); }
  int side(int axis) const { return embedding_.side(axis); }
  /// Of this rank.
  int coordinate(int axis) const { return embedding_.coordinate(cube_.rank(), axis); }
  std::optional<int> neighbour(int axis, std::int64_t distance) const {
    return embedding_.neighbour(cube_.rank(), axis, distance);
  }

  /// The extents of this rank's block, if an array of extents `whole` is cut as evenly as it can
  /// be.
  std::vector<std::size_t> share_of(const std::vector<std::size_t>& whole) const;

  /// Sends `in` to the rank `distance` places along `axis`, whose `out` is as long. Where no rank
  /// sends to this one, returns false and leaves `out` untouched. `out` may overlap `in`.
  template <Input In, OutputFor<In> Out>
  bool shift(In&& in, Out&& out, int axis, std::int64_t distance, MeshOptions options = {}) {
    return run_shift(detail::describe(detail::Operation::exchange, in, out, {}), axis, distance,
                     options);
  }

  template <PlainData T>
  [[nodiscard]] std::optional<T> shift(T value, int axis, std::int64_t distance,
                                       MeshOptions options = {}) {
    const std::span one{std::addressof(value), 1};
    return shift(one, one, axis, distance, options) ? std::optional{value} : std::nullopt;
  }

  /// One step of a mesh algorithm. Both ranges hold two equal blocks for each axis: block 2a goes
  /// to, and comes from, the neighbour before on axis a, and block 2a + 1 the one after. The output
  /// block of a missing neighbour is untouched. `out` may overlap `in`.
  template <Input In, OutputFor<In> Out>
  void neighbour_alltoall(In&& in, Out&& out, MeshOptions options = {}) {
    run_alltoall(detail::describe(detail::Operation::allreduce, in, out, {}), options);
  }

  // Each of these is collective and makes a new cube, so keep the result.

  /// The ranks that differ from this one only along the given axes, numbered row by row. All
  /// ranks throw unless they name the same axes.
  Cube subcube(const std::vector<int>& free_axes);
  /// The ranks along the last axis, or along the first. A rank's number is its coordinate there.
  Cube row() { return subcube({axes() - 1}); }
  Cube column() { return subcube({0}); }
  /// All ranks, numbered along the snake, so that consecutive ranks are neighbours in the mesh.
  Cube snake();

 private:
  struct Calls;

  bool run_shift(detail::Call call, int axis, std::int64_t distance, MeshOptions options);
  void run_alltoall(const detail::Call& call, MeshOptions options);

  Cube cube_;
  Embedding embedding_;
  std::shared_ptr<const Calls> calls_;
};

}  // namespace xorcube
