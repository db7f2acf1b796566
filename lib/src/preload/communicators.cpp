#include "preload/communicators.hpp"

#include <atomic>
#include <utility>

namespace xorcube::preload {
namespace {

using Cache = HandleCache<MPI_Comm, Context>;

Context taking(Engine& cube) {
  return {Outcome::taken, &cube, cube.fabric().rank(), cube.fabric().placement.size()};
}

struct World {
  Engine cube{Fabric::join(Communicator::duplicate(MPI_COMM_WORLD), Settings::from_environment,
                           site_of_this_rank())};
  Context context = taking(cube);
  CubePool pool{cube.fabric()};
  int key = MPI_KEYVAL_INVALID;
};

World* world = nullptr;
std::atomic<bool> may_meet_other_jobs{false};
thread_local const Freeing* innermost_freeing = nullptr;

int release(MPI_Comm /*communicator*/, int /*key*/, void* attribute, void* /*state*/) {
  Cache::forget();
  auto* const context = static_cast<Context*>(attribute);
  if (context->outcome != Outcome::taken) return MPI_SUCCESS;
  if (world != nullptr) world->pool.take_back(std::move(context->loan));
  delete context;
  return MPI_SUCCESS;
}

bool reaches_beyond_world(MPI_Comm communicator) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Group strangers = MPI_GROUP_NULL;
  PMPI_Comm_group(communicator, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
  PMPI_Group_difference(group, everyone, &strangers);
  int count = 0;
  PMPI_Group_size(strangers, &count);
  for (MPI_Group* const made : {&group, &everyone, &strangers}) PMPI_Group_free(made);
  return count != 0;
}

Context* make_context(MPI_Comm communicator, int root) {
  int is_inter = 0;
  PMPI_Comm_test_inter(communicator, &is_inter);
  if (is_inter != 0) return &passing<Outcome::inter_communicator>;
  // This test can take p² steps, so programs that never merge communicators are spared it.
  if (may_meet_other_jobs && reaches_beyond_world(communicator))
    return &passing<Outcome::other_job>;

  int size = 0;
  PMPI_Comm_size(communicator, &size);
  if (root < 0 || root >= size) return nullptr;
  CubePool::Loan loan = world->pool.lend(communicator);
  if (!loan.cube) return &passing<Outcome::too_many_communicators>;
  auto* const context = new Context{taking(*loan.cube)};
  context->loan = std::move(loan);
  return context;
}

}  // namespace

const Settings& open_communicators() {
  world = new World;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &world->key, nullptr);
  return world->cube.fabric().settings;
}

void close_communicators() {
  PMPI_Comm_free_keyval(&world->key);
  delete std::exchange(world, nullptr);
  Cache::forget();
}

Context* look_up_context(MPI_Comm communicator, int root) {
  if (communicator == MPI_COMM_WORLD) return &world->context;
  if (is_null(communicator, MPI_COMM_NULL)) return nullptr;
  if (Freeing::includes(communicator)) return &passing<Outcome::being_freed>;

  Context* context = nullptr;
  int found = 0;
  if (PMPI_Comm_get_attr(communicator, world->key, static_cast<void*>(&context), &found) !=
      MPI_SUCCESS) {
    return nullptr;
  }
  if (found != 0) return context;
  context = make_context(communicator, root);
  if (context != nullptr) PMPI_Comm_set_attr(communicator, world->key, context);
  return context;
}

void MemoryGuard::release_memory(Context& context) {
  context.cube->release_scratch();
  for (Scratch* const room : {&context.input, &context.output, &context.operand}) room->release();
}

void expect_other_jobs() { may_meet_other_jobs = true; }

Freeing::Freeing(const MPI_Comm* communicator)
    : communicator_{communicator != nullptr ? *communicator : MPI_COMM_NULL},
      outer_{std::exchange(innermost_freeing, this)} {
  Cache::forget();
}

Freeing::~Freeing() {
  innermost_freeing = outer_;
  Cache::forget();
}

bool Freeing::includes(MPI_Comm communicator) {
  const Freeing* freeing = innermost_freeing;
  while (freeing != nullptr && freeing->communicator_ != communicator) freeing = freeing->outer_;
  return freeing != nullptr;
}

}  // namespace xorcube::preload
