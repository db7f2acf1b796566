#include "signal/moments/correlator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/spectra.hpp"

namespace xorcube::signal::higher_order {

Blocking Blocking::choose(std::size_t width, std::size_t reach) {
  // The kernel gains from wider vectors, and FFTW as it is usually built does not.
  const double pace = static_cast<double>(kernels::hankel_lanes()) / 4;
  Blocking best;
  for (std::size_t unit = std::max<std::size_t>(16, std::bit_floor(width) / 4);; unit *= 2) {
    for (const std::size_t factor : {4, 5, 6}) {
      const std::size_t length = factor * unit;
      if (length < width) continue;
      const double per_point = (factor == 4 ? 5.5 : 6.5) * std::log2(length) + 15;
      const Blocking next{length, width, pace * per_point * static_cast<double>(length)};
      if (best.length == 0 || next.cost(reach) < best.cost(reach)) best = next;
    }
    if (4 * unit >= std::max(reach, width)) return best;
  }
}

std::size_t Blocking::blocks(std::size_t reach) const {
  return reach <= length ? 1 : 2 + (reach - length - 1) / hop();
}

double Blocking::cost(std::size_t reach) const {
  return static_cast<double>(blocks(reach) + 1) * cost_of_block;
}

void Correlator::load(Blocking blocking, std::span<const double> samples, std::size_t first_column,
                      std::size_t reach) {
  const std::size_t length = blocking.length;
  const std::size_t blocks = blocking.blocks(reach);
  // The gap keeps the arrays of a transform out of each other's cache sets.
  const std::size_t spacing = length + 20;
  Complex* const room = room_for<Complex>(memory_, 3 * spacing + blocks * length).data();
  input_ = {room, length};
  output_ = {room + spacing, length};
  products_ = {room + 2 * spacing, length};
  spectra_ = room + 3 * spacing;
  const auto [plan, is_new] = plans_.try_emplace(length);
  if (is_new) {
    plan->second = LocalFft<double>({Axis{length}}, {}, input_.data(), output_.data(),
                                    Direction::forward, Planning::estimate);
  }
  transform_ = &plan->second;
  blocking_ = blocking;
  first_column_ = first_column;

  const double scale = 1 / static_cast<double>(length);
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::span rest =
        samples.subspan(std::min(samples.size(), first_column + block * blocking.hop()));
    const std::span part = rest.first(std::min(rest.size(), length));
    std::ranges::transform(part, input_.begin(), [scale](double x) { return Complex{x * scale}; });
    transform_input(part.size(), spectra_ + block * length);
  }
}

void Correlator::transform_input(std::size_t filled, Complex* out) {
  std::ranges::fill(input_.subspan(filled), Complex{});
  (*transform_)(input_.data(), out);
}

void Correlator::multiply(const kernels::HankelPanel& panel, std::size_t reach) {
  kernels::HankelPanel pair = panel;
  for (std::span rows = panel.rows; !rows.empty(); rows = rows.subspan(pair.rows.size())) {
    pair.rows = rows.first(std::min<std::size_t>(rows.size(), 2));
    multiply_pair(pair, reach);
  }
}

void Correlator::multiply_pair(const kernels::HankelPanel& pair, std::size_t reach) {
  const std::size_t blocks = blocking_.blocks(reach);
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t done = block * blocking_.hop();
    const std::size_t terms = block + 1 < blocks ? blocking_.hop() : pair.terms - done;
    const double* const real = pair.rows.front().factors + done;
    if (pair.common == nullptr) {
      std::copy_n(real, terms, input_.begin());
    } else {
      kernels::weigh_pair(pair.common + done, real, pair.rows.back().factors + done,
                          input_.first(terms));
    }
    transform_input(terms, output_.data());
    kernels::add_conjugate_products(output_.data(), spectra_ + block * blocking_.length, block == 0,
                                    products_);
  }
  // With the samples' spectrum conjugated, a second forward transform correlates.
  (*transform_)(products_.data(), output_.data());

  const auto* parts = reinterpret_cast<const double*>(output_.data());
  for (const kernels::HankelRow& row : pair.rows) {
    const double* const columns = parts++ + 2 * (row.begin - first_column_);
    const double scale = 1 / row.divisor;
    for (std::size_t c = 0; c < row.end - row.begin; ++c) row.sums[c] = columns[2 * c] * scale;
  }
}

}  // namespace xorcube::signal::higher_order
