#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <optional>

#include <xorcube/io.hpp>
#include <xorcube/together.hpp>

#include "convert.hpp"
#include "file.hpp"
#include "gather.hpp"
#include "layout.hpp"
#include "npy.hpp"

namespace xorcube::io {
namespace {

/// One path can name different files on different nodes.
void require_same_layout(Cube& cube, const Layout& layout, std::string_view name) {
  const std::size_t mine = std::hash<std::string>{}(fmt::format(
      "{} {} {} {} {}", layout.records ? layout.records->descr : std::string{name_of(layout.type)},
      layout.swapped, layout.offset, fmt::join(layout.shape, ","), fmt::join(layout.strides, ",")));
  if (cube.allreduce(mine, min) != cube.allreduce(mine, max)) {
    throw Error{fmt::format("{} is not the same array on all ranks", name)};
  }
}

Layout open(Cube& cube, const std::filesystem::path& path, const ReadOptions& options,
            std::optional<File>& file) {
  Layout layout;
  fail_together(cube, [&] {
    const std::string name = name_on_rank(path, cube.rank());
    layout = read_npy_header(file.emplace(path, File::Mode::read, name));
    if (options.column) layout = column_of(layout, *options.column, name);
  });
  require_same_layout(cube, layout, path.string());
  return layout;
}

Slice share_of(const Cube& cube, std::uint64_t size) {
  const std::uint64_t rank = cube.rank();
  const std::uint64_t each = size / cube.size();
  const std::uint64_t longer = size % cube.size();
  return {rank * each + std::min(rank, longer), each + (rank < longer ? 1 : 0)};
}

}  // namespace

struct Reader::State {
  Cube& cube;
  std::optional<File> file;
  Layout layout;

  void read_stored(Slice slice, std::byte* out) const {
    gather(*file, layout, slice, out);
    make_native(layout.type, layout.swapped, out, slice.count);
  }

  void read_converted(Type wanted, Slice slice, std::byte* out) const {
    // Each piece of a transposed array would cost another pass over the file.
    const bool transposed = layout.shape.size() > 1 && !layout.contiguous();
    const std::size_t piece = transposed ? slice.count : std::min(slice.count, piece_elements);
    std::vector<std::byte> stored(piece * size_of(layout.type));
    for (std::size_t done = 0; done < slice.count; done += piece) {
      const std::size_t count = std::min(piece, slice.count - done);
      read_stored({slice.first + done, count}, stored.data());
      convert(layout.type, stored.data(), wanted, out + done * size_of(wanted), count);
    }
  }
};

Reader::Reader(Cube& cube, const std::filesystem::path& path, const ReadOptions& options)
    : state_{new State{cube}} {
  state_->layout = open(cube, path, options, state_->file);
  if (state_->layout.records) {
    throw Error{
        fmt::format("{} holds records; name one of their fields as the column", path.string())};
  }
}

Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

Cube& Reader::cube() const { return state_->cube; }
Type Reader::type() const { return state_->layout.type; }
const Shape& Reader::shape() const { return state_->layout.shape; }
std::uint64_t Reader::size() const { return *element_count(shape()); }

Slice Reader::share() const { return share_of(cube(), size()); }

void Reader::read_as(Type wanted, Slice slice, void* out) const {
  fail_together(cube(), [&] {
    const std::string& name = state_->file->name();
    if (!widens(type(), wanted)) {
      throw Error{fmt::format("{} holds {}, which does not fit in {}", name, name_of(type()),
                              name_of(wanted))};
    }
    if (slice.first > size() || slice.count > size() - slice.first) {
      throw Error{fmt::format("{} has {} elements, too few to read {} from element {} on", name,
                              size(), slice.count, slice.first)};
    }
    if (wanted == type()) {
      state_->read_stored(slice, static_cast<std::byte*>(out));
    } else {
      state_->read_converted(wanted, slice, static_cast<std::byte*>(out));
    }
  });
}

std::optional<RecordFormat> record_format(Cube& cube, const std::filesystem::path& path) {
  std::optional<File> file;
  return open(cube, path, {}, file).records;
}

Block<std::byte> read_records(Cube& cube, const std::filesystem::path& path) {
  std::optional<File> file;
  const Layout layout = open(cube, path, {}, file);
  if (!layout.records) throw Error{fmt::format("{} holds numbers, not records", path.string())};

  // The bytes of a record are one more axis.
  const std::size_t size = layout.element_size();
  Layout bytes{Type::uint8, false, layout.shape, layout.strides, layout.offset};
  bytes.shape.push_back(size);
  bytes.strides.push_back(1);
  const Slice share = share_of(cube, *element_count(layout.shape));
  Block<std::byte> block{cube, share.count * size};
  fail_together(cube, [&] {
    gather(*file, bytes, {share.first * size, block.size()}, block.data());
  });
  return block;
}

}  // namespace xorcube::io
