// Arrays in NumPy's .npy files, read and written in parallel: each rank touches only its block.
// Every call that takes a Cube is collective, and a failure on any rank throws an Error on all.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/io/block.hpp>
#include <xorcube/io/type.hpp>

namespace xorcube::io {

/// Extents, slowest axis first. A single number has none.
using Shape = std::vector<std::uint64_t>;

/// Consecutive elements of an array that is flattened in row-major order.
struct Slice {
  std::uint64_t first = 0;
  std::size_t count = 0;
};

struct ReadOptions {
  /// The index of the one column to read, or the name or index of a field of records. A negative
  /// index counts from the last.
  std::optional<std::string> column;
};

/// An array in a file. It is seen in row-major order and in this machine's byte order, however it
/// is stored. The cube must outlive the reader, and MPI must still be running when the reader ends.
class XORCUBE_API Reader {
 public:
  Reader(Cube& cube, const std::filesystem::path& path, const ReadOptions& options = {});
  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  ~Reader();

  Type type() const;
  const Shape& shape() const;
  std::uint64_t size() const;

  /// This rank's share: blocks lie in rank order, and the first `size() mod p` have one more.
  Slice share() const;

  /// Reads this rank's share. Collective. Throws unless `widens(type(), type_of<T>)`.
  template <Element T>
  Block<T> read() const {
    Block<T> block{cube(), share().count};
    read(share().first, block);
    return block;
  }

  /// Likewise fills `out` from element `first` on. Each rank passes its own, possibly empty.
  template <Output Out>
    requires Element<ElementOf<Out>>
  void read(std::uint64_t first, Out&& out) const {
    read_as(type_of<ElementOf<Out>>, {first, std::ranges::size(out)}, std::ranges::data(out));
  }

 private:
  struct State;

  Cube& cube() const;
  void read_as(Type wanted, Slice slice, void* out) const;

  std::unique_ptr<State> state_;
};

/// A rank's block with its type erased. Any contiguous range of elements converts to it.
struct Elements {
  template <Input In>
    requires Element<ElementOf<In>>
  Elements(const In& block)
      : type{type_of<ElementOf<In>>},
        data{static_cast<const std::byte*>(static_cast<const void*>(std::ranges::data(block)))},
        count{std::ranges::size(block)} {}

  /// For a block that is scattered: its elements go to these ascending slices, one after another.
  /// Either all ranks say where theirs lie or none does, and the slices cover the array once.
  Elements scattered_to(std::span<const Slice> slices) const {
    Elements scattered = *this;
    scattered.places = slices;
    return scattered;
  }

  Type type;
  const std::byte* data;
  std::size_t count;
  std::optional<std::span<const Slice>> places;
};

/// The same on all ranks.
struct WriteOptions {
  std::optional<Shape> shape;  ///< one axis unless given
  std::optional<Type> type;    ///< to store as a wider type, or round to another floating-point one
  /// Waits for the disk before replacing a file, so that a power cut cannot cost both.
  bool flush_before_replacing = true;
  /// Collective work, such as writing a second file, that must succeed before this one appears.
  std::function<void()> before_renaming;
};

/// Writes the ranks' blocks, of any sizes, as one array. The file appears under its name only when
/// it is complete; after a failure, an earlier file of that name is untouched.
XORCUBE_API void write(Cube& cube, const std::filesystem::path& path, Elements block,
                       const WriteOptions& options = {});

/// Writes rank 0's `text` as a file, with the same care.
XORCUBE_API void write_text(Cube& cube, const std::filesystem::path& path, std::string_view text);

/// Prints the array on rank 0's `stream`, in numbers that read back exactly: one to a line, or a
/// row to a line if it has several axes.
XORCUBE_API void print(Cube& cube, std::FILE* stream, Elements block,
                       const WriteOptions& options = {});

}  // namespace xorcube::io
