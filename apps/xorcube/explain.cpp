#include <xorcube/explain.hpp>

#include "arrays.hpp"
#include "machine.hpp"

namespace xorcube::cli {
namespace {

void run(Cube& cube, const Arguments& arguments) {
  const std::string& operation = arguments["OPERATION"];
  const auto ranks = static_cast<int>(count_option(arguments, "ranks", 1, most_predicted_ranks));
  const std::size_t bytes =
      operation == "barrier" ? 0 : count_option(arguments, "bytes", 0, std::uint64_t{1} << 40);
  const Machine machine = machine_of(cube, arguments);
  ExplainOptions options{.exact = arguments.has("exact"),
                         .algorithm = arguments.find("algorithm").value_or("")};
  if (arguments.has("by")) {
    if (operation != "shift") throw UsageError{"--by is only for shift"};
    options.distance = number_option<std::int64_t>(arguments, "by");
  }
  const Explanation explanation =
      usage_checked([&] { return explain(operation, ranks, bytes, machine, options); });
  answer(cube, arguments, to_text(explanation), [&] { return to_svg(explanation); });
}

const Registration registration{{
    .name = "explain",
    .summary = "Each algorithm's predicted time for a collective, the winner and its rounds",
    .operands = {"OPERATION"},
    .options = with_machine_options(
        {{"ranks", "P", "the number of ranks, up to 2^20 (required)"},
         {"bytes", "N", "the length of the vector, or of one rank's block (required)"},
         {"by", "K", "the distance of a shift; 1 unless given"},
         {"exact", nullptr, "the operator is exact in any order, as on integers"},
         {"algorithm", "NAME", "show this one's rounds instead of the winner's"}}),
    .example = "xorcube explain allreduce --ranks 16 --ranks-per-node 4 --bytes 1e6 --plot a.svg",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
