#include "preload/startup.hpp"

#include <dlfcn.h>
#include <link.h>
#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <xorcube/detail/to_number.hpp>
#include <xorcube/error.hpp>

#include "preload/communicators.hpp"
#include "preload/datatypes.hpp"

namespace xorcube::preload {
namespace {

std::vector<std::string> loaded_files() {
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* list) {
        if (*object->dlpi_name != '\0') {
          static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        }
        return 0;
      },
      &files);
  return files;
}

/// The file that holds `address`, or an empty name.
std::string file_of(const void* address) {
  Dl_info found{};
  return address != nullptr && dladdr(address, &found) != 0 ? found.dli_fname : "";
}

/// The MPI library that a loaded file is or was linked with, or an empty name.
std::string mpi_library_of(const std::string& file) {
  void* const handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return "";
  std::string library = file_of(dlsym(handle, "PMPI_Get_library_version"));
  dlclose(handle);
  return library;
}

/// A barrier that gives up. Any collective could match one of the program's, on a rank that has
/// gone ahead; a message with a rare tag cannot. All are consumed before the program starts.
bool all_ranks_answer(int size, double seconds) {
  constexpr int tag = 30'871;
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double deadline = PMPI_Wtime() + seconds;
  for (int distance = 1; distance < size; distance *= 2) {
    std::array<MPI_Request, 2> requests{};
    PMPI_Irecv(nullptr, 0, MPI_BYTE, (rank + size - distance) % size, tag, MPI_COMM_WORLD,
               requests.data());
    PMPI_Isend(nullptr, 0, MPI_BYTE, (rank + distance) % size, tag, MPI_COMM_WORLD, &requests[1]);
    std::array<MPI_Status, 2> statuses{};
    for (int done = 0; done == 0; std::this_thread::yield()) {
      PMPI_Testall(2, requests.data(), &done, statuses.data());
      if (done == 0 && PMPI_Wtime() > deadline) return false;
    }
  }
  return true;
}

/// A rank without the preload would leave the others waiting in their first collective.
void require_preload_on_all_ranks() {
  int size = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* const timeout = std::getenv("XORCUBE_TIMEOUT");
  double seconds = timeout != nullptr ? detail::to_number<double>(timeout).value_or(0) : 0;
  if (!(seconds > 0)) seconds = 10 + size / 100.0;
  if (all_ranks_answer(size, seconds)) return;
  std::fprintf(stderr,
               "xorcube: after %.3g s, not every rank has started libxorcube_mpi.so. Have the "
               "launcher pass it to all, as with mpirun -x LD_PRELOAD=...; if they are only slow, "
               "set XORCUBE_TIMEOUT.\n",
               seconds);
  PMPI_Abort(MPI_COMM_WORLD, 1);
}

/// xorcube cannot read a GPU's memory, and ranks could not agree on where a buffer is unasked.
bool some_rank_accepts_gpu_memory() {
  int accepts = 0;
  for (const char* const name : {"MPIX_Query_cuda_support", "MPIX_Query_rocm_support",
                                 "MPIX_Query_hip_support", "MPIX_Query_ze_support"}) {
    const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
    if (query != nullptr && query() != 0) accepts = 1;
  }
  PMPI_Allreduce(MPI_IN_PLACE, &accepts, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return accepts != 0;
}

bool refuses_an_aliased_reduce() {
  int value = 0;
  return PMPI_Reduce(&value, &value, 1, MPI_INT, MPI_SUM, 0, quiet_communicator()) != MPI_SUCCESS;
}

int stop(MPI_Comm /*self*/, int /*key*/, void* /*attribute*/, void* /*state*/) {
  standing = Outcome::not_started;
  if (is_tallying) print_tally();
  close_communicators();
  close_datatypes();
  return MPI_SUCCESS;
}

/// MPI_Finalize, in any language, begins by deleting the attributes of MPI_COMM_SELF, newest first.
/// So the program's own callbacks still find the preload running.
void stop_when_mpi_does() {
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
}

}  // namespace

void require_own_mpi_library() {
  const std::string preload = file_of(&standing);
  const std::string own = mpi_library_of(preload);
  for (const std::string& file : loaded_files()) {
    const std::string other = mpi_library_of(file);
    if (other.empty() || other == own) continue;
    std::fprintf(stderr,
                 "xorcube: %s was built for the MPI library %s, but this program uses %s. Build "
                 "xorcube with the program's MPI, or run without the preload.\n",
                 preload.c_str(), own.c_str(), other.c_str());
    std::_Exit(1);
  }
}

void start() {
  if (standing != Outcome::not_started) return;
  require_preload_on_all_ranks();
  try {
    is_tallying = open_communicators().report;
  } catch (const Error& error) {
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) std::fprintf(stderr, "xorcube: %s\n", error.what());
    PMPI_Finalize();
    std::exit(1);
  }
  open_datatypes();
  library_checks_arguments = refuses_an_aliased_reduce();
  stop_when_mpi_does();
  standing = some_rank_accepts_gpu_memory() ? Outcome::gpu_aware : Outcome::taken;
}

}  // namespace xorcube::preload
