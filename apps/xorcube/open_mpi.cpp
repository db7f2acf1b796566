#include "open_mpi.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace xorcube::cli {
namespace {

void set_default(const std::string& parameter, const char* value) {
  setenv(("OMPI_MCA_" + parameter).c_str(), value, 0);
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool started_by_a_launcher() {
  constexpr std::array marks{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID",
                             "ALPS_APP_PE"};
  return std::ranges::any_of(marks, [](const char* mark) { return !variable(mark).empty(); });
}

bool mpirun_uses_one_node() {
  const std::string_view ranks = variable("OMPI_COMM_WORLD_SIZE");
  return !ranks.empty() && ranks == variable("OMPI_COMM_WORLD_LOCAL_SIZE");
}

bool node_has_a_fabric() {
  std::error_code absent;
  return std::filesystem::directory_iterator{"/sys/class/infiniband", absent} !=
         std::filesystem::directory_iterator{};
}

}  // namespace

void trim_open_mpi() {
  const bool alone = !started_by_a_launcher();
  if (alone) {
    // A daemon, in case the process should spawn others, takes 0.1 s to start. Processes without
    // one would all share one session directory, and remove it from under each other.
    set_default("ess_singleton_isolated", "1");
    set_default("orte_create_session_dirs", "0");
  }

  // Shared file pointers put a lock file beside every input, and need room in /dev/shm. One kind
  // must stay loaded: "sm" at a priority that never wins, where it has its session directory.
  set_default("sharedfp", alone ? "individual" : "sm");
  set_default("sharedfp_sm_priority", "-1");

  if ((alone || mpirun_uses_one_node()) && !node_has_a_fabric() &&
      variable("OMPI_MCA_mtl").empty()) {
    // Open MPI comes to the same choice, after 0.2 s of loading drivers for fabrics.
    set_default("pml", "ob1");
  }
}

}  // namespace xorcube::cli
