// Rank 0 fetches the blocks in turn, a piece at a time, so it never holds the whole array.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>
#include <numeric>
#include <vector>

#include <xorcube/io.hpp>
#include <xorcube/io/records.hpp>
#include <xorcube/together.hpp>

#include "convert.hpp"
#include "file.hpp"
#include "outgoing.hpp"

namespace xorcube::io {
namespace {

template <class T>
void append(fmt::memory_buffer& text, T element) {
  if constexpr (Complex<T>) {
    fmt::format_to(fmt::appender{text}, FMT_COMPILE("{}{:+}j"), element.real(), element.imag());
  } else if constexpr (std::is_same_v<T, Half>) {
    append(text, element.value());
  } else {
    // Promotion turns booleans and 8-bit integers into plain numbers.
    fmt::format_to(fmt::appender{text}, FMT_COMPILE("{}"), +element);
  }
}

/// Turns a piece of the array into text.
using Render = std::function<void(std::span<const std::byte> piece, fmt::memory_buffer& text)>;

/// Some bytes of the array, which one rank holds.
struct Turn {
  std::uint64_t first;
  std::size_t bytes;
  int owner;
};

/// In the array's order: all turns on rank 0, and a rank's own elsewhere.
std::vector<Turn> list_turns(Cube& cube, std::span<const Slice> places, std::size_t element_size) {
  std::vector<Turn> own;
  for (const Slice place : places) {
    own.push_back({place.first, place.count * element_size, cube.rank()});
  }
  std::vector<std::size_t> counts(cube.size());
  cube.allgather(std::array{own.size()}, counts);
  std::vector<Turn> all(cube.rank() == 0 ? std::reduce(counts.begin(), counts.end()) : 0);
  cube.gatherv(own, all, counts, Root{0});
  std::ranges::sort(all, {}, &Turn::first);
  return cube.rank() == 0 ? all : own;
}

void print_pieces(Cube& cube, std::FILE* stream, std::span<const std::byte> own,
                  std::span<const Turn> turns, std::size_t piece_bytes, const Render& render) {
  // A failure of the stream waits for the end, since the other ranks go on sending.
  int error = 0;
  fmt::memory_buffer text;
  const auto print_piece = [&](std::span<const std::byte> piece) {
    if (error != 0) return;
    text.clear();
    render(piece, text);
    if (std::fwrite(text.data(), 1, text.size(), stream) != text.size()) error = errno;
  };

  std::vector<std::byte> fetched(piece_bytes);
  for (const Turn& turn : turns) {
    for (std::size_t done = 0; done < turn.bytes; done += piece_bytes) {
      const std::size_t bytes = std::min(piece_bytes, turn.bytes - done);
      if (turn.owner == 0) {
        print_piece(own.first(bytes));
      } else if (cube.rank() == 0) {
        cube.transfer(own, {}, fetched, std::array{Message{turn.owner, 0, bytes}});
        print_piece({fetched.data(), bytes});
      } else {
        cube.transfer(own, std::array{Message{0, 0, bytes}}, fetched, {});
      }
      if (turn.owner == cube.rank()) own = own.subspan(bytes);
    }
  }
  fail_together(cube, [&] {
    if (cube.rank() != 0) return;
    if (error == 0 && std::fflush(stream) != 0) error = errno;
    if (error != 0) throw_system_error("print", "the result", error);
  });
}

void append_field(fmt::memory_buffer& text, const Field& field, const std::byte* record) {
  visit(*field.type, [&]<class T>(T value) {
    auto* bytes = reinterpret_cast<std::byte*>(&value);
    for (std::size_t i = 0; i < field.count; ++i) {
      std::memcpy(bytes, record + field.offset + i * sizeof(T), sizeof(T));
      make_native(*field.type, field.swapped, bytes, 1);
      append(text, value);
      text.push_back(' ');
    }
  });
}

}  // namespace

void print(Cube& cube, std::FILE* stream, Elements block, const WriteOptions& options) {
  const Outgoing array{cube, block, options};
  const std::size_t element_size = size_of(block.type);
  const std::uint64_t row_length = array.shape.size() > 1 ? array.shape.back() : 1;
  std::uint64_t printed = 0;
  std::vector<std::byte> stored;
  const auto render = [&](std::span<const std::byte> piece, fmt::memory_buffer& text) {
    const std::size_t count = piece.size() / element_size;
    stored.resize(count * size_of(array.type));
    convert(block.type, piece.data(), array.type, stored.data(), count);
    visit(array.type, [&]<class T>(T) {
      for (const T element : std::span{reinterpret_cast<const T*>(stored.data()), count}) {
        append(text, element);
        text.push_back(++printed % row_length == 0 ? '\n' : ' ');
      }
    });
  };
  print_pieces(cube, stream, {block.data, block.count * element_size},
               list_turns(cube, array.places, element_size), piece_elements * element_size, render);
}

void print_records(Cube& cube, std::FILE* stream, const RecordFormat& format,
                   std::span<const std::byte> records) {
  for (const Field& field : format.fields) {
    if (field.type) continue;
    throw Error{
        fmt::format("the field {:?} does not hold numbers, so it cannot be printed; "
                    "write the records to a file",
                    field.name)};
  }
  const auto render = [&](std::span<const std::byte> piece, fmt::memory_buffer& text) {
    for (std::size_t offset = 0; offset + format.size <= piece.size(); offset += format.size) {
      const std::size_t start = text.size();
      for (const Field& field : format.fields) append_field(text, field, &piece[offset]);
      text.resize(std::max(text.size(), start + 1));
      text[text.size() - 1] = '\n';
    }
  };
  const Slice place{cube.exscan(records.size(), std::size_t{0}, std::plus{}), records.size()};
  print_pieces(cube, stream, records, list_turns(cube, {&place, 1}, 1),
               (8 * piece_elements / format.size + 1) * format.size, render);
}

}  // namespace xorcube::io
