#include <xorcube/cube.hpp>

#include "model/explain.hpp"
#include "plot/units.hpp"
#include "runtime/engine.hpp"

namespace xorcube {

Explanation explain(const Cube& cube, std::string_view operation, std::size_t bytes,
                    const ExplainOptions& options) {
  const Engine& engine = engine_of(cube);
  const Placement& placement = engine.fabric().placement;
  const Machine machine{cube.settings().profile};
  return explain(PaperCube{machine, placement, engine.model()},
                 plot::format_count(placement.nodes().count(), "node"), operation, bytes, options);
}

}  // namespace xorcube
