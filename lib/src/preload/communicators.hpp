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

/// Communicators that are passed on for the same reason share one context.
template <Outcome Reason>
inline Context passing{Reason};

/// Collective over MPI_COMM_WORLD. Throws on all ranks if rank 0's settings are wrong.
const Settings& open_communicators();
void close_communicators();

/// Collective, the first time. Null, with nothing done, if the handle or the root is invalid.
Context* look_up_context(MPI_Comm communicator, int root);

/// The context for a call with this root. An invalid call must not wait for other ranks.
inline Context& context_of(MPI_Comm communicator, int root = 0) {
  Context* const context = HandleCache<MPI_Comm, Context>::find(
      communicator, [root](MPI_Comm handle) { return look_up_context(handle, root); });
  const bool is_invalid = context == nullptr || (context->outcome == Outcome::taken &&
                                                 (root < 0 || root >= context->size));
  return is_invalid ? passing<Outcome::invalid_argument> : *context;
}

/// Frees a context's memory at the end of a long call, to which allocating it again adds little.
class MemoryGuard {
 public:
  MemoryGuard(Context& context, std::size_t call_bytes)
      : context_{context}, call_bytes_{call_bytes} {}
  MemoryGuard(const MemoryGuard&) = delete;
  MemoryGuard& operator=(const MemoryGuard&) = delete;
  ~MemoryGuard() {
    if (call_bytes_ > longest_kept) release_memory(context_);
  }

 private:
  static constexpr std::size_t longest_kept = std::size_t{4} << 20;
  static void release_memory(Context& context);

  Context& context_;
  std::size_t call_bytes_;
};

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
