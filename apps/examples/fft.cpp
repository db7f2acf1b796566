// Smooths a periodic signal by a circular convolution, whose spectra need not be put in order.
#include <cmath>
#include <complex>
#include <cstdio>
#include <vector>

#include <xorcube/fft.hpp>

constexpr int window = 5;

double sample(int j) { return std::sin(j / 40.0) + (j % 7 == 0 ? 1 : 0); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  constexpr int per_rank = 10'007;
  const int first = cube.rank() * per_rank, n = cube.size() * per_rank;

  std::vector<std::complex<double>> x(per_rank), weights(per_rank);
  for (int i = 0; i < per_rank; ++i) {
    x[i] = sample(first + i);
    weights[i] = first + i < window ? 1.0 / window : 0;
  }

  xorcube::Fft<double> plan{cube, x.size(), xorcube::FftOrder::scrambled};
  std::vector<std::complex<double>> spectrum(plan.spectrum_block()), gain(plan.spectrum_block());
  plan.forward(x, spectrum);
  plan.forward(weights, gain);
  for (std::size_t i = 0; i < spectrum.size(); ++i) spectrum[i] *= gain[i];
  plan.inverse(spectrum, x);

  bool right = true;
  for (int i = 0; i < per_rank; ++i) {
    double serial = 0;
    for (int lag = 0; lag < window; ++lag) serial += sample((first + i - lag + n) % n) / window;
    right = right && std::abs(x[i] - serial) < 1e-12;
  }
  if (cube.rank() == 0) std::printf("%d points smoothed; the first is %.6f\n", n, x[0].real());
  MPI_Finalize();
  return right ? 0 : 1;
}
