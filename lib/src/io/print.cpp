// Rank 0 fetches the blocks in turn, a piece at a time, so it never holds the whole array.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include <xorcube/io.hpp>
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

class Printer {
 public:
  Printer(std::FILE* stream, const Outgoing& array)
      : stream_{stream},
        type_{array.type},
        row_length_{array.shape.size() > 1 ? array.shape.back() : 1} {}

  /// Never throws for the stream, since the other ranks go on sending.
  void print(Type from, const std::byte* piece, std::size_t count) {
    if (error_ != 0) return;
    stored_.resize(count * size_of(type_));
    convert(from, piece, type_, stored_.data(), count);
    text_.clear();
    visit(type_, [&]<class T>(T) {
      for (const T element : std::span{reinterpret_cast<const T*>(stored_.data()), count}) {
        append(text_, element);
        text_.push_back(++printed_ % row_length_ == 0 ? '\n' : ' ');
      }
    });
    if (std::fwrite(text_.data(), 1, text_.size(), stream_) != text_.size()) error_ = errno;
  }

  void finish() {
    if (error_ == 0 && std::fflush(stream_) != 0) error_ = errno;
    if (error_ != 0) throw_system_error("print", "the result", error_);
  }

 private:
  std::FILE* stream_;
  Type type_;
  std::uint64_t row_length_;
  std::uint64_t printed_ = 0;
  int error_ = 0;
  std::vector<std::byte> stored_;
  fmt::memory_buffer text_;
};

}  // namespace

void print(Cube& cube, std::FILE* stream, Elements block, const WriteOptions& options) {
  const Outgoing array{cube, block, options};
  const std::size_t element_size = size_of(block.type);
  const std::span<const std::byte> own{block.data, block.count * element_size};
  const std::size_t piece_bytes = piece_elements * element_size;

  std::vector<std::size_t> sizes(cube.size());
  cube.allgather(std::array{own.size()}, sizes);

  Printer printer{stream, array};
  std::vector<std::byte> fetched(piece_bytes);
  for (int owner = 0; owner < cube.size(); ++owner) {
    if (cube.rank() != 0 && cube.rank() != owner) continue;
    for (std::size_t done = 0; done < sizes[owner]; done += piece_bytes) {
      const std::size_t bytes = std::min(piece_bytes, sizes[owner] - done);
      if (owner == 0) {
        printer.print(block.type, &own[done], bytes / element_size);
      } else if (cube.rank() == 0) {
        cube.transfer(own, {}, fetched, std::array{Message{owner, 0, bytes}});
        printer.print(block.type, fetched.data(), bytes / element_size);
      } else {
        cube.transfer(own, std::array{Message{0, done, bytes}}, fetched, {});
      }
    }
  }
  fail_together(cube, [&] {
    if (cube.rank() == 0) printer.finish();
  });
}

}  // namespace xorcube::io
