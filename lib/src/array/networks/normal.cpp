#include <xorcube/normal.hpp>

#include <array>

#include "array/networks/checks.hpp"
#include "collectives/networks/normal.hpp"
#include "runtime/engine.hpp"

namespace xorcube::detail {
namespace {

/// A call's argument is its mask of dimensions, and this bit.
constexpr std::int64_t whole_blocks_bit = std::int64_t{1} << 32;

Recipe recipe_for(Pass pass, bool on_cycles) {
  return {pass == Pass::ascend ? "ascend" : "descend", on_cycles ? "cycles" : "cube",
          [pass, on_cycles](const Call& call, int ranks, Viewpoint viewpoint) {
            array::require_length("output", call.output_count, call.input_count);
            return normal_schedule({.ranks = ranks,
                                    .descends = pass == Pass::descend,
                                    .dimensions = static_cast<unsigned>(call.argument),
                                    .whole_blocks = call.argument >= whole_blocks_bit,
                                    .on_cycles = on_cycles},
                                   std::move(viewpoint));
          }};
}

}  // namespace

void run_normal(Cube& cube, Pass pass, Call& call, bool whole_blocks, NormalOptions options) {
  static const std::array recipes{recipe_for(Pass::ascend, false), recipe_for(Pass::ascend, true),
                                  recipe_for(Pass::descend, false),
                                  recipe_for(Pass::descend, true)};
  engine_of(cube).run(call.at(options.dimensions + (whole_blocks ? whole_blocks_bit : 0)),
                      &recipes[2 * static_cast<int>(pass) + (options.on_cycles ? 1 : 0)]);
}

}  // namespace xorcube::detail
