#include "draft.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <random>
#include <span>

#include <xorcube/together.hpp>

namespace xorcube::io {
namespace {

namespace fs = std::filesystem;

/// A link stays a link, and what it points to is replaced or made.
fs::path follow_links(fs::path path) {
  std::error_code unreadable;
  while (fs::is_symlink(path, unreadable)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// Rank 0's hold on the unfinished file.
class Draft {
 public:
  explicit Draft(const fs::path& path) : name_{path.string()} {
    if (stat(path.c_str(), &replaced_.emplace()) != 0) {
      if (errno != ENOENT || !path.has_filename()) fail();
      replaced_.reset();
    } else if (!S_ISREG(replaced_->st_mode)) {
      throw Error{fmt::format("cannot write {}: it is not a regular file", name_)};
    } else if (access(path.c_str(), W_OK) != 0) {
      fail();
    }
    target_ = fs::absolute(follow_links(path));
    std::random_device random;
    path_ = target_.parent_path() / fmt::format("xorcube-{:08x}{:08x}.partial", random(), random());
    descriptor_ =
        open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaced_ ? 0600 : 0666);
    if (descriptor_ < 0) fail();
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  ~Draft() {
    close(descriptor_);
    if (!published_) unlink(path_.c_str());
  }

  const fs::path& path() const { return path_; }
  bool replaces_a_file() const { return replaced_.has_value(); }

  /// Finds a full disk before the writing starts. False if the file system cannot promise space.
  bool reserve(std::uint64_t size) const {
    if (size == 0 || fallocate(descriptor_, 0, 0, static_cast<off_t>(size)) == 0) return true;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) fail();
    return false;
  }

  void publish() {
    if (replaced_) {
      // Only root may keep another's ownership, and some file systems know no permissions.
      if (fchown(descriptor_, replaced_->st_uid, replaced_->st_gid) != 0) {
        std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), replaced_->st_gid);
      }
      fchmod(descriptor_, replaced_->st_mode & 0777);
    }
    if (rename(path_.c_str(), target_.c_str()) != 0) fail();
    published_ = true;
  }

 private:
  [[noreturn]] void fail() const { throw_system_error("write", name_, errno); }

  std::string name_;
  std::optional<struct stat> replaced_;
  fs::path target_;
  fs::path path_;
  int descriptor_ = -1;
  bool published_ = false;
};

}  // namespace

void write_atomically(Cube& cube, const fs::path& path, std::uint64_t size, std::string_view header,
                      bool flush_before_replacing, const std::function<void(File&)>& write_part,
                      const std::function<void()>& before_renaming) {
  std::optional<Draft> draft;
  std::string draft_path;
  bool must_sync = false;
  fail_together(cube, [&] {
    if (cube.rank() != 0) return;
    draft_path = draft.emplace(path).path();
    // Without reserved space, a write that seems to succeed can still fail later.
    must_sync = !draft->reserve(size) || (flush_before_replacing && draft->replaces_a_file());
  });
  must_sync = cube.allreduce(must_sync, std::logical_or{});
  draft_path.resize(cube.allreduce(draft_path.size(), max));
  cube.broadcast(draft_path, Root{0});

  const auto write_with = [&](const std::function<void(File&)>& write) {
    File file{draft_path, File::Mode::write, name_on_rank(path, cube.rank())};
    write(file);
    if (must_sync) file.sync();
    file.close();
  };
  fail_together(cube, [&] {
    if (size > header.size()) write_with(write_part);
  });
  if (before_renaming) before_renaming();
  // The header comes last, so that what a killed job leaves behind cannot pass for a result.
  fail_together(cube, [&] {
    if (cube.rank() != 0) return;
    write_with([&](File& file) { file.write(0, std::as_bytes(std::span{header})); });
    draft->publish();
  });
}

}  // namespace xorcube::io
