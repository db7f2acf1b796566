// NumPy's structured arrays, whose records are moved as the bytes that the file holds. To read one
// field as numbers, give its name to a Reader as the column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/io/block.hpp>
#include <xorcube/io/type.hpp>

namespace xorcube::io {

struct Field {
  std::string name;          ///< in UTF-8; that of a nested field is "outer.inner"
  char kind = 'V';           ///< NumPy's letter, such as f, S, U or M
  std::optional<Type> type;  ///< if it holds numbers that a Reader can read
  bool swapped = false;      ///< the byte order is not this machine's
  std::size_t offset = 0;    ///< in the record
  std::size_t size = 0;      ///< of one value, in bytes
  std::size_t count = 1;     ///< of values, if it is an array
};

struct XORCUBE_API RecordFormat {
  std::string descr;  ///< as the header has it, in UTF-8
  std::size_t size = 0;
  std::vector<Field> fields;  ///< without the padding

  /// The field of that name, or else of that index; a negative one counts from the last. Throws an
  /// Error that lists the fields of `file` if there is none.
  const Field& field(std::string_view name, std::string_view file) const;
};

/// Nothing if the file holds plain numbers. Collective, as are the calls below.
XORCUBE_API std::optional<RecordFormat> record_format(Cube& cube,
                                                      const std::filesystem::path& path);

/// This rank's share of the records, flattened in row-major order, as a Reader shares out numbers.
XORCUBE_API Block<std::byte> read_records(Cube& cube, const std::filesystem::path& path);

/// As `write` and `print`, for an array of one axis. Only numbers can be printed.
XORCUBE_API void write_records(Cube& cube, const std::filesystem::path& path,
                               const RecordFormat& format, std::span<const std::byte> records,
                               bool flush_before_replacing = true);
XORCUBE_API void print_records(Cube& cube, std::FILE* stream, const RecordFormat& format,
                               std::span<const std::byte> records);

/// Sorts the records stably by the first of `keys`, its ties by the second, and so on, and returns
/// the index at which each began. Keys are real numbers, dates or strings; NaN and NaT go last.
XORCUBE_API Block<std::uint64_t> sort_records(Cube& cube, const RecordFormat& format,
                                              std::span<std::byte> records,
                                              std::span<const Field> keys, bool descending = false,
                                              Options options = {});

}  // namespace xorcube::io
