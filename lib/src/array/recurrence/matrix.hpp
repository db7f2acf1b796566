// The small matrices that carry a state across many steps. Near the unit circle their entries are
// large and cancel, so they are kept to about 32 digits.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/precise.hpp"

namespace xorcube::array {

using kernels::Precise;

class Matrix {
 public:
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), entries_(rows * columns) {}

  static Matrix identity(std::size_t order);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  Precise& operator()(std::size_t row, std::size_t column) {
    return entries_[row * columns_ + column];
  }
  Precise operator()(std::size_t row, std::size_t column) const {
    return entries_[row * columns_ + column];
  }
  std::span<Precise> entries() { return entries_; }
  std::span<const Precise> entries() const { return entries_; }

  /// The largest magnitude in a column, or NaN if there is one.
  double largest_in(std::size_t column) const;

 private:
  std::size_t rows_;
  std::size_t columns_;
  std::vector<Precise> entries_;
};

/// A square matrix times a power of two, so that a product of many stays in range.
class Transition {
 public:
  explicit Transition(Matrix matrix, double exponent = 0);

  const Matrix& matrix() const { return matrix_; }
  double exponent() const { return exponent_; }
  /// Of its largest entry; −∞ once it takes every double to zero.
  double log2_magnitude() const { return std::log2(largest_) + exponent_; }

  Transition then(const Transition& next) const;
  /// This times `states`, plus `offsets`.
  Matrix apply(const Matrix& states, Matrix offsets) const;

 private:
  Matrix matrix_;
  double exponent_;
  double largest_ = 0;
};

/// states ↦ gain·states + offsets, with a column for each state.
struct AffineMap {
  Transition gain;
  Matrix offsets;

  Matrix operator()(const Matrix& states) const { return gain.apply(states, offsets); }
  AffineMap then(const AffineMap& next) const { return {gain.then(next.gain), next(offsets)}; }

  /// As plain data, at an address that need not be aligned.
  static std::size_t packed_size(std::size_t order, std::size_t columns);
  static AffineMap unpack(const void* from, std::size_t order, std::size_t columns);
  void pack(void* to) const;
};

}  // namespace xorcube::array
