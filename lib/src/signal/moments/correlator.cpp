#include "signal/moments/correlator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "kernels/spectra.hpp"

namespace xorcube::signal::higher_order {
namespace {

std::size_t reach_of_half(std::size_t width, std::size_t terms) {
  return (terms + 1) / 2 + width - 1;
}

std::span<const double> up_to(std::span<const double> values, std::size_t count) {
  return values.first(std::min(count, values.size()));
}

std::span<const double> from(std::span<const double> values, std::size_t first) {
  return values.subspan(std::min(first, values.size()));
}

}  // namespace

Correlation Correlation::trimmed() const {
  return {up_to(weights, samples.size()), up_to(samples, weights.size() + sums.size() - 1),
          sums.first(std::min(sums.size(), samples.size()))};
}

void multiply_row(const Correlation& row) {
  const std::array only{
      kernels::HankelRow{row.weights.data(), 0, row.sums.size(), row.sums.data()}};
  kernels::multiply_hankel({nullptr, row.samples.data(), row.weights.size(), only});
}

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

void Correlator::prepare(Blocking blocking, std::size_t spectra) {
  blocking_ = blocking;
  const std::size_t length = blocking.length;
  // The gap keeps the arrays of a transform out of each other's cache sets.
  const std::size_t spacing = length + 20;
  Complex* const room = room_for<Complex>(memory_, 3 * spacing + spectra * length).data();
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
}

void Correlator::transform_parts(std::span<const double> real, std::span<const double> imaginary,
                                 std::size_t limit, Complex* out) {
  const std::size_t reals = std::min(real.size(), limit);
  const std::size_t both = std::min(imaginary.size(), reals);
  for (std::size_t n = 0; n < both; ++n) input_[n] = {real[n], imaginary[n]};
  for (std::size_t n = both; n < reals; ++n) input_[n] = real[n];
  std::ranges::fill(input_.subspan(reals), Complex{});
  (*transform_)(input_.data(), out);
}

void Correlator::extract(std::size_t part, const kernels::HankelRow& row, bool rounded) const {
  const double* const columns = reinterpret_cast<const double*>(&output_[row.begin]) + part;
  const std::size_t width = row.end - row.begin;
  const double scale = 1 / ((rounded ? 1 : row.divisor) * static_cast<double>(blocking_.length));
  for (std::size_t c = 0; c < width; ++c) row.sums[c] = columns[2 * c] * scale;
  if (!rounded) return;
  // Adding 0 turns −0 into 0.
  for (double& sum : std::span{row.sums, width}) sum = (std::rint(sum) + 0.0) / row.divisor;
}

void Correlator::load(Blocking blocking, std::span<const double> samples) {
  const std::size_t blocks = blocking.blocks(samples.size());
  prepare(blocking, blocks);
  for (std::size_t block = 0; block < blocks; ++block) {
    transform_parts(samples.subspan(block * blocking.hop()), {}, blocking.length,
                    spectra_ + block * blocking.length);
  }
}

void Correlator::multiply(const kernels::HankelPanel& panel, std::size_t reach, bool rounded) {
  kernels::HankelPanel pair = panel;
  for (std::span rows = panel.rows; !rows.empty(); rows = rows.subspan(pair.rows.size())) {
    pair.rows = rows.first(std::min<std::size_t>(rows.size(), 2));
    multiply_pair(pair, reach);
    for (std::size_t part = 0; part < pair.rows.size(); ++part) {
      extract(part, pair.rows[part], rounded);
    }
  }
}

void Correlator::multiply_pair(const kernels::HankelPanel& pair, std::size_t reach) {
  const std::size_t blocks = blocking_.blocks(reach);
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t done = block * blocking_.hop();
    const std::size_t terms = block + 1 < blocks ? blocking_.hop() : pair.terms - done;
    kernels::weigh_pair(pair.common + done, pair.rows.front().factors + done,
                        pair.rows.back().factors + done, input_.first(terms));
    std::ranges::fill(input_.subspan(terms), Complex{});
    (*transform_)(input_.data(), output_.data());
    kernels::add_conjugate_products(output_.data(), spectra_ + block * blocking_.length, block == 0,
                                    products_);
  }
  // With the samples' spectrum conjugated, a second forward transform correlates.
  (*transform_)(products_.data(), output_.data());
}

double Correlator::cost_of_row(std::size_t width, std::size_t terms) {
  const std::size_t reach = reach_of_half(width, terms);
  return 2 * Blocking::choose(width, reach).cost(reach);
}

void Correlator::correlate(const Correlation& row) {
  const auto [weights, samples, sums] = row;
  const std::size_t reach = reach_of_half(sums.size(), weights.size());
  const Blocking blocking = Blocking::choose(sums.size(), reach);
  prepare(blocking, 1);
  const std::size_t half = (weights.size() + 1) / 2;
  const std::size_t blocks = blocking.blocks(reach);
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t done = block * blocking.hop();
    transform_parts(from(samples, done), from(samples, half + done), blocking.length, spectra_);
    transform_parts(from(weights.first(half), done), from(weights, half + done), blocking.hop(),
                    output_.data());
    kernels::add_conjugate_products(output_.data(), spectra_, block == 0, products_);
  }
  // The real part of (a + ib)·conj(c + id) is ac + bd: the sum of the halves' correlations.
  (*transform_)(products_.data(), output_.data());
  extract(0, {.end = sums.size(), .sums = sums.data()}, /*rounded=*/false);
}

}  // namespace xorcube::signal::higher_order
