#include <complex>
#include <string>

#include <xorcube/fft.hpp>

#include "arrays.hpp"
#include "recurrence_types.hpp"

namespace xorcube::cli {
namespace {

template <class T>
void transform(Cube& cube, const Arguments& arguments, const io::Reader& input) {
  const std::string algorithm = arguments.find("algorithm").value_or("");
  io::Block<std::complex<T>> block = input.read<std::complex<T>>();
  // A single run never repays the time that it takes to measure plans.
  if (arguments.has("inverse")) {
    ifft(cube, block, block, {algorithm});
  } else {
    fft(cube, block, block, {algorithm});
  }
  deliver(cube, arguments, block, {});
}

void run(Cube& cube, const Arguments& arguments) {
  const io::Reader input = open(cube, arguments, "IN");
  const bool single = io::widens(inexact_type({input.type()}), io::Type::complex64);
  (single ? transform<float> : transform<double>)(cube, arguments, input);
}

const Registration registration{{
    .name = "fft",
    .summary = "The discrete Fourier transform of an array of any length, as by numpy.fft.fft",
    .operands = {"IN"},
    .options = {{"inverse", nullptr, "transform back and divide by the length, as numpy.fft.ifft"},
                {"algorithm", "NAME", "butterflies, transpose or gather"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube fft signal.npy -o spectrum.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
