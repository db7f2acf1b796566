#include <xorcube/mesh.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <xorcube/together.hpp>

#include "array/networks/checks.hpp"
#include "collectives/networks/mesh_step.hpp"
#include "runtime/engine.hpp"

namespace xorcube {
namespace {

std::uint64_t hash_of(const Embedding& embedding) {
  std::uint64_t hash = 1;
  for (int axis = 0; axis < embedding.axes(); ++axis) {
    hash = mix(mix(hash, embedding.side(axis)), embedding.periodic(axis) ? 1 : 0);
  }
  return hash;
}

/// The argument of a shift's call.
struct Move {
  std::int32_t axis;
  std::int32_t distance;
};

std::vector<MeshShift> one_shift(const Embedding& /*mesh*/, const detail::Call& call) {
  const auto [axis, distance] = std::bit_cast<Move>(call.argument);
  return {{axis, distance, {0, call.input_count}, {0, call.output_count}}};
}

std::vector<MeshShift> all_neighbours(const Embedding& mesh, const detail::Call& call) {
  const std::size_t neighbours = 2 * static_cast<std::size_t>(mesh.axes());
  if (call.input_count % neighbours != 0) {
    throw Error{fmt::format("the input has {} elements, which do not divide among {} neighbours",
                            call.input_count, neighbours)};
  }
  array::require_length("output", call.output_count, call.input_count);
  return shifts_to_all_neighbours(mesh.axes(), call.input_count / neighbours);
}

}  // namespace

struct Mesh::Calls {
  using List = std::vector<MeshShift> (*)(const Embedding&, const detail::Call&);

  Recipe recipe(std::string_view name, List list, bool on_line) const {
    return {.name = name,
            .algorithm = on_line ? "line" : "direct",
            .write =
                [this, list, on_line](const detail::Call& call, int, Viewpoint viewpoint) {
                  if (!on_line) return step_on_mesh(mesh, list(mesh, call), std::move(viewpoint));
                  array::require_length("output", call.output_count, call.input_count);
                  return step_on_line(mesh, list(mesh, call), std::move(viewpoint));
                },
            .fingerprint = hash_of(mesh),
            .works_in_place = list == one_shift};
  }

  Embedding mesh;
  std::vector<int> here;
  // Directly, and on the line.
  std::array<Recipe, 2> shift{recipe("mesh shift", one_shift, false),
                              recipe("mesh shift", one_shift, true)};
  std::array<Recipe, 2> alltoall{recipe("mesh alltoall", all_neighbours, false),
                                 recipe("mesh alltoall", all_neighbours, true)};

  Calls(const Embedding& embedding, int rank) : mesh{embedding}, here{mesh.coordinates(rank)} {}
};

Mesh::Mesh(Cube& cube, Embedding embedding)
    : cube_{engine_of(cube).shared_from_this()}, embedding_{std::move(embedding)} {
  if (!array::all_agree(cube, hash_of(embedding_))) {
    throw Error{"mesh: the ranks differ in its sides, or in which are periodic"};
  }
  if (embedding_.size() != cube.size()) {
    throw Error{fmt::format("mesh: its sides make {} points, but there are {} ranks",
                            embedding_.size(), cube.size())};
  }
  calls_ = std::make_shared<const Calls>(embedding_, cube.rank());
}

std::vector<std::size_t> Mesh::share_of(const std::vector<std::size_t>& whole) const {
  if (std::ssize(whole) != axes()) {
    throw Error{fmt::format("mesh: there are {} extents for {} axes", whole.size(), axes())};
  }
  std::vector<std::size_t> block(whole.size());
  for (int axis = 0; axis < axes(); ++axis) {
    const bool is_longer = std::cmp_less(coordinate(axis), whole[axis] % side(axis));
    block[axis] = whole[axis] / side(axis) + (is_longer ? 1 : 0);
  }
  return block;
}

bool Mesh::run_shift(detail::Call call, int axis, std::int64_t distance, MeshOptions options) {
  // The recipe refuses an axis that does not exist, so that the other ranks hear of it.
  Move move{axis, 0};
  bool receives = true;
  if (axis >= 0 && axis < axes()) {
    const std::int64_t length = side(axis);
    if (embedding_.periodic(axis)) {
      move.distance = static_cast<int>((distance % length + length) % length);
    } else {
      move.distance = static_cast<int>(std::clamp(distance, -length, length));
      const int source = calls_->here[axis] - move.distance;
      receives = source >= 0 && source < length;
    }
  }
  engine_of(cube_).run(call.at(std::bit_cast<std::int64_t>(move)),
                       &calls_->shift[options.on_line ? 1 : 0]);
  return receives;
}

void Mesh::run_alltoall(const detail::Call& call, MeshOptions options) {
  engine_of(cube_).run(call, &calls_->alltoall[options.on_line ? 1 : 0]);
}

Cube Mesh::subcube(const std::vector<int>& free_axes) {
  std::vector<int> origin = calls_->here;
  int number = 0;
  std::uint64_t hash = 1;
  fail_together(cube_, [&] {
    for (const int axis : free_axes) {
      if (std::ranges::count(free_axes, axis) > 1) {
        throw Error{fmt::format("subcube: axis {} is named twice", axis)};
      }
      number = number * side(axis) + coordinate(axis);
      origin[axis] = 0;
      hash = mix(hash, axis);
    }
  });
  if (!array::all_agree(cube_, hash)) throw Error{"subcube: the ranks differ in the axes"};
  return cube_.split(embedding_.rank_at(origin), number);
}

Cube Mesh::snake() { return cube_.split(0, embedding_.snake_position(cube_.rank())); }

}  // namespace xorcube
