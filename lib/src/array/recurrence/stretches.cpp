#include "array/recurrence/stretches.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/recurrence.hpp"
#include "kernels/stream.hpp"

namespace xorcube::array {
namespace {

using kernels::tile_lanes;

constexpr std::size_t line_doubles = kernels::cache_line / sizeof(double);

/// Calls `work(kernels, T{})` for elements of this size.
template <class Work>
auto with_precision(const kernels::TileKernels& all, std::size_t element_size, Work work) {
  return element_size == sizeof(float) ? work(all.floats, float{}) : work(all.doubles, double{});
}

/// Room for `count` doubles that start a cache line, and for `in_front` more before them.
double* room_in(std::vector<double>& buffer, std::size_t in_front, std::size_t count) {
  if (buffer.size() < in_front + count + line_doubles)
    buffer.resize(in_front + count + line_doubles);
  double* first = buffer.data() + in_front;
  return first + -(reinterpret_cast<std::uintptr_t>(first) / sizeof(double)) % line_doubles;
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

/// Returns whether any is left.
bool flush_small(std::span<double> numbers) {
  double left = 0;
  for (double& number : numbers) {
    number = std::abs(number) < kernels::smallest_gain ? 0 : number;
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
  const std::size_t step_bytes = system.width * signal.in.element_size;
  const std::size_t unit = kernels::worth_streaming(steps_ * step_bytes) ? line_doubles : 1;
  const std::size_t length =
      cut ? kernels::stretch_length(steps_, tile_lanes, step_bytes, unit) : 0;
  bands_ = {Band{0, length, tile_lanes},
            Band{length * tile_lanes, steps_ - length * tile_lanes, 1}};
}

std::size_t Stretches::tile_length(const Band& band) const {
  constexpr std::size_t tile_doubles = 1024;

  // Growth that begins and is undone within one tile would escape the probes.
  if (system_.shape.per_step) return 32;
  return std::max<std::size_t>(1, tile_doubles / (system_.width * band.lanes * line_doubles)) *
         line_doubles;
}

kernels::Strips Stretches::strips(const Band& band, std::size_t start, std::size_t width) const {
  const std::size_t steps =
      start < band.lead ? band.lead : std::min(tile_length(band), band.length - start);
  const bool forward = signal_.direction == Direction::forward;
  const std::ptrdiff_t onward = forward ? width : -width;
  const std::size_t first = forward ? band.first + start : steps_ - (band.first + start + steps);
  return {first * width, onward * static_cast<std::ptrdiff_t>(band.length), steps * width,
          band.lanes};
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

/// The cache lines of a whole tile, in bytes from its first input. None if the block is in cache.
std::vector<std::ptrdiff_t> Stretches::lines_of_tile(const Band& band, bool with_output) const {
  constexpr std::size_t stays_in_cache = 512 << 10;
  const auto size = static_cast<std::ptrdiff_t>(signal_.in.element_size);
  if (band.lanes == 1 || signal_.in.count * size <= stays_in_cache) return {};
  const kernels::Strips inputs = strips(band, 0, system_.width);
  const std::ptrdiff_t bytes = inputs.count * size;
  const std::ptrdiff_t to_output = reinterpret_cast<std::uintptr_t>(signal_.out.data) -
                                   reinterpret_cast<std::uintptr_t>(signal_.in.data);
  std::vector<std::ptrdiff_t> lines;
  for (std::size_t lane = 0; lane < band.lanes; ++lane) {
    const std::ptrdiff_t first = lane * inputs.spacing * size;
    for (std::ptrdiff_t line = first; line < first + bytes; line += kernels::cache_line) {
      lines.push_back(line);
      if (with_output && to_output != 0) lines.push_back(line + to_output);
    }
  }
  return lines;
}

/// The steps after which every stretch's output starts a cache line, if it is to bypass the caches.
std::optional<std::size_t> Stretches::lead_for_streaming(const Band& band) const {
  const auto [out, count, element_size] = signal_.out;
  if (band.lanes == 1 || element_size != sizeof(double) || out == signal_.in.data ||
      signal_.direction == Direction::backward || !kernels::worth_streaming(count * element_size)) {
    return std::nullopt;
  }
  for (std::size_t lead = 0; lead < line_doubles; ++lead) {
    const auto address =
        reinterpret_cast<std::uintptr_t>(out) + lead * system_.width * element_size;
    if (address % kernels::cache_line == 0) return lead;
  }
  return std::nullopt;
}

void Stretches::store(const Tile& tile, const kernels::Strips& place) const {
  with_precision(kernels_, signal_.in.element_size, [&]<class T>(const auto& kernels, T) {
    kernels.store(tile.values, place, static_cast<T*>(signal_.out.data));
  });
}

void Stretches::run(Band band, double* states, bool writes) {
  using kernels::Traffic;
  const std::optional<std::size_t> lead = writes ? lead_for_streaming(band) : std::nullopt;
  const std::vector<std::ptrdiff_t> lines = lines_of_tile(band, writes && !lead);
  const std::size_t whole = tile_length(band);
  const std::size_t onward = signal_.direction == Direction::forward ? 1 : -1;
  const auto address = [&](const void* array, std::size_t index) {
    return reinterpret_cast<std::uintptr_t>(array) + index * signal_.in.element_size;
  };
  band.lead = lead.value_or(0);
  Traffic traffic{.end = lines.data() + lines.size(),
                  .share = lines.size() * Traffic::whole_line / whole / system_.loops_per_step()};

  for (std::size_t start = 0; start < band.length;) {
    const kernels::Strips place = strips(band, start, system_.width);
    const Tile tile = load(band, start);
    if (trust_ && band.lanes > 1 && start <= trust_->step && trust_->step < start + tile.steps) {
      trust_->seen = kernels_.doubles.sum_magnitudes(states, state_size() * band.lanes) +
                     kernels_.doubles.sum_magnitudes(tile.values, place.count * place.lanes);
    }
    traffic.next = lines.data();
    traffic.in = address(signal_.in.data, place.first + onward * place.count);
    traffic.due = 0;
    system_.advance(tile, states, traffic);
    kernels_.finish(traffic);
    start += tile.steps;

    traffic.outgoing = nullptr;
    if (lead && tile.steps == whole && start < band.length) {
      double* const staged = room_in(outgoing_, 0, place.count * place.lanes);
      const auto spacing = static_cast<std::ptrdiff_t>(place.count);
      kernels_.doubles.store(tile.values, {0, spacing, place.count, place.lanes}, staged);
      traffic.outgoing = staged;
      traffic.out = address(signal_.out.data, place.first);
    } else if (writes) {
      store(tile, place);
    }
  }
  if (lead) kernels::finish_streaming();
}

std::vector<double> Stretches::run_all(std::span<const double> starts, bool writes) {
  std::vector<double> ends;
  ends.reserve(starts.size());
  for (const Band& band : bands_) {
    if (band.length == 0) continue;
    std::vector<double> states(state_size() * band.lanes);
    const auto transposed = [&](std::size_t i) -> double& {
      return Lanes{states, band.lanes}.at(i % state_size(), i / state_size());
    };
    for (std::size_t i = 0; i < states.size(); ++i) transposed(i) = starts[ends.size() + i];
    run(band, states.data(), writes);
    for (std::size_t i = 0; i < states.size(); ++i) ends.push_back(transposed(i));
  }
  return ends;
}

std::vector<double> Stretches::ends(std::span<const double> starts) {
  return run_all(starts, false);
}

bool Stretches::solve(std::span<const double> starts) {
  run_all(starts, true);
  return !trust_ || trust_->seen <= trust_->allowed;
}

void Stretches::solve_serially(std::span<double> state) { run({0, steps_, 1}, state.data(), true); }

std::vector<Stretch> Stretches::summarise(bool on_trust) {
  trust_.reset();
  std::vector<Stretch> stretches;
  stretches.reserve(tile_lanes + 1);
  for (const Band& band : bands_) {
    if (band.length == 0) continue;
    system_.shape.per_step ? summarise_varying(band, stretches)
                           : summarise_constant(band, on_trust && band.lanes > 1, stretches);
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

double Stretches::sum_of_inputs(const Band& band) const {
  const std::size_t steps = band.length * band.lanes;
  const bool forward = signal_.direction == Direction::forward;
  const std::size_t first = forward ? band.first : steps_ - band.first - steps;
  return with_precision(kernels_, signal_.in.element_size, [&]<class T>(const auto& kernels, T) {
    return kernels.sum_magnitudes(static_cast<const T*>(signal_.in.data) + first * system_.width,
                                  steps * system_.width);
  });
}

// A stable system forgets, so the last steps of a stretch may settle its final state. They do if
// all the inputs together, once they have decayed for that long, are far below its last digit.
std::vector<double> Stretches::constant_offsets(const Band& band, bool on_trust) {
  constexpr double log2_worth_trying = -180;
  constexpr double log2_margin = 120;
  std::optional<double> inputs;
  for (std::size_t level = 0; std::size_t{2} << level <= band.length; ++level) {
    const double log2_decay = powers_[level].log2_magnitude();
    if (!(log2_decay < log2_worth_trying)) continue;

    std::vector<double> states = offsets_of_last(band, std::size_t{1} << level);
    const Lanes columns{states, system_.shape.channels * band.lanes};
    double smallest = HUGE_VAL;
    for (std::size_t column = 0; column < columns.lanes; ++column) {
      smallest = std::min(smallest, columns.largest(column));
    }
    const double log2_smallest =
        std::log2(std::max(smallest, std::numeric_limits<double>::denorm_min()));
    const double allowed = std::exp2(std::min(log2_smallest - log2_margin - log2_decay, 1000.0));
    // A silent stretch says nothing of how large the inputs are.
    if (on_trust && smallest > 0) {
      trust_ = Trust{band.length - (std::size_t{1} << level), allowed};
      return states;
    }
    if (!inputs) inputs = sum_of_inputs(band);
    if (*inputs <= allowed) return states;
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

void Stretches::summarise_constant(const Band& band, bool on_trust,
                                   std::vector<Stretch>& stretches) {
  const Transition gain = constant_gain(band.length);
  std::vector<double> offsets = constant_offsets(band, on_trust);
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
