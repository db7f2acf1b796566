#include <fmt/format.h>

#include <array>
#include <vector>

#include <xorcube/tridiagonal.hpp>

#include "arrays.hpp"
#include "recurrence_types.hpp"

namespace xorcube::cli {
namespace {

constexpr std::array operands{"LOWER", "DIAGONAL", "UPPER", "RHS"};

void run(Cube& cube, const Arguments& arguments) {
  std::vector<io::Reader> files;
  for (const char* operand : operands) {
    files.push_back(open(cube, arguments, operand));
    if (files.back().size() == files.front().size()) continue;
    throw Error{fmt::format(
        "the lengths differ: {} has {} elements and {} has {}; all four have one for each row",
        arguments[operands[0]], files.front().size(), arguments[operand], files.back().size())};
  }
  const io::Type type =
      inexact_type({files[0].type(), files[1].type(), files[2].type(), files[3].type()});
  with_arithmetic_type(type, [&]<class T>(T) {
    if constexpr (std::floating_point<T>) {
      const std::array rows{files[0].read<T>(), files[1].read<T>(), files[2].read<T>(),
                            files[3].read<T>()};
      io::Block<T> x{cube, rows[0].size()};
      solve_tridiagonal(cube, rows[0], rows[1], rows[2], rows[3], x);
      deliver(cube, arguments, x, {.type = type});
    }
  });
}

const Registration registration{{
    .name = "tridiagonal",
    .summary = "The solution of a tridiagonal system; LOWER[0] and the last of UPPER are unused",
    .operands = {operands.begin(), operands.end()},
    .options = {column_option, output_option},
    .example = "mpirun -n 8 xorcube tridiagonal lower.npy diagonal.npy upper.npy rhs.npy -o x.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
