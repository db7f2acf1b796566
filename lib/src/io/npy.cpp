#include "npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

namespace xorcube::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t length_offset = magic.size() + 2;
constexpr std::size_t longest_header = std::size_t{1} << 20;
constexpr std::size_t most_axes = 64;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = std::endian::native == std::endian::little ? '>' : '<';

std::string type_code(Type type) { return fmt::format("{}{}", kind_of(type), size_of(type)); }

std::string_view describe_unsupported(std::string_view code) {
  switch (code.empty() ? ' ' : code.front()) {
    case 'O': return "Python objects";
    case 'c': return "complex long doubles";
    case 'f': return "long doubles";
    case 'S':
    case 'U': return "strings";
    case 'M': return "dates";
    case 'm': return "time spans";
    case 'V': return "raw bytes";
    default: return "an unknown type";
  }
}

/// Reads the dictionary, such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }.
class HeaderParser {
 public:
  HeaderParser(std::string_view text, std::string_view name) : rest_{text}, name_{name} {}

  Layout parse() {
    std::optional<std::string_view> descr;
    std::optional<bool> column_major;
    std::optional<Shape> shape;
    list("{", "}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        if (accept("[")) refuse("records");
        descr = string();
      } else if (key == "fortran_order") {
        column_major = boolean();
      } else if (key == "shape") {
        list("(", ")", [&extents = shape.emplace(), this] { extents.push_back(extent()); });
      } else {
        damaged("'descr', 'fortran_order' or 'shape'");
      }
    });
    if (!descr || !column_major || !shape) damaged("each of 'descr', 'fortran_order' and 'shape'");
    if (shape->size() > most_axes) damaged(fmt::format("at most {} dimensions", most_axes));

    const Type type = type_named(*descr);
    return {.type = type,
            .swapped = descr->starts_with(foreign_order),
            .shape = *shape,
            .strides = packed_strides(*shape, type, *column_major)};
  }

 private:
  [[noreturn]] void damaged(std::string_view expected) const {
    throw Error{fmt::format("{} has a damaged .npy header: expected {}", name_, expected)};
  }

  [[noreturn]] void refuse(std::string_view contents) const {
    throw Error{fmt::format(
        "{} holds {}; only booleans, integers, and real or complex floats of up to 64 bits "
        "can be read",
        name_, contents)};
  }

  Type type_named(std::string_view descr) const {
    const auto code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
    for (int i = 0; i <= static_cast<int>(Type::boolean); ++i) {
      if (code == type_code(static_cast<Type>(i))) return static_cast<Type>(i);
    }
    refuse(fmt::format("{} ({:?})", describe_unsupported(code), descr.substr(0, 20)));
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(fmt::format("'{}'", token));
  }

  template <class ParseItem>
  void list(std::string_view open, std::string_view close, ParseItem parse_item) {
    expect(open);
    while (!accept(close)) {
      parse_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    const std::size_t end = accept("'")    ? rest_.find('\'')
                            : accept("\"") ? rest_.find('"')
                                           : std::string_view::npos;
    if (end == std::string_view::npos) damaged("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) damaged("True or False");
    return false;
  }

  std::uint64_t extent() {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) damaged("the length of an axis");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // as Python 2 wrote it
    return value;
  }

  std::string_view rest_;
  std::string_view name_;
};

std::string read_text(const File& file, std::uint64_t offset, std::size_t length) {
  if (offset + length > file.size()) {
    throw Error{fmt::format("{} is truncated: it ends within its header", file.name())};
  }
  std::string text(length, '\0');
  file.read(offset, std::as_writable_bytes(std::span{text}));
  return text;
}

void require_magic(const File& file) {
  const std::string start = read_text(file, 0, std::min(file.size(), magic.size()));
  if (start.empty()) throw Error{fmt::format("{} is empty", file.name())};
  if (start.starts_with("PK\3\4")) {
    throw Error{
        fmt::format("{} is a .npz or zip archive; unzip it to get .npy files", file.name())};
  }
  if (!magic.starts_with(start)) throw Error{fmt::format("{} is not a .npy file", file.name())};
}

void require_all_data(const File& file, const Layout& layout) {
  const std::uint64_t present = (file.size() - layout.offset) / size_of(layout.type);
  const std::optional<std::uint64_t> promised = element_count(layout.shape);
  if (!promised || *promised > present) {
    throw Error{fmt::format(
        "{} is truncated: its header promises {} elements, but it holds {}", file.name(),
        promised == 1U ? "1" : fmt::to_string(fmt::join(layout.shape, " x ")), present)};
  }
}

}  // namespace

Layout read_npy_header(const File& file) {
  require_magic(file);
  const std::string version = read_text(file, magic.size(), 2);
  const auto major = static_cast<std::uint8_t>(version[0]);
  const auto minor = static_cast<std::uint8_t>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    throw Error{fmt::format("{} has .npy version {}.{}; only 1.0, 2.0 and 3.0 can be read",
                            file.name(), major, minor)};
  }

  const std::string little_endian = read_text(file, length_offset, major == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < little_endian.size(); ++i) {
    length |= std::size_t{static_cast<std::uint8_t>(little_endian[i])} << 8 * i;
  }
  if (length > longest_header) {
    throw Error{fmt::format("{} has a header of {} bytes; the limit is {}", file.name(), length,
                            longest_header)};
  }

  const std::size_t start = length_offset + little_endian.size();
  Layout layout = HeaderParser{read_text(file, start, length), file.name()}.parse();
  layout.offset = start + length;
  require_all_data(file, layout);
  return layout;
}

std::string npy_header(Type type, const Shape& shape) {
  if (shape.size() > most_axes) {
    throw Error{fmt::format("a .npy file holds at most {} dimensions", most_axes)};
  }
  const std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  size_of(type) == 1 ? '|' : native_order, type_code(type), fmt::join(shape, ", "),
                  shape.size() == 1 ? "," : "");

  // Spaces and a newline bring the data to a multiple of 64 bytes.
  constexpr std::size_t alignment = 64;
  constexpr std::size_t start = length_offset + 2;
  const std::size_t length = ((start + dictionary.size()) / alignment + 1) * alignment - start;
  const std::string version_and_length{1, 0, static_cast<char>(length),
                                       static_cast<char>(length >> 8)};
  return std::string{magic} + version_and_length + fmt::format("{:<{}}\n", dictionary, length - 1);
}

}  // namespace xorcube::io
