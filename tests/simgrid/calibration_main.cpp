// Calibration must find the latency and bandwidth that smpirun.sh gives the simulated links.
#include <fmt/format.h>
#include <mpi.h>

#include <cmath>

#include <xorcube/calibrate.hpp>

namespace {

bool recovers_the_platform() {
  xorcube::Cube cube{MPI_COMM_WORLD};
  const xorcube::Calibration calibration = calibrate(cube, {.largest_bytes = 1 << 20});
  if (cube.rank() == 0) fmt::print("{}", to_text(calibration));

  const auto near = [](double found, double known) { return std::abs(found / known - 1) < 0.05; };
  const std::vector<xorcube::Link>& links = calibration.profile.links;
  return links.size() == 2 && near(links[0].tau, 0.3e-6) && near(links[0].bandwidth(), 10e9) &&
         near(links[1].tau, 1.5e-6) && near(links[1].bandwidth(), 12.5e9);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool recovered = recovers_the_platform();
  MPI_Finalize();
  return recovered ? 0 : 1;
}
