#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace xorcube::io {

/// Throws "cannot ACTION NAME: " and the meaning of an errno value.
[[noreturn]] void throw_system_error(std::string_view action, std::string_view name, int code);

/// How messages speak of a file. Where rank 0 succeeds and another rank fails, which one is the
/// clue.
std::string name_on_rank(const std::filesystem::path& path, int rank);

/// An existing file, opened through MPI-IO by one rank alone: a collective open can hang when it
/// fails on some ranks only, and blocks are contiguous, so there is nothing to aggregate.
class File {
 public:
  enum class Mode { read, write };

  /// Messages speak of it as `name`.
  File(const std::filesystem::path& path, Mode mode, std::string name);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  const std::string& name() const { return name_; }
  std::uint64_t size() const;

  /// These move every byte or throw.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes);

  /// Waits until what was written is on the disk.
  void sync();
  /// Unlike the destructor, reports the failures that a file system kept until now.
  void close();

 private:
  void check(int code) const;
  std::size_t bytes_moved(const MPI_Status& status) const;

  std::string name_;
  std::string_view action_;
  int descriptor_;  ///< the system's own handle, which says why something failed
  MPI_File handle_ = MPI_FILE_NULL;
};

}  // namespace xorcube::io
