#include "array/recurrence/matrix.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <xorcube/operators.hpp>

namespace xorcube::array {
namespace {

/// A power of two that takes any double out of range, even times a moderate entry.
constexpr double beyond_range = 2400;

Precise scaled(Precise x, double exponent) {
  const auto power = static_cast<int>(std::clamp(exponent, -beyond_range, beyond_range));
  return {std::ldexp(x.high, power), std::ldexp(x.low, power)};
}

/// Skips zeros, of which a cascade of sections has many.
void add_product(const Matrix& left, const Matrix& right, Matrix& sum) {
  for (std::size_t i = 0; i < left.rows(); ++i) {
    for (std::size_t k = 0; k < left.columns(); ++k) {
      if (left(i, k).high == 0) continue;
      for (std::size_t j = 0; j < right.columns(); ++j) {
        if (right(k, j).high != 0) sum(i, j) = multiply_add(left(i, k), right(k, j), sum(i, j));
      }
    }
  }
}

}  // namespace

Matrix Matrix::identity(std::size_t order) {
  Matrix matrix{order, order};
  for (std::size_t i = 0; i < order; ++i) matrix(i, i) = {1};
  return matrix;
}

double Matrix::largest_in(std::size_t column) const {
  double largest = 0;
  for (std::size_t row = 0; row < rows_; ++row) {
    largest = max(largest, std::abs((*this)(row, column).high));
  }
  return largest;
}

Transition::Transition(Matrix matrix, double exponent)
    : matrix_(std::move(matrix)), exponent_(exponent) {
  for (const Precise& entry : matrix_.entries())
    largest_ = std::max(largest_, std::abs(entry.high));
  if (largest_ == 0 || exponent_ < -beyond_range) {
    std::ranges::fill(matrix_.entries(), Precise{});
    exponent_ = largest_ = 0;
  } else if (std::isfinite(largest_) && (largest_ < 0x1p-100 || largest_ > 0x1p100)) {
    const int excess = std::ilogb(largest_);
    for (Precise& entry : matrix_.entries()) entry = scaled(entry, -excess);
    largest_ = std::ldexp(largest_, -excess);
    exponent_ += excess;
  }
}

Transition Transition::then(const Transition& next) const {
  Matrix product{matrix_.rows(), matrix_.columns()};
  add_product(next.matrix_, matrix_, product);
  return Transition{std::move(product), exponent_ + next.exponent_};
}

Matrix Transition::apply(const Matrix& states, Matrix offsets) const {
  if (exponent_ == 0) {
    add_product(matrix_, states, offsets);
    return offsets;
  }
  Matrix product{states.rows(), states.columns()};
  add_product(matrix_, states, product);
  for (std::size_t i = 0; i < product.entries().size(); ++i) {
    Precise& offset = offsets.entries()[i];
    offset = multiply_add({1}, scaled(product.entries()[i], exponent_), offset);
  }
  return offsets;
}

std::size_t AffineMap::packed_size(std::size_t order, std::size_t columns) {
  return order * (order + columns) * sizeof(Precise) + sizeof(double);
}

AffineMap AffineMap::unpack(const void* from, std::size_t order, std::size_t columns) {
  Matrix matrix{order, order};
  Matrix offsets{order, columns};
  const auto* next = static_cast<const std::byte*>(from);
  for (const std::span entries : {matrix.entries(), offsets.entries()}) {
    std::memcpy(entries.data(), next, entries.size_bytes());
    next += entries.size_bytes();
  }
  double exponent = 0;
  std::memcpy(&exponent, next, sizeof exponent);
  return {Transition{std::move(matrix), exponent}, std::move(offsets)};
}

void AffineMap::pack(void* to) const {
  auto* next = static_cast<std::byte*>(to);
  for (const std::span entries : {gain.matrix().entries(), offsets.entries()}) {
    std::memcpy(next, entries.data(), entries.size_bytes());
    next += entries.size_bytes();
  }
  const double exponent = gain.exponent();
  std::memcpy(next, &exponent, sizeof exponent);
}

}  // namespace xorcube::array
