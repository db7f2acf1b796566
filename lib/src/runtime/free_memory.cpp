#include "runtime/free_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>

namespace xorcube {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr double kibibyte = 1024;

/// The number that follows `key` at the start of a line.
std::optional<double> read_number(const fs::path& path, std::string_view key = {}) {
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) {
    double number = 0;
    if (line.starts_with(key) && std::istringstream{line.substr(key.size())} >> number) {
      return number;
    }
  }
  return std::nullopt;
}

/// Containers and batch systems set such limits, on this process's group or on one above it. The
/// files that a group has cached do not count as used, since they give way.
double free_in_control_groups() {
  double free = unlimited;
  std::ifstream groups{"/proc/self/cgroup"};
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::/");
    if (!unified && line.find(":memory:/") == std::string::npos) continue;
    const fs::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (fs::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      const fs::path folder = root / group;
      if (const auto limit =
              read_number(folder / (unified ? "memory.max" : "memory.limit_in_bytes"))) {
        const auto used = read_number(folder / "memory.stat", unified ? "anon " : "total_rss ");
        free = std::min(free, *limit - used.value_or(0));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return free;
}

double free_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<double>(limit.rlim_cur) -
         kibibyte * read_number("/proc/self/status", "VmSize:").value_or(0);
}

}  // namespace

double free_memory_per_rank(Cube& cube) {
  int neighbours = 0;
  for (int rank = 0; rank < cube.size(); ++rank) {
    if (cube.node_of(rank) == cube.node_of(cube.rank())) ++neighbours;
  }
  const double on_node =
      std::min(kibibyte * read_number("/proc/meminfo", "MemAvailable:").value_or(unlimited),
               free_in_control_groups());
  return std::max(0.0, cube.allreduce(std::min(on_node / neighbours, free_address_space()), min));
}

}  // namespace xorcube
