#include <xorcube/filter.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "array/recurrence/system.hpp"
#include "kernels/recurrence_tile.hpp"

namespace xorcube::array {
namespace {

using Sections = std::span<const Section>;

/// Each section keeps two numbers, as in the transposed direct form II.
class Cascade final : public LinearSystem {
 public:
  Cascade(Sections sections, std::size_t channels)
      : LinearSystem({2 * sections.size(), channels}, channels), sections_(sections) {}

  std::size_t state_size() const { return shape.order * shape.channels; }

  std::size_t loops_per_step() const override { return sections_.size() * width; }

  using LinearSystem::advance;

  void advance(const Tile& tile, double* state, kernels::Traffic& traffic) const override {
    const std::size_t columns = width * tile.lanes;
    kernels::Rows rows{tile.values, static_cast<std::ptrdiff_t>(columns), tile.steps, columns};
    if (tile.direction == Direction::backward) {
      rows.first += (tile.steps - 1) * columns;
      rows.stride = -rows.stride;
    }
    for (const Section& section : sections_) {
      kernels_.run_section(section, rows, state, traffic);
      state += 2 * columns;
    }
  }

  /// Filters a few whole rows in place, on this rank alone.
  void advance(std::span<double> rows, Direction direction, std::span<double> state) const {
    advance({rows.data(), nullptr, rows.size() / width, 1, direction}, state.data());
  }

  Matrix step_matrix() const override {
    const Matrix before = Matrix::identity(shape.order);
    Matrix after{shape.order, shape.order};
    for (std::size_t j = 0; j < shape.order; ++j) {
      Precise x;
      for (std::size_t k = 0; k < shape.order; k += 2) {
        const auto [b0, b1, b2, a0, a1, a2] = sections_[k / 2];
        const Precise y = multiply_add({b0}, x, before(k, j));
        after(k, j) = multiply_add({-a1}, y, multiply_add({b1}, x, before(k + 1, j)));
        after(k + 1, j) = multiply_add({-a2}, y, multiply_add({b2}, x, {}));
        x = y;
      }
    }
    return after;
  }

  /// The state in which an endless repetition of `row` leaves the filter.
  std::vector<double> steady_state(std::span<const double> row) const {
    std::vector<double> state;
    double x = 1;
    for (const auto& [b0, b1, b2, a0, a1, a2] : sections_) {
      const double y = x * (b0 + b1 + b2) / (a0 + a1 + a2);
      for (const double unit : {y - b0 * x, b2 * x - a2 * y}) {
        for (const double level : row) state.push_back(unit * level);
      }
      x = y;
    }
    return state;
  }

 private:
  const kernels::TileKernels& kernels_ = kernels::tile_kernels();
  Sections sections_;
};

Fault check_filter(Sections sections, InputBlock in, OutputBlock out, std::size_t channels) {
  if (sections.empty()) return "the filter has no sections";
  for (std::size_t i = 0; i < sections.size(); ++i) {
    if (sections[i][3] != 1) {
      return fmt::format("section {} has a0 = {}, but a section is b0, b1, b2, 1, a1, a2", i,
                         sections[i][3]);
    }
  }
  if (channels == 0 || in.count % channels != 0) {
    return fmt::format("{} samples are not whole rows of {} channels", in.count, channels);
  }
  return check_blocks(in, out);
}

Fault check_steady_state(Sections sections) {
  for (std::size_t i = 0; i < sections.size(); ++i) {
    if (sections[i][3] + sections[i][4] + sections[i][5] == 0) {
      return fmt::format("section {} has a pole at 1, and so no steady state to start from", i);
    }
  }
  return std::nullopt;
}

/// Three times the taps of the whole filter, of which a first-order section has one fewer.
std::size_t padding_for(Sections sections) {
  const auto zeros_at = [&](std::size_t k) {
    return std::ranges::count_if(sections, [k](const Section& section) { return section[k] == 0; });
  };
  return 3 * (2 * sections.size() + 1 - std::min(zeros_at(2), zeros_at(5)));
}

/// The rows that precede the signal and then those that follow it, on every rank: its mirror images
/// through its first and its last point.
std::vector<double> odd_extensions(Cube& cube, InputBlock in, std::size_t channels,
                                   std::uint64_t total_rows, std::size_t padding) {
  const std::uint64_t own_rows = in.count / channels;
  const std::uint64_t first = cube.exscan(own_rows, std::uint64_t{0}, std::plus{});
  std::vector<double> extensions(2 * padding * channels);
  const auto add = [&](std::size_t to, double factor, std::uint64_t row) {
    if (row < first || row >= first + own_rows) return;
    for (std::size_t c = 0, i = (row - first) * channels; c < channels; ++c, ++i) {
      extensions[to * channels + c] +=
          factor * (in.element_size == sizeof(float) ? detail::load_at<float>(in.data, i)
                                                     : detail::load_at<double>(in.data, i));
    }
  };
  for (std::size_t i = 0; i < padding; ++i) {
    add(i, 2, 0);
    add(i, -1, padding - i);
    add(padding + i, 2, total_rows - 1);
    add(padding + i, -1, total_rows - 2 - i);
  }
  cube.allreduce(extensions, extensions, std::plus{});
  return extensions;
}

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

void filter(Cube& cube, std::span<const Section> sections, InputBlock in, OutputBlock out,
            const FilterOptions& options) {
  const array::Cascade cascade{sections, options.channels};
  array::Fault fault = array::check_filter(sections, in, out, options.channels);
  if (!fault && !options.state.empty() && options.state.size() != cascade.state_size()) {
    fault =
        fmt::format("the state has {} numbers, but {} sections and {} channels call for {}",
                    options.state.size(), sections.size(), options.channels, cascade.state_size());
  }
  const std::uint64_t rows =
      array::count_steps(cube, "filter", fault, cascade.shape, in.count) / options.channels;

  std::vector<double> state{options.state.begin(), options.state.end()};
  state.resize(cascade.state_size());
  array::run_system(cube, cascade, {in, out}, rows, state);
  cube.broadcast(state, Root{cube.size() - 1});
  std::copy_n(state.begin(), options.state.size(), options.state.begin());
}

void filter_zero_phase(Cube& cube, std::span<const Section> sections, InputBlock in,
                       OutputBlock out, std::size_t channels) {
  using enum xorcube::Direction;
  const array::Cascade cascade{sections, channels};
  array::Fault fault = array::check_filter(sections, in, out, channels);
  if (!fault) fault = array::check_steady_state(sections);
  const std::uint64_t rows =
      array::count_steps(cube, "filter_zero_phase", fault, cascade.shape, in.count) / channels;
  const std::size_t padding = array::padding_for(sections);
  if (rows <= padding) {
    throw Error{fmt::format(
        "filter_zero_phase: this filter needs more than {} samples, and the signal has {}", padding,
        rows)};
  }

  std::vector<double> extensions = array::odd_extensions(cube, in, channels, rows, padding);
  const auto lead_in = std::span{extensions}.first(padding * channels);
  const auto lead_out = std::span{extensions}.last(padding * channels);

  std::vector<double> state = cascade.steady_state(lead_in.first(channels));
  cascade.advance(lead_in, forward, state);
  array::run_system(cube, cascade, {in, out}, rows, state);
  cube.broadcast(state, Root{cube.size() - 1});
  cascade.advance(lead_out, forward, state);

  state = cascade.steady_state(lead_out.last(channels));
  cascade.advance(lead_out, backward, state);
  const InputBlock halfway{out.data, out.count, out.element_size};
  array::run_system(cube, cascade, {halfway, out, nullptr, backward}, rows, state);
}

}  // namespace xorcube::detail
