// A customer leaves a queue at max(arrival, the previous departure) + service. That is a linear
// recurrence once max is the sum and + the product.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

#include <xorcube/xorcube.hpp>

struct MaxPlus {
  double zero() const { return -HUGE_VAL; }
  double one() const { return 0; }
  double add(double x, double y) const { return std::max(x, y); }
  double multiply(double x, double y) const { return x + y; }
};

double arrival(int customer) { return 60.0 * customer; }
double service(int customer) { return std::round(59 + 30 * std::sin(customer / 47.0)); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  constexpr int per_rank = 10'000;
  const int first = cube.rank() * per_rank;

  std::vector<double> services(per_rank), departures(per_rank);
  for (int i = 0; i < per_rank; ++i) {
    services[i] = service(first + i);
    departures[i] = arrival(first + i) + services[i];  // if there is no wait
  }
  xorcube::solve_recurrence(cube, xorcube::per_step(services), departures, std::array{0.0},
                            departures, MaxPlus{});

  bool right = true;
  double serial = 0;
  double longest_stay = 0;
  for (int customer = 0; customer < first + per_rank; ++customer) {
    serial = std::max(arrival(customer), serial) + service(customer);
    if (customer < first) continue;
    right = right && departures[customer - first] == serial;
    longest_stay = std::max(longest_stay, departures[customer - first] - arrival(customer));
  }
  longest_stay = cube.allreduce(longest_stay, xorcube::max);
  if (cube.rank() == 0) std::printf("the longest stay is %.0f s\n", longest_stay);
  MPI_Finalize();
  return right ? 0 : 1;
}
