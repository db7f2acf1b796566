// What the preload keeps for each of the program's communicators, from its first intercepted call
// until it is freed.
#pragma once

#include <mpi.h>

#include "preload/cube_pool.hpp"
#include "preload/handle_cache.hpp"
#include "preload/outcome.hpp"

namespace xorcube::preload {

struct Context {
  Outcome outcome;  ///< of its calls, unless their arguments say otherwise; the same on all ranks
  Engine* cube = nullptr;
  int rank = 0;
  int size = 0;
  CubePool::Loan loan;
  Scratch input;  // packed copies
  Scratch output;
  Scratch operand;
};

/// Collective over MPI_COMM_WORLD. Throws on all ranks if rank 0's settings are wrong.
const Settings& open_communicators();
void close_communicators();

/// Collective, the first time.
Context* look_up_context(MPI_Comm communicator);

inline Context& context_of(MPI_Comm communicator) {
  return *HandleCache<MPI_Comm, Context>::find(communicator, look_up_context);
}

/// Says that communicators may from now on have ranks of another job, which may lack the preload.
void expect_other_jobs();

/// Lives while a communicator is being freed. The program's attribute callbacks may still use it
/// then, on some ranks before our own callback and on some after, so all pass those calls on.
class Freeing {
 public:
  explicit Freeing(const MPI_Comm* communicator);
  Freeing(const Freeing&) = delete;
  Freeing& operator=(const Freeing&) = delete;
  ~Freeing();

  static bool includes(MPI_Comm communicator);

 private:
  MPI_Comm communicator_;
  const Freeing* outer_;
};

}  // namespace xorcube::preload
