#include "array/recurrence/stretches.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "kernels/recurrence.hpp"
#include "kernels/stream.hpp"

namespace xorcube::array {
namespace {

using kernels::tile_lanes;

/// Calls `work(kernels, T{})` for elements of this size.
template <class Work>
auto with_precision(const kernels::TileKernels& all, std::size_t element_size, Work work) {
  return element_size == sizeof(float) ? work(all.floats, float{}) : work(all.doubles, double{});
}

/// Room for `count` doubles that start a cache line, and for `in_front` more before them.
double* room_in(std::vector<double>& buffer, std::size_t in_front, std::size_t count) {
  constexpr std::size_t line = kernels::cache_line / sizeof(double);
  if (buffer.size() < in_front + count + line) buffer.resize(in_front + count + line);
  double* first = buffer.data() + in_front;
  return first + -(reinterpret_cast<std::uintptr_t>(first) / sizeof(double)) % line;
}

/// The states of several lanes, each of `size` numbers.
struct Lanes {
  std::span<double> numbers;
  std::size_t lanes;

  std::size_t size() const { return numbers.size() / lanes; }
  double& at(std::size_t k, std::size_t lane) const { return numbers[k * lanes + lane]; }

  double largest(std::size_t lane) const {
    double result = 0;
    for (std::size_t k = 0; k < size(); ++k) result = std::max(result, std::abs(at(k, lane)));
    return result;
  }

  std::vector<double> of(std::size_t lane) const {
    std::vector<double> state(size());
    for (std::size_t k = 0; k < state.size(); ++k) state[k] = at(k, lane);
    return state;
  }
};

/// Restarts each probe that has shrunk below 1, from a state that favours no direction.
void renew(Lanes probes) {
  for (std::size_t lane = 0; lane < probes.lanes; ++lane) {
    if (probes.largest(lane) >= 1) continue;
    for (std::size_t k = 0; k < probes.size(); ++k) probes.at(k, lane) = 1 / double(k + 1);
  }
}

/// Zeroes what is about to become subnormal, which would be slow. Returns whether any is left.
bool flush_small(std::span<double> numbers) {
  double left = 0;
  for (double& number : numbers) {
    number = std::abs(number) < 0x1p-900 ? 0 : number;
    left = number != 0 ? 1 : left;
  }
  return left != 0;
}

}  // namespace

Stretches::Stretches(const LinearSystem& system, const Signal& signal)
    : system_(system), signal_(signal), steps_(signal.in.count / system.width) {
  // Many channels fill the vectors by themselves, and short stretches do not repay their matrices.
  const bool cut = system.shape.channels < tile_lanes &&
                   steps_ / tile_lanes >= std::max<std::size_t>(16, 8 * system.shape.order);
  const std::size_t length =
      cut ? kernels::stretch_length(steps_, tile_lanes, system.width * signal.in.element_size) : 0;
  bands_ = {Band{0, length, tile_lanes},
            Band{length * tile_lanes, steps_ - length * tile_lanes, 1}};
}

std::size_t Stretches::tile_length(const Band& band) const {
  constexpr std::size_t tile_doubles = 1024;
  constexpr std::size_t unit = 8;
  // Growth that begins and is undone within one tile would escape the probes.
  if (system_.shape.per_step) return 32;
  return std::max(unit, tile_doubles / (system_.width * band.lanes) / unit * unit);
}

kernels::Strips Stretches::strips(const Band& band, std::size_t start, std::size_t width) const {
  const std::size_t steps = std::min(tile_length(band), band.length - start);
  const bool forward = signal_.direction == Direction::forward;
  const std::ptrdiff_t onward = forward ? width : -width;
  const std::size_t first = forward ? band.first + start : steps_ - (band.first + start + steps);
  return {first * width, onward * static_cast<std::ptrdiff_t>(band.length), steps * width,
          band.lanes, onward * static_cast<std::ptrdiff_t>(steps)};
}

Tile Stretches::load(const Band& band, std::size_t start) {
  const kernels::Strips inputs = strips(band, start, system_.width);
  Tile tile{room_in(values_, state_size() * band.lanes, inputs.count * band.lanes), nullptr,
            inputs.count / system_.width, band.lanes, signal_.direction};
  with_precision(kernels_, signal_.in.element_size, [&]<class T>(const auto& kernels, T) {
    kernels.load(static_cast<const T*>(signal_.in.data), inputs, tile.values);
    if (!system_.shape.per_step) return;
    const kernels::Strips factors = strips(band, start, system_.shape.order);
    double* coefficients = room_in(coefficients_, 0, factors.count * band.lanes);
    kernels.load(static_cast<const T*>(signal_.coefficients), factors, coefficients);
    tile.coefficients = coefficients;
  });
  return tile;
}

void Stretches::solve(const Band& band, double* states) {
  for (std::size_t start = 0; start < band.length; start += tile_length(band)) {
    const Tile tile = load(band, start);
    system_.advance(tile, states);
    with_precision(kernels_, signal_.in.element_size, [&]<class T>(const auto& kernels, T) {
      kernels.store(tile.values, strips(band, start, system_.width),
                    static_cast<T*>(signal_.out.data));
    });
  }
}

void Stretches::solve(std::span<const double> starts) {
  for (const Band& band : bands_) {
    if (band.length == 0) continue;
    std::vector<double> states(state_size() * band.lanes);
    for (std::size_t lane = 0; lane < band.lanes; ++lane) {
      for (std::size_t k = 0; k < state_size(); ++k) states[k * band.lanes + lane] = starts[k];
      starts = starts.subspan(state_size());
    }
    solve(band, states.data());
  }
}

void Stretches::solve_serially(std::span<double> state) { solve({0, steps_, 1}, state.data()); }

std::vector<Stretch> Stretches::summarise() {
  std::vector<Stretch> stretches;
  stretches.reserve(tile_lanes + 1);
  for (const Band& band : bands_) {
    if (band.length == 0) continue;
    system_.shape.per_step ? summarise_varying(band, stretches)
                           : summarise_constant(band, stretches);
  }
  return stretches;
}

std::vector<double> Stretches::offsets_of_last(const Band& band, std::size_t steps) {
  std::vector<double> states(state_size() * band.lanes);
  for (std::size_t start = band.length - steps; start < band.length; start += tile_length(band)) {
    system_.advance(load(band, start), states.data());
  }
  return states;
}

// A stable system forgets, so the last steps of a stretch may settle its final state. They do if
// all the inputs together, once they have decayed for that long, are far below its last digit.
std::vector<double> Stretches::constant_offsets(const Band& band) {
  constexpr double log2_worth_trying = -180;
  constexpr double log2_margin = 120;
  std::optional<double> log2_inputs;
  for (std::size_t level = 0; std::size_t{2} << level <= band.length; ++level) {
    const double log2_decay = powers_[level].log2_magnitude();
    if (!(log2_decay < log2_worth_trying)) continue;
    if (!log2_inputs) {
      log2_inputs = std::log2(
          with_precision(kernels_, signal_.in.element_size, [&]<class T>(const auto& kernels, T) {
            return kernels.sum_magnitudes(static_cast<const T*>(signal_.in.data), signal_.in.count);
          }));
    }
    const double negligible_beside = std::exp2(log2_decay + *log2_inputs + log2_margin);
    if (!std::isfinite(negligible_beside)) break;

    std::vector<double> states = offsets_of_last(band, std::size_t{1} << level);
    const Lanes columns{states, system_.shape.channels * band.lanes};
    bool settled = true;
    for (std::size_t column = 0; column < columns.lanes; ++column) {
      settled = settled && columns.largest(column) >= negligible_beside;
    }
    if (settled) return states;
  }
  return offsets_of_last(band, band.length);
}

Transition Stretches::constant_gain(std::size_t steps) {
  if (powers_.empty()) powers_.emplace_back(system_.step_matrix());
  Transition gain{Matrix::identity(system_.shape.order)};
  for (std::size_t level = 0; steps >> level != 0; ++level) {
    if (level == powers_.size()) powers_.push_back(powers_.back().then(powers_.back()));
    if ((steps >> level & 1) != 0) gain = gain.then(powers_[level]);
  }
  return gain;
}

void Stretches::summarise_constant(const Band& band, std::vector<Stretch>& stretches) {
  const Transition gain = constant_gain(band.length);
  std::vector<double> offsets = constant_offsets(band);
  for (std::size_t lane = 0; lane < band.lanes; ++lane) {
    stretches.push_back({gain, Lanes{offsets, band.lanes}.of(lane), {}});
  }
}

// Column j of the product of the companion matrices is where unit state j ends without input.
void Stretches::summarise_varying(const Band& band, std::vector<Stretch>& stretches) {
  const std::size_t order = system_.shape.order;
  const std::size_t size = order * band.lanes;
  std::vector<double> offsets(size), probes(size), units(order * size);
  for (std::size_t j = 0; j < order; ++j) {
    std::fill_n(&units[j * size + j * band.lanes], band.lanes, 1);
  }
  std::array<double, tile_lanes> inputs{}, peaks{}, from_start{}, anywhere{};

  bool units_remain = true;
  for (std::size_t start = 0; start < band.length; start += tile_length(band)) {
    const Tile tile = load(band, start);
    const kernels::Rows rows{tile.values, static_cast<std::ptrdiff_t>(band.lanes),
                             tile.steps * system_.width, band.lanes};
    const auto run = [&](double* state, std::array<double, tile_lanes>& largest) {
      system_.advance(tile, state);
      kernels_.raise_peaks(rows, largest.data());
    };
    const auto run_without_input = [&](double* state, std::array<double, tile_lanes>& largest) {
      std::fill_n(rows.first, rows.count * rows.columns, 0);
      run(state, largest);
    };
    kernels_.raise_peaks(rows, inputs.data());
    run(offsets.data(), peaks);
    renew({probes, band.lanes});
    run_without_input(probes.data(), anywhere);
    if (!units_remain) continue;
    for (std::size_t j = 0; j < order; ++j) run_without_input(&units[j * size], from_start);
    units_remain = flush_small(units);
  }

  for (std::size_t lane = 0; lane < band.lanes; ++lane) {
    Matrix gain{order, order};
    for (std::size_t j = 0; j < order; ++j) {
      for (std::size_t k = 0; k < order; ++k)
        gain(k, j) = {units[j * size + k * band.lanes + lane]};
    }
    stretches.push_back({Transition{std::move(gain)},
                         Lanes{offsets, band.lanes}.of(lane),
                         {inputs[lane], peaks[lane], from_start[lane], anywhere[lane]}});
  }
}

}  // namespace xorcube::array
