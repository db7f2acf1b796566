#include <span>

#include <xorcube/partition.hpp>

#include "selection.hpp"

namespace xorcube::cli {
namespace {

void run(Cube& cube, const Arguments& arguments) {
  const io::Reader input = open(cube, arguments, "IN");
  const io::Block<bool> keep = read_flags(cube, open_labels(cube, arguments, "keep", input));
  Origins origins{cube, arguments, keep.size()};
  io::visit(input.type(), [&]<class T>(T) {
    io::Block<T> block = input.read<T>();
    const Kept kept = compact(cube, block, keep, block, {.indices = origins.room()});
    deliver_with_indices(cube, arguments, origins.first(kept.count),
                         [&] { deliver(cube, arguments, std::span{block}.first(kept.count), {}); });
  });
}

const Registration registration{{
    .name = "compact",
    .summary = "The flagged elements of an array, in order",
    .operands = {"IN"},
    .options = {{"keep", "FLAGS", "a file with one flag for each element (required)"},
                origins_option,
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube compact samples.npy --keep valid.npy -o clean.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
