#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

#include <xorcube/filter.hpp>

#include "arrays.hpp"
#include "recurrence_types.hpp"

namespace xorcube::cli {
namespace {

std::vector<Section> read_sections(const io::Reader& file, const std::string& name) {
  const io::Shape& shape = file.shape();
  if (shape.empty() || shape.size() > 2 || shape.back() != 6) {
    throw Error{fmt::format("{} has the shape ({}), but a filter has 6 numbers for each section",
                            name, fmt::join(shape, ", "))};
  }
  std::vector<double> numbers(file.size());
  file.read(0, numbers);
  std::vector<Section> sections(numbers.size() / 6);
  for (std::size_t i = 0; i < numbers.size(); ++i) sections[i / 6][i % 6] = numbers[i];
  return sections;
}

/// A complex signal passes through real sections as two channels.
template <class Range>
auto parts_of(Range& range) {
  using Real = decltype(std::real(ElementOf<Range>{}));
  return std::span{reinterpret_cast<Real*>(range.data()),
                   range.size() * (io::Complex<ElementOf<Range>> ? 2 : 1)};
}

/// This rank's whole rows.
template <class T>
io::Block<T> read_rows(Cube& cube, const io::Reader& input, std::size_t width) {
  const auto row_of = [&](std::uint64_t element) { return (element + width - 1) / width; };
  const io::Slice share = input.share();
  const std::uint64_t first = row_of(share.first);
  io::Block<T> block{cube, (row_of(share.first + share.count) - first) * width};
  input.read(first * width, block);
  return block;
}

void run(Cube& cube, const Arguments& arguments) {
  const bool zero_phase = arguments.has("zero-phase");
  if (zero_phase && (arguments.has("initial") || arguments.has("final"))) {
    throw UsageError{"--zero-phase has no --initial or --final state"};
  }
  const io::Reader sos{cube, arguments["sos"]};
  const std::vector<Section> sections = read_sections(sos, arguments["sos"]);
  const io::Reader input = open(cube, arguments, "IN");

  const io::Shape& shape = input.shape();
  io::Shape state_shape{sections.size(), 2};
  if (!shape.empty()) state_shape.insert(state_shape.end(), shape.begin() + 1, shape.end());
  const std::size_t width =
      std::reduce(state_shape.begin() + 2, state_shape.end(), std::uint64_t{1}, std::multiplies{});
  if (width == 0) throw Error{fmt::format("{} has no channels", arguments["IN"])};

  io::Type type = inexact_type({input.type(), sos.type()});
  std::optional<io::Reader> initial;
  if (arguments.has("initial")) {
    initial.emplace(cube, arguments["initial"]);
    if (initial->shape() != state_shape) {
      throw Error{fmt::format("{} has the shape ({}), but the filter's state has ({})",
                              arguments["initial"], fmt::join(initial->shape(), ", "),
                              fmt::join(state_shape, ", "))};
    }
    if (io::kind_of(initial->type()) == 'c') type = inexact_type({type, io::Type::complex64});
  }

  with_inexact_type(type, [&]<class T>(T) {
    std::vector<std::conditional_t<io::Complex<T>, std::complex<double>, double>> state(
        2 * sections.size() * width);
    if (initial) initial->read(0, state);
    io::Block<T> block = read_rows<T>(cube, input, width);
    const std::span samples = parts_of(block);
    const std::size_t channels = width * (io::Complex<T> ? 2 : 1);
    if (zero_phase) {
      filter_zero_phase(cube, sections, samples, samples, channels);
    } else {
      filter(cube, sections, samples, samples, {channels, parts_of(state)});
    }
    deliver(cube, arguments, block, {.shape = shape, .type = type});
    if (!arguments.has("final")) return;
    io::write(cube, arguments["final"], std::span{state}.first(cube.rank() == 0 ? state.size() : 0),
              {.shape = state_shape});
  });
}

const Registration registration{{
    .name = "filter",
    .summary = "A signal through second-order sections, as by scipy.signal.sosfilt",
    .operands = {"IN"},
    .options = {{"sos", "FILE", "a row b0, b1, b2, 1, a1, a2 for each section (required)"},
                {"zero-phase", nullptr, "filter forward and backward, as sosfiltfilt does"},
                {"initial", "FILE", "start from this state instead of from rest"},
                {"final", "FILE", "write the final state, to continue from in another file"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube filter recording.npy --sos lowpass.npy -o smooth.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
