#include <xorcube/predict.hpp>

#include "arrays.hpp"
#include "machine.hpp"

namespace xorcube::cli {
namespace {

void run(Cube& cube, const Arguments& arguments) {
  const std::uint64_t elements = count_option(arguments, "elements", 1, std::uint64_t{1} << 60);
  const Machine machine = machine_of(cube, arguments);
  PredictOptions options;
  if (arguments.has("efficiency")) {
    options.efficiency = number_option<double>(arguments, "efficiency");
  }
  const Prediction prediction =
      usage_checked([&] { return predict(arguments["OPERATION"], elements, machine, options); });
  answer(cube, arguments, to_text(prediction), [&] { return to_svg(prediction); });
}

const Registration registration{{
    .name = "predict",
    .summary = "Time, speed-up and efficiency of an array algorithm, such as sum, against p",
    .operands = {"OPERATION"},
    .options =
        with_machine_options({{"elements", "N", "the length of the array of doubles (required)"},
                              {"efficiency", "E", "the efficiency to hold; 0.5 unless given"}}),
    .example = "xorcube predict sum --elements 1e9 --profile profile.json --plot sum.svg",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
