// A step of a mesh algorithm, on the mesh or on the line that snakes through it.
//
// On the mesh, one round. On the line, a shift takes as many rounds as its longest message has
// hops: in an n × n mesh, 1 along a row and 2n − 1 along a column, so 4n for all four neighbours.
#include "collectives/networks/mesh_step.hpp"

#include <algorithm>
#include <cstdlib>

#include "schedule/relay.hpp"

namespace xorcube {
namespace {

/// No message of the shift goes as far along the snake as this.
int reach_on_snake(const Embedding& mesh, const MeshShift& shift) {
  int reach = mesh.side(shift.axis);
  if (!mesh.periodic(shift.axis)) reach = std::min(reach, std::abs(shift.distance) + 1);
  for (int axis = shift.axis + 1; axis < mesh.axes(); ++axis) reach *= mesh.side(axis);
  return reach;
}

}  // namespace

std::vector<MeshShift> shifts_to_all_neighbours(int axes, std::size_t block) {
  std::vector<MeshShift> shifts;
  for (int axis = 0; axis < axes; ++axis) {
    const Range before{block * 2 * axis, block};
    const Range after{before.end(), block};
    shifts.push_back({axis, -1, before, after});
    shifts.push_back({axis, 1, after, before});
  }
  return shifts;
}

Schedule step_on_mesh(const Embedding& mesh, std::span<const MeshShift> shifts,
                      Viewpoint viewpoint) {
  Builder schedule{std::move(viewpoint)};
  for (const auto& [axis, distance, from, to] : shifts) {
    if (const auto target = mesh.neighbour(schedule.rank(), axis, distance)) {
      schedule.send(*target, schedule.input().part(from));
    }
    if (const auto source = mesh.neighbour(schedule.rank(), axis, -distance)) {
      schedule.receive(*source, schedule.output().part(to));
    }
  }
  return std::move(schedule).finish();
}

Schedule step_on_line(const Embedding& mesh, std::span<const MeshShift> shifts,
                      Viewpoint viewpoint) {
  Builder schedule{std::move(viewpoint)};
  Relay relay{schedule, {mesh.size(), mesh.snake_position(schedule.rank()), [&](int position) {
                           return mesh.rank_on_snake(position);
                         }}};
  for (const MeshShift& shift : shifts) {
    const Slice data = schedule.input().part(shift.from);
    const Slice out = schedule.output().part(shift.to);
    if (mesh.neighbour(schedule.rank(), shift.axis, shift.distance) == schedule.rank()) {
      schedule.copy(out, data);
      continue;
    }
    const Relay::Travel travel = [&](int position) {
      const auto target = mesh.neighbour(mesh.rank_on_snake(position), shift.axis, shift.distance);
      return target ? mesh.snake_position(*target) - position : 0;
    };
    for (int hop = 0, reach = reach_on_snake(mesh, shift); hop + 1 < reach; ++hop) {
      schedule.next_round();
      relay.hop(hop, travel, data, out);
    }
  }
  return std::move(schedule).finish();
}

}  // namespace xorcube
