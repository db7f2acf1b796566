// The horizon is a max-scan of the slopes, forward on one side of the observer and backward on the
// other.
#include <algorithm>
#include <span>

#include <xorcube/scan.hpp>
#include <xorcube/together.hpp>

#include "array/sight/terrain.hpp"
#include "runtime/scratch.hpp"

namespace xorcube::sight {

void look_along_profile(Cube& cube, const Terrain& terrain, std::uint8_t* visible) {
  const std::size_t count = terrain.layout().count(cube.rank());
  Scratch scratch;
  std::span<double> horizon;
  fail_together(cube, [&] {
    horizon = {reinterpret_cast<double*>(scratch.reserve(count * sizeof(double))), count};
  });

  // The observer's offset in this rank's block, which may lie outside it.
  const std::int64_t observer =
      terrain.observer().column - static_cast<std::int64_t>(terrain.layout().begin(cube.rank()));
  const auto step_to = [&](std::int64_t offset) { return Cell{0, offset - observer}; };
  terrain.for_each([&](std::int64_t offset, double height) {
    horizon[offset] = offset == observer ? no_horizon : terrain.steepness(height, step_to(offset));
  });

  const std::size_t behind = std::clamp<std::int64_t>(observer, 0, std::ssize(horizon));
  inclusive_scan(cube, horizon.subspan(behind), horizon.subspan(behind), max);
  inclusive_scan(cube, horizon.first(behind), horizon.first(behind), max,
                 {.direction = Direction::backward});
  terrain.for_each([&](std::int64_t offset, double height) {
    visible[offset] = offset == observer || terrain.shows(height, step_to(offset), horizon[offset]);
  });
}

}  // namespace xorcube::sight
