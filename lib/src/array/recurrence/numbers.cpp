// Recurrences in real and complex numbers. A complex one is a real one of twice the order.
#include <xorcube/recurrence.hpp>

#include <algorithm>
#include <vector>

#include "array/recurrence/first_order.hpp"
#include "array/recurrence/system.hpp"
#include "kernels/recurrence_tile.hpp"

namespace xorcube::array {
namespace {

/// The state is the latest values, oldest first, just as they lie in a tile.
class Recurrence final : public LinearSystem {
 public:
  /// `parts` is 2 for complex numbers. `constants` is empty if the coefficients vary.
  Recurrence(std::size_t order, std::size_t parts, std::vector<double> constants)
      : LinearSystem({order * parts, 1, constants.empty()}, parts),
        constants_(std::move(constants)) {}

  using LinearSystem::advance;

  void advance(const Tile& tile, double* state, kernels::Traffic& traffic) const override {
    const std::size_t state_size = shape.order * tile.lanes;
    const std::size_t rows = tile.steps * width;
    std::copy_n(state, state_size, tile.values - state_size);
    kernels_.run_taps({shape.per_step ? tile.coefficients : constants_.data(), shape.order / width,
                       width == 2, shape.per_step},
                      {tile.values, static_cast<std::ptrdiff_t>(tile.lanes), rows, tile.lanes},
                      traffic);
    std::copy_n(tile.values + rows * tile.lanes - state_size, state_size, state);
  }

  /// The companion matrix. Its entries are the coefficients themselves, so a step finds them
  /// exactly.
  Matrix step_matrix() const override {
    Matrix companion{shape.order, shape.order};
    std::vector<double> room(shape.order + width), state(shape.order);
    for (std::size_t j = 0; j < shape.order; ++j) {
      std::ranges::fill(room, 0);
      std::ranges::fill(state, 0);
      state[j] = 1;
      advance({&room[shape.order], nullptr, 1, 1, Direction::forward}, state.data());
      for (std::size_t k = 0; k < shape.order; ++k) companion(k, j) = {state[k]};
    }
    return companion;
  }

 private:
  const kernels::TileKernels& kernels_ = kernels::tile_kernels();
  std::vector<double> constants_;
};

template <class T>
void solve_as_system(Cube& cube, Coefficients<T> a, std::span<const T> b,
                     std::span<const T> initial, std::span<T> x, std::uint64_t total_steps) {
  using Real = decltype(std::real(T{}));
  constexpr std::size_t parts = std::is_same_v<T, Real> ? 1 : 2;
  const auto append = [](std::vector<double>& numbers, T value) {
    numbers.push_back(std::real(value));
    if (parts == 2) numbers.push_back(std::imag(value));
  };
  std::vector<double> constants, state;
  for (std::size_t lag = 0; lag < initial.size(); ++lag) {
    if (!a.per_step) append(constants, a.values[lag]);
    append(state, initial[initial.size() - 1 - lag]);
  }
  const Signal signal{{b.data(), parts * b.size(), sizeof(Real)},
                      {x.data(), parts * x.size(), sizeof(Real)},
                      a.values.data()};
  run_system(cube, Recurrence{initial.size(), parts, std::move(constants)}, signal, total_steps,
             state);
}

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

template <RecurrenceNumber T>
void solve_recurrence(Cube& cube, Coefficients<T> a, std::span<const T> b,
                      std::span<const T> initial, std::span<T> x) {
  const array::Fault fault = array::check_recurrence(
      {input_block(a.values), a.per_step, input_block(b), input_block(initial), output_block(x)});
  const std::uint64_t total_steps = array::count_steps(cube, "solve_recurrence", fault,
                                                       {initial.size(), 1, a.per_step}, b.size());
  if (initial.size() == 1) {
    kernels::Steps<T> steps{a.values.data(), std::nullopt, b.data(), b.size()};
    if (!a.per_step) steps.constant = a.values[0];
    return array::solve_first_order(cube, steps, initial[0], x.data());
  }
  array::solve_as_system(cube, a, b, initial, x, total_steps);
}

#define XORCUBE_INSTANTIATE(T)                                                                   \
  template void solve_recurrence(Cube&, Coefficients<T>, std::span<const T>, std::span<const T>, \
                                 std::span<T>)

XORCUBE_INSTANTIATE(float);
XORCUBE_INSTANTIATE(double);
XORCUBE_INSTANTIATE(std::complex<float>);
XORCUBE_INSTANTIATE(std::complex<double>);

}  // namespace xorcube::detail
