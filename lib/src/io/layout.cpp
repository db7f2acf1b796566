#include "layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <xorcube/detail/to_number.hpp>

namespace xorcube::io {
namespace {

Layout field_of(const Layout& table, const Field& field, std::string_view name) {
  if (!field.type) {
    throw Error{fmt::format("the field {:?} of {} does not hold numbers", field.name, name)};
  }
  Layout selected{*field.type, field.swapped, table.shape, table.strides,
                  table.offset + field.offset};
  if (field.count != 1) {
    selected.shape.push_back(field.count);
    selected.strides.push_back(field.size);
  }
  return selected;
}

}  // namespace

const Field& RecordFormat::field(std::string_view name, std::string_view file) const {
  const auto named = std::ranges::find(fields, name, &Field::name);
  if (named != fields.end()) return *named;
  if (const std::optional<std::int64_t> index = detail::to_number<std::int64_t>(name)) {
    const std::size_t from_first = *index < 0 ? fields.size() + *index : *index;
    if (from_first < fields.size()) return fields[from_first];
  }
  std::vector<std::string_view> names;
  names.reserve(fields.size());
  for (const Field& each : fields) names.emplace_back(each.name);
  throw Error{fmt::format("{} has no field {:?}; it has {}", file, name, fmt::join(names, ", "))};
}

bool Layout::contiguous() const {
  const std::vector<std::uint64_t> packed = packed_strides(shape, element_size(), false);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != packed[axis]) return false;
  }
  return true;
}

std::optional<std::uint64_t> element_count(const Shape& shape) {
  if (std::ranges::find(shape, 0U) != shape.end()) return 0;
  std::int64_t count = 1;
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) return std::nullopt;
  }
  return count;
}

std::vector<std::uint64_t> packed_strides(const Shape& shape, std::size_t element_size,
                                          bool column_major) {
  std::vector<std::uint64_t> strides(shape.size());
  std::uint64_t stride = element_size;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = column_major ? i : shape.size() - 1 - i;
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Layout column_of(const Layout& table, std::string_view column, std::string_view name) {
  if (table.records) return field_of(table, table.records->field(column, name), name);
  const std::size_t axes = table.shape.size();
  if (axes != 1 && axes != 2) {
    throw Error{fmt::format("{} has {} dimensions, so it has no columns", name, axes)};
  }
  const std::optional<std::int64_t> index = detail::to_number<std::int64_t>(column);
  if (!index) {
    throw Error{fmt::format("{} has no column named '{}'; give an index", name, column)};
  }
  const std::uint64_t columns = axes == 2 ? table.shape[1] : 1;
  const std::uint64_t from_first = *index < 0 ? columns + *index : *index;
  if (from_first >= columns) {
    throw Error{
        fmt::format("{} has no column {}: it has {}, counted from 0", name, *index, columns)};
  }

  Layout selected = table;
  selected.offset += from_first * table.strides.back();
  selected.shape.resize(1);
  selected.strides.resize(1);
  return selected;
}

}  // namespace xorcube::io
