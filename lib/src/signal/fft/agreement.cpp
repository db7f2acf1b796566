#include "signal/fft/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include <xorcube/together.hpp>

#include "runtime/engine.hpp"
#include "signal/local_fft.hpp"

namespace xorcube::signal {

Cube shared(const Cube& cube) { return Cube{engine_of(cube).shared_from_this()}; }

Layout layout_of_blocks(Cube& cube, std::size_t block) {
  constexpr std::size_t longest = std::size_t{1} << 48;
  std::vector<std::size_t> counts(cube.size());
  cube.allgather(std::span{&block, 1}, counts);
  std::size_t total = 0;
  for (const std::size_t count : counts) {
    if (count > longest - total) throw Error{"fft: the array has more than 2^48 elements"};
    total += count;
  }
  return Layout{counts};
}

FftChoice agree_on_choice(Cube& cube, const FftLoad& load, const FftOptions& options) {
  const std::array<std::uint64_t, 5> own{load.length, load.width, load.scrambled,
                                         static_cast<std::uint64_t>(options.planning),
                                         std::hash<std::string_view>{}(options.algorithm)};
  auto first = own;
  cube.broadcast(first, Root{0});

  FftChoice choice;
  fail_together(cube, [&] {
    require_fftw();
    if (own != first) {
      throw Error{
          fmt::format("fft: rank {} asks for another kind of plan, or has other options, "
                      "than rank 0",
                      cube.rank())};
    }
    if (load.length == 0) throw Error{"fft: the array is empty"};
    if (cube.rank() != 0) return;
    const Engine& engine = engine_of(cube);
    choice = choose_fft(cube.settings().profile, engine.fabric().placement, engine.model(), load,
                        options.algorithm);
  });
  cube.broadcast(std::span{&choice, 1}, Root{0});
  return choice;
}

array::Fault check_lengths(std::size_t signal, std::size_t planned_signal, std::size_t spectrum,
                           std::size_t planned_spectrum) {
  if (signal != planned_signal) {
    return fmt::format("the signal has {} elements but the plan is for {}", signal, planned_signal);
  }
  if (spectrum == planned_spectrum) return std::nullopt;
  return fmt::format("the spectrum has {} elements but the plan is for {}", spectrum,
                     planned_spectrum);
}

void agree_to_run(Cube& cube, Direction direction, const array::Fault& fault) {
  constexpr unsigned forward = 1, backward = 2, faulty = 4;
  const unsigned own =
      (direction == Direction::forward ? forward : backward) | (fault ? faulty : 0);
  const unsigned all = cube.allreduce(own, std::bit_or{});
  if ((all & faulty) != 0) array::throw_fault(cube, "fft", fault);
  if (all != own) {
    throw Error{"fft: some ranks ask for the forward transform, and some for the inverse"};
  }
}

}  // namespace xorcube::signal
