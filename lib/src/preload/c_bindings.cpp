// The C entry points. Each offers its call to xorcube, and otherwise passes it on by its PMPI name.
#include <dlfcn.h>
#include <mpi.h>

#include <cstdio>
#include <exception>

#include "preload/calls.hpp"
#include "preload/communicators.hpp"
#include "preload/startup.hpp"

namespace xorcube::preload {
namespace {

[[gnu::cold]] int raise_error(MPI_Comm communicator, const std::exception& error) {
  std::fprintf(stderr, "xorcube: %s\n", error.what());
  PMPI_Comm_call_errhandler(communicator, MPI_ERR_OTHER);
  return MPI_ERR_OTHER;
}

template <class Offer, class PassOn>
int serve(Operation operation, MPI_Comm communicator, Offer offer, PassOn pass_on) {
  Outcome outcome = standing;
  try {
    if (outcome == Outcome::taken) outcome = offer();
  } catch (const std::exception& error) {
    return raise_error(communicator, error);
  }
  if (is_tallying) add_to_tally(operation, outcome);
  return outcome == Outcome::taken ? MPI_SUCCESS : pass_on();
}

template <class PassOn>
int serve(Operation operation, const Reduction& reduction, MPI_Comm communicator, PassOn pass_on) {
  return serve(
      operation, communicator, [&] { return reduce(operation, reduction, communicator); }, pass_on);
}

/// Goes through the next definition of `name`, so that another preloaded tool starts too.
template <class... Arguments>
int initialise(const char* name, Arguments... arguments) {
  require_own_mpi_library();
  const int status = reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
  if (status == MPI_SUCCESS) start();
  return status;
}

}  // namespace
}  // namespace xorcube::preload

using namespace xorcube;
using namespace xorcube::preload;

// The names, and the parameters' names, are MPI's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int MPI_Init(int* argc, char*** argv) { return initialise("MPI_Init", argc, argv); }

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return initialise("MPI_Init_thread", argc, argv, required, provided);
}

/// For a program that loads this file itself, after MPI has started. Collective over all ranks.
void xorcube_mpi_start() { start(); }

int MPI_Comm_free(MPI_Comm* comm) {
  const Freeing freeing{comm};
  return PMPI_Comm_free(comm);
}

int MPI_Comm_disconnect(MPI_Comm* comm) {
  const Freeing freeing{comm};
  return PMPI_Comm_disconnect(comm);
}

int MPI_Intercomm_merge(MPI_Comm inter, int high, MPI_Comm* merged) {
  expect_other_jobs();
  return PMPI_Intercomm_merge(inter, high, merged);
}

int MPI_Barrier(MPI_Comm comm) {
  return serve(
      Operation::barrier, comm, [&] { return barrier(comm); }, [&] { return PMPI_Barrier(comm); });
}

#define XORCUBE_COUNT int
#define XORCUBE_NAMED(name) name
#include "preload/counted_bindings.hpp"

// The large-count forms of MPI 4, which one rank may use while another does not.
#if MPI_VERSION >= 4
#define XORCUBE_COUNT MPI_Count
#define XORCUBE_NAMED(name) name##_c
#include "preload/counted_bindings.hpp"
#endif
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
