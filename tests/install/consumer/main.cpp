// Writes 1, 2, … 2p to a file, reads it back, and prints the sum. Given an argument, it takes the
// sum from a Fourier transform.
#include <array>
#include <complex>
#include <cstdio>
#include <vector>

#include <xorcube/fft.hpp>
#include <xorcube/io.hpp>
#include <xorcube/xorcube.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};

  xorcube::io::write(cube, "counting.npy", std::array{2 * cube.rank() + 1, 2 * cube.rank() + 2});
  const auto block = xorcube::io::Reader{cube, "counting.npy"}.read<double>();
  double sum = 0;
  if (argc == 1) {
    sum = xorcube::exact_sum(cube, block);
  } else {
    std::vector<std::complex<double>> spectrum(block.size());
    xorcube::Fft<double>{cube, block.size()}.forward(block, spectrum);
    sum = spectrum[0].real();
  }

  if (cube.rank() == 0) std::printf("%g\n", sum);
  MPI_Finalize();
}
