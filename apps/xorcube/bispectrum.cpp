#include <span>

#include <xorcube/bispectrum.hpp>

#include "higher_order.hpp"

namespace xorcube::cli {
namespace {

double sample_rate_of(const Arguments& arguments) {
  return arguments.has("sample-rate") ? number_option<double>(arguments, "sample-rate") : 1;
}

signal::BispectrumOptions bispectrum_options(const Arguments& arguments) {
  using signal::LagWindow;
  if (!arguments.has("max-lag")) throw UsageError{"--max-lag is required"};
  signal::BispectrumOptions options{
      .max_lag = *count_option(arguments, "max-lag"),
      .window = named_option<LagWindow>(arguments, "window",
                                        {{"parzen", LagWindow::parzen},
                                         {"sasaki", LagWindow::sasaki},
                                         {"rectangular", LagWindow::rectangular}}),
      .frequencies = count_option(arguments, "points"),
      .sample_rate = sample_rate_of(arguments)};
  read_estimator(arguments, options);
  return options;
}

signal::BicoherenceOptions bicoherence_options(const Arguments& arguments) {
  for (const char* name : {"window", "points", "unbiased", "algorithm", "summation"}) {
    if (arguments.has(name)) throw UsageError{fmt::format("--bicoherence has no --{}", name)};
  }
  std::optional<std::uint64_t> segment = count_option(arguments, "segment");
  if (segment.has_value() == arguments.has("max-lag")) {
    throw UsageError{
        "--bicoherence takes either --segment, or --max-lag for the bispectrum's axes"};
  }
  if (!segment) segment = signal::frequency_count({.max_lag = *count_option(arguments, "max-lag")});
  return {*segment, count_option(arguments, "overlap"), sample_rate_of(arguments)};
}

template <class T>
void deliver_grid(Cube& cube, const Arguments& arguments, const signal::FrequencyGrid<T>& grid) {
  const std::size_t n = grid.frequencies.size();
  if (arguments.has("plot")) io::write_text(cube, arguments["plot"], signal::draw(cube, grid));
  if (arguments.has("axis")) {
    io::write(cube, arguments["axis"], std::span{grid.frequencies}.first(cube.rank() == 0 ? n : 0));
  }
  deliver(cube, arguments, grid.values, {.shape = io::Shape{n, n}});
}

void run(Cube& cube, const Arguments& arguments) {
  for (const char* name : {"plot", "axis"}) require_own_file(arguments, name);
  if (arguments.has("plot") && arguments.find("axis") == arguments["plot"]) {
    throw UsageError{"--plot and --axis need a file each"};
  }
  const auto read = [&](const auto& options) {
    const io::Reader input = open_signal(cube, arguments);
    signal::require_room(cube, input.size(), options);
    return input.read<double>();
  };
  if (arguments.has("bicoherence")) {
    const signal::BicoherenceOptions options = bicoherence_options(arguments);
    return deliver_grid(cube, arguments, signal::bicoherence(cube, read(options), options));
  }
  const signal::BispectrumOptions options = bispectrum_options(arguments);
  deliver_grid(cube, arguments, signal::bispectrum(cube, read(options), options));
}

const Registration registration{{
    .name = "bispectrum",
    .summary = "The bispectrum or the bicoherence of a signal",
    .operands = {"IN"},
    .options = with_shared_options(
        {{"max-lag", "L", "the largest lag of the cumulants (required)"},
         {"window", "NAME", "the lag window: parzen (the default), sasaki or rectangular"},
         {"points", "N", "on each axis; the first power of two above 2L unless given"},
         {"bicoherence", nullptr,
          "the squared bicoherence, from segments of N samples that overlap by half"},
         {"sample-rate", "R", "for the axes; 1 unless given"},
         {"axis", "FILE", "also write the frequencies, as numpy.fft.fftfreq orders them"},
         {"plot", "FILE", "also draw a heat map, as SVG"}}),
    .example = "mpirun -n 8 xorcube bispectrum signal.npy --max-lag 63 --plot b.svg -o b.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
