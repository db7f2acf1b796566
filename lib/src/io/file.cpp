#include "file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <xorcube/error.hpp>

namespace xorcube::io {
namespace {

/// MPI counts are ints.
constexpr std::size_t largest_transfer = std::size_t{1} << 30;

/// MPI libraries take what precedes a colon for a file system's name, and Open MPI 4 overruns a
/// buffer of 256 bytes with a long path. Such files go by their descriptor.
std::string name_for_mpi(const std::string& path, int descriptor) {
  constexpr std::size_t longest_safe_path = 200;
  const bool safe = path.size() <= longest_safe_path && path.find(':') == std::string::npos;
  return safe ? path : fmt::format("/proc/self/fd/{}", descriptor);
}

}  // namespace

void throw_system_error(std::string_view action, std::string_view name, int code) {
  throw Error{fmt::format("cannot {} {}: {}", action, name, std::generic_category().message(code))};
}

std::string name_on_rank(const std::filesystem::path& path, int rank) {
  return rank == 0 ? path.string() : fmt::format("{} (on rank {})", path.string(), rank);
}

File::File(const std::filesystem::path& path, Mode mode, std::string name)
    : name_{std::move(name)},
      action_{mode == Mode::read ? "read" : "write"},
      // Without O_NONBLOCK, a pipe would block here instead of being refused below.
      descriptor_{
          open(path.c_str(), (mode == Mode::read ? O_RDONLY : O_WRONLY) | O_CLOEXEC | O_NONBLOCK)} {
  if (descriptor_ < 0) throw_system_error(action_, name_, errno);
  try {
    if (!std::filesystem::is_regular_file(path)) {
      throw Error{fmt::format("cannot {} {}: it is not a regular file", action_, name_)};
    }
    check(MPI_File_open(MPI_COMM_SELF, name_for_mpi(path, descriptor_).c_str(),
                        mode == Mode::read ? MPI_MODE_RDONLY : MPI_MODE_WRONLY, MPI_INFO_NULL,
                        &handle_));
    MPI_File_set_errhandler(handle_, MPI_ERRORS_RETURN);
  } catch (...) {
    ::close(descriptor_);
    throw;
  }
}

File::~File() {
  if (handle_ != MPI_FILE_NULL) MPI_File_close(&handle_);
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  MPI_Offset bytes = 0;
  check(MPI_File_get_size(handle_, &bytes));
  return bytes;
}

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    MPI_Status status;
    check(MPI_File_read_at(handle_, static_cast<MPI_Offset>(offset), bytes.data(),
                           static_cast<int>(std::min(bytes.size(), largest_transfer)), MPI_BYTE,
                           &status));
    const std::size_t moved = bytes_moved(status);
    if (moved == 0) throw Error{fmt::format("cannot read {}: it has no byte {}", name_, offset)};
    offset += moved;
    bytes = bytes.subspan(moved);
  }
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    MPI_Status status;
    check(MPI_File_write_at(handle_, static_cast<MPI_Offset>(offset), bytes.data(),
                            static_cast<int>(std::min(bytes.size(), largest_transfer)), MPI_BYTE,
                            &status));
    const std::size_t moved = bytes_moved(status);
    if (moved == 0) {
      throw Error{
          fmt::format("cannot write {}: the disk is full or failing at byte {}", name_, offset)};
    }
    offset += moved;
    bytes = bytes.subspan(moved);
  }
}

void File::sync() { check(MPI_File_sync(handle_)); }

void File::close() {
  check(MPI_File_close(&handle_));
  // Open MPI ignores what its own close() returns, which is where NFS reports a full disk.
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_system_error(action_, name_, errno);
}

void File::check(int code) const {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error{fmt::format("cannot {} {}: {}", action_, name_, text.data())};
}

/// Open MPI reports success on a full disk and past the end of a file; only the count tells.
std::size_t File::bytes_moved(const MPI_Status& status) const {
  int count = 0;
  check(MPI_Get_count(&status, MPI_BYTE, &count));
  return std::max(count, 0);
}

}  // namespace xorcube::io
