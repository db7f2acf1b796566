#include <functional>
#include <string>

#include <xorcube/sort.hpp>

#include "arrays.hpp"

namespace xorcube::cli {
namespace {

/// Sorting nothing tries the name before a large file has been read for it.
void require_known(Cube& cube, Options options) {
  try {
    stable_sort(cube, std::span<int>{}, options);
  } catch (const Error& error) {
    throw UsageError{error.what()};
  }
}

void run(Cube& cube, const Arguments& arguments) {
  const std::string algorithm = arguments.find("algorithm").value_or("");
  const Options options{.algorithm = algorithm};
  if (!algorithm.empty()) require_known(cube, options);

  const io::Reader input = open(cube, arguments, "IN");
  with_arithmetic_type(input.type(), [&]<class T>(T) {
    io::Block<T> block = input.read<T>();
    if (arguments.has("descending")) {
      stable_sort(cube, block, std::ranges::greater{}, options);
    } else {
      stable_sort(cube, block, options);
    }
    deliver(cube, arguments, block, {.type = input.type()});
  });
}

const Registration registration{{
    .name = "sort",
    .summary = "An array in order, with any NaNs last",
    .operands = {"IN"},
    .options = {{"descending", nullptr, "put the largest first"},
                {"algorithm", "NAME", "sort with this algorithm, such as bitonic"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube sort samples.npy -o sorted.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
