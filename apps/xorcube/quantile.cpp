#include <fmt/format.h>

#include <ranges>
#include <string_view>
#include <vector>

#include <xorcube/select.hpp>

#include "arrays.hpp"

namespace xorcube::cli {
namespace {

std::vector<double> fractions_of(const Arguments& arguments) {
  std::vector<double> fractions;
  for (const auto word : std::views::split(arguments["q"], ',')) {
    const std::string_view text{word.begin(), word.end()};
    const double fraction = to_number<double>(text).value_or(-1);
    if (!(fraction >= 0 && fraction <= 1)) {
      throw UsageError{fmt::format("--q takes numbers from 0 to 1, not '{}'", text)};
    }
    fractions.push_back(fraction);
  }
  if (fractions.empty()) throw UsageError{"--q takes at least one number"};
  return fractions;
}

void run(Cube& cube, const Arguments& arguments) {
  const std::vector<double> fractions = fractions_of(arguments);
  const io::Reader input = open(cube, arguments, "IN");
  std::vector<double> values;
  with_arithmetic_type(input.type(),
                       [&]<class T>(T) { values = quantiles(cube, input.read<T>(), fractions); });
  if (cube.rank() != 0) values.clear();
  deliver(cube, arguments, values, {});
}

const Registration registration{{
    .name = "quantile",
    .summary = "Quantiles of an array, as by numpy.quantile",
    .operands = {"IN"},
    .options = {{"q", "Q,...", "fractions from 0 to 1; 0.5 gives the median (required)"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube quantile latencies.npy --q 0.5,0.99",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
