#include "npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
constexpr std::size_t longest_record = (std::size_t{1} << 31) - 1;
constexpr std::size_t longest_name = 1024;
constexpr int deepest_field = 32;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = std::endian::native == std::endian::little ? '>' : '<';

std::string type_code(Type type) { return fmt::format("{}{}", kind_of(type), size_of(type)); }

std::string_view code_of(std::string_view descr) {
  return descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
}

std::optional<Type> type_named(std::string_view code) {
  for (int i = 0; i <= static_cast<int>(Type::boolean); ++i) {
    if (code == type_code(static_cast<Type>(i))) return static_cast<Type>(i);
  }
  return std::nullopt;
}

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
    std::optional<RecordFormat> records;
    std::optional<bool> column_major;
    std::optional<Shape> shape;
    list("{", "}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        descr = next_is("[") ? record_list(records.emplace()) : string();
      } else if (key == "fortran_order") {
        column_major = boolean();
      } else if (key == "shape") {
        shape = extents();
      } else {
        damaged("'descr', 'fortran_order' or 'shape'");
      }
    });
    if (!descr || !column_major || !shape) damaged("each of 'descr', 'fortran_order' and 'shape'");
    if (shape->size() > most_axes) damaged(fmt::format("at most {} dimensions", most_axes));

    Layout layout{.shape = *shape, .records = std::move(records)};
    if (!layout.records) {
      const std::optional<Type> type = type_named(code_of(*descr));
      if (!type) refuse(*descr);
      layout.type = *type;
      layout.swapped = descr->starts_with(foreign_order);
    }
    layout.strides = packed_strides(*shape, layout.element_size(), *column_major);
    return layout;
  }

 private:
  [[noreturn]] void damaged(std::string_view expected) const {
    throw Error{fmt::format("{} has a damaged .npy header: expected {}", name_, expected)};
  }

  [[noreturn]] void refuse(std::string_view descr) const {
    throw Error{fmt::format(
        "{} holds {} ({:?}); only booleans, integers, and real or complex floats of up to 64 bits "
        "can be read",
        name_, describe_unsupported(code_of(descr)), descr.substr(0, 20))};
  }

  /// Reads a list such as [('id', '<i8'), ('', '|V4'), ('at', '<f4', (3,))], and returns its text.
  std::string_view record_list(RecordFormat& format) {
    const std::string_view start = rest_;
    list("[", "]", [&] { field(format, "", 0); });
    if (format.size == 0) damaged("records of at least one byte");
    format.descr = start.substr(0, start.size() - rest_.size());
    return format.descr;
  }

  void field(RecordFormat& format, const std::string& prefix, int depth) {
    if (depth > deepest_field) damaged(fmt::format("fields at most {} deep", deepest_field));
    expect("(");
    const bool titled = accept("(");
    if (titled) {
      string();
      expect(",");
    }
    const std::string_view name = string();
    if (titled) expect(")");
    expect(",");

    Field added{.name = prefix + std::string{name}, .offset = format.size};
    const std::size_t fields_before = format.fields.size();
    const bool nested = next_is("[");
    if (nested) {
      list("[", "]", [&] { field(format, added.name + ".", depth + 1); });
      added.size = format.size - added.offset;
    } else {
      describe(added, string());
    }
    const bool repeated = accept(",") && next_is("(");
    const std::optional<std::uint64_t> count = repeated ? element_count(extents()) : 1;
    expect(")");
    if (!count || *count > longest_record || added.offset + *count * added.size > longest_record ||
        added.name.size() > longest_name) {
      damaged("records of under 2 GiB, and names of at most 1 KiB");
    }
    added.count = *count;
    format.size = added.offset + added.count * added.size;

    // An array of nested records stays whole, as raw bytes.
    if (nested && !repeated) return;
    format.fields.resize(fields_before);
    if (!name.empty() || added.kind != 'V') format.fields.push_back(std::move(added));
  }

  void describe(Field& added, std::string_view descr) const {
    const std::string_view code = code_of(descr);
    std::uint32_t length = 0;
    if (code.find_first_of("biufcmMSUV") != 0 ||
        std::from_chars(code.data() + 1, code.data() + code.size(), length).ec != std::errc{} ||
        ((code[0] == 'M' || code[0] == 'm') && length != 8)) {
      refuse(descr);
    }
    added.kind = code[0];
    added.type = type_named(code);
    added.swapped = descr.starts_with(foreign_order);
    added.size = std::size_t{length} * (added.kind == 'U' ? 4 : 1);
  }

  bool next_is(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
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
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != quote) end += rest_[end] == '\\' ? 2 : 1;
    if (quote == '\0' || end >= rest_.size()) damaged("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) damaged("True or False");
    return false;
  }

  Shape extents() {
    Shape shape;
    list("(", ")", [&] { shape.push_back(extent()); });
    return shape;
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
  const std::uint64_t present = (file.size() - layout.offset) / layout.element_size();
  const std::optional<std::uint64_t> promised = element_count(layout.shape);
  if (!promised || *promised > present) {
    throw Error{fmt::format(
        "{} is truncated: its header promises {} elements, but it holds {}", file.name(),
        promised == 1U ? "1" : fmt::to_string(fmt::join(layout.shape, " x ")), present)};
  }
}

std::string from_latin_1(std::string_view text) {
  std::string utf_8;
  for (const unsigned char letter : text) {
    if (letter >= 0x80) utf_8.push_back(static_cast<char>(0xc0 | letter >> 6));
    utf_8.push_back(static_cast<char>(letter >= 0x80 ? letter & 0xbf : letter));
  }
  return utf_8;
}

/// Version 1.0, unless the text is too long for it, or needs UTF-8.
std::string header_for(std::string_view descr, const Shape& shape) {
  if (shape.size() > most_axes) {
    throw Error{fmt::format("a .npy file holds at most {} dimensions", most_axes)};
  }
  const std::string dictionary =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", descr,
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const bool plain = dictionary.size() < 65'000 &&
                     std::ranges::all_of(dictionary, [](unsigned char c) { return c < 0x80; });

  // Spaces and a newline bring the data to a multiple of 64 bytes.
  constexpr std::size_t alignment = 64;
  const std::size_t start = length_offset + (plain ? 2 : 4);
  const std::size_t length = ((start + dictionary.size()) / alignment + 1) * alignment - start;
  std::string header = std::string{magic} + std::string{plain ? '\1' : '\3', '\0'};
  for (int shift = 0; header.size() < start; shift += 8) {
    header.push_back(static_cast<char>(length >> shift));
  }
  return header + dictionary + std::string(length - dictionary.size() - 1, ' ') + '\n';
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
  const std::string text = read_text(file, start, length);
  Layout layout = HeaderParser{major == 3 ? text : from_latin_1(text), file.name()}.parse();
  layout.offset = start + length;
  require_all_data(file, layout);
  return layout;
}

std::string npy_header(Type type, const Shape& shape) {
  return header_for(fmt::format("'{}{}'", size_of(type) == 1 ? '|' : native_order, type_code(type)),
                    shape);
}

std::string npy_header(const RecordFormat& records, const Shape& shape) {
  return header_for(records.descr, shape);
}

}  // namespace xorcube::io
