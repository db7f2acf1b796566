// Where a file keeps the elements of an array, whatever its format.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <xorcube/io.hpp>
#include <xorcube/io/records.hpp>

namespace xorcube::io {

struct Layout {
  Type type = Type::float64;
  bool swapped = false;  ///< the byte order is not this machine's
  Shape shape;
  std::vector<std::uint64_t> strides;  ///< in bytes, one for each axis
  std::uint64_t offset = 0;            ///< of the first element
  /// If set, the elements are these, and `type` and `swapped` mean nothing.
  std::optional<RecordFormat> records;

  std::size_t element_size() const { return records ? records->size : size_of(type); }

  /// Whether row-major order is the order in the file, with no gaps.
  bool contiguous() const;
};

/// The product of the extents, or nothing if that is past 2^63.
std::optional<std::uint64_t> element_count(const Shape& shape);

/// The strides of an array without gaps, whose last axis is the fastest, or else its first.
std::vector<std::uint64_t> packed_strides(const Shape& shape, std::size_t element_size,
                                          bool column_major);

/// One column of a table or field of records, which messages call `name`. An array of numbers with
/// one axis is its own column 0.
Layout column_of(const Layout& table, std::string_view column, std::string_view name);

}  // namespace xorcube::io
