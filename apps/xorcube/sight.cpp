#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include <xorcube/sight.hpp>

#include "arrays.hpp"

namespace xorcube::cli {
namespace {

std::vector<std::int64_t> parse_indices(std::string_view text) {
  std::vector<std::int64_t> indices;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const auto index = to_number<std::int64_t>(text.substr(begin, end - begin));
    if (!index) throw UsageError{fmt::format("--from takes I or I,J, not '{}'", text)};
    indices.push_back(*index);
    begin = end + 1;
  }
  return indices;
}

/// The index in the flattened array. As in NumPy, a negative one counts from the end of its axis.
std::uint64_t observer_of(const Arguments& arguments, const io::Shape& shape) {
  if (!arguments.has("from")) return 0;
  const std::vector<std::int64_t> indices = parse_indices(arguments["from"]);
  if (indices.size() != shape.size()) {
    throw UsageError{shape.size() == 1 ? "on a profile, --from takes one index"
                                       : "on a map, --from takes a row and a column, as I,J"};
  }
  std::uint64_t observer = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::uint64_t index = indices[axis] + (indices[axis] < 0 ? shape[axis] : 0);
    if (index >= shape[axis]) {
      throw Error{fmt::format("--from {} lies outside {}, whose shape is {}", arguments["from"],
                              arguments["IN"], fmt::join(shape, " by "))};
    }
    observer = observer * shape[axis] + index;
  }
  return observer;
}

void run(Cube& cube, const Arguments& arguments) {
  Outlook outlook;
  if (arguments.has("height")) outlook.height = number_option<double>(arguments, "height");
  const io::Reader input = open(cube, arguments, "IN");
  const io::Shape& shape = input.shape();
  if (shape.size() != 1 && shape.size() != 2) {
    throw Error{fmt::format("{} has {} dimensions, but a profile has 1 and a map has 2",
                            arguments["IN"], shape.size())};
  }
  if (shape.size() == 2) outlook.columns = shape[1];
  outlook.observer = observer_of(arguments, shape);

  with_arithmetic_type(input.type(), [&]<class T>(T) {
    const io::Block<T> heights = input.read<T>();
    io::Block<bool> visible{cube, heights.size()};
    line_of_sight(cube, heights, visible, outlook);
    if (arguments.has("plot")) {
      io::write_text(cube, arguments["plot"], draw_sight(cube, heights, visible, outlook));
    }
    deliver(cube, arguments, visible, {.shape = shape});
  });
}

const Registration registration{{
    .name = "sight",
    .summary = "Which points of a profile or a terrain map an observer sees",
    .operands = {"IN"},
    .options = {{"from", "I[,J]",
                 "the observer's index, or row and column; the first unless given"},
                {"height", "H", "of the eye above the ground; 0 unless given"},
                {"plot", "FILE", "also draw the result, as SVG"},
                column_option,
                output_option},
    .example =
        "mpirun -n 8 xorcube sight map.npy --from 180,200 --height 30 --plot view.svg -o view.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
