#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <xorcube/io.hpp>
#include <xorcube/together.hpp>

#include "draft.hpp"
#include "npy.hpp"
#include "outgoing.hpp"

namespace xorcube::io {
namespace {

void refuse_other_formats(const std::filesystem::path& path) {
  constexpr std::array others{".csv", ".tsv", ".txt", ".npz", ".h5", ".hdf5", ".wav"};
  const std::string extension = path.extension();
  if (std::ranges::find(others, extension) != others.end()) {
    throw Error{fmt::format("cannot write {}: arrays are written as .npy, not as {}", path.string(),
                            extension)};
  }
}

}  // namespace

void write(Cube& cube, const std::filesystem::path& path, Elements block,
           const WriteOptions& options) {
  const Outgoing array{cube, block, options};
  std::string header;
  fail_together(cube, [&] {
    refuse_other_formats(path);
    header = npy_header(array.type, array.shape);
  });

  const std::size_t element_size = size_of(array.type);
  const auto write_block = [&](File& file) {
    array.for_each_piece([&](std::uint64_t first, std::span<const std::byte> piece) {
      file.write(header.size() + first * element_size, piece);
    });
  };
  write_atomically(cube, path, header.size() + array.size * element_size, header,
                   options.flush_before_replacing, write_block, options.before_renaming);
}

void write_records(Cube& cube, const std::filesystem::path& path, const RecordFormat& format,
                   std::span<const std::byte> records, bool flush_before_replacing) {
  fail_together(cube, [&] {
    refuse_other_formats(path);
    if (records.size() % format.size != 0) throw Error{"the last record to write is incomplete"};
  });
  const std::size_t bytes = cube.allreduce(records.size(), std::plus{});
  const std::string header = npy_header(format, {bytes / format.size});
  const std::size_t offset = cube.exscan(records.size(), header.size(), std::plus{});
  write_atomically(cube, path, header.size() + bytes, header, flush_before_replacing,
                   [&](File& file) { file.write(offset, records); });
}

void write_text(Cube& cube, const std::filesystem::path& path, std::string_view text) {
  write_atomically(cube, path, text.size(), text, /*flush_before_replacing=*/true, [](File&) {});
}

}  // namespace xorcube::io
