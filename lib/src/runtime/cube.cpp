#include <xorcube/cube.hpp>

#include <fmt/format.h>

#include <functional>

#include "runtime/engine.hpp"

namespace xorcube {
namespace {

std::shared_ptr<Engine> make_engine(MPI_Comm original,
                                    const std::function<Settings()>& read_settings) {
  Communicator communicator = Communicator::duplicate(original);
  return std::make_shared<Engine>(
      Fabric::join(std::move(communicator), read_settings, site_of_this_rank()));
}

detail::Call barrier_call(Options options) {
  return {Operation::barrier, 1, nullptr, 0, nullptr, 0, options.algorithm};
}

int checked(int rank, int size) {
  if (rank >= 0 && rank < size) return rank;
  throw Error{fmt::format("there is no rank {} in a cube of {}", rank, size)};
}

}  // namespace

Cube::Cube(MPI_Comm communicator) : Cube{make_engine(communicator, Settings::from_environment)} {}

Cube::Cube(MPI_Comm communicator, const Settings& settings)
    : Cube{make_engine(communicator, [&] { return settings; })} {}

Cube::Cube(std::shared_ptr<Engine> engine)
    : engine_{std::move(engine)},
      rank_{engine_->fabric().rank()},
      size_{engine_->fabric().placement.size()} {}

int Cube::dimensions() const { return ceil_log2(size_); }
MPI_Comm Cube::communicator() const { return engine_->fabric().communicator.handle(); }
const Settings& Cube::settings() const { return engine_->fabric().settings; }
bool Cube::oversubscribed() const { return engine_->fabric().placement.crowding() > 1; }

int Cube::node_of(int rank) const {
  return engine_->fabric().placement.nodes().group_of(checked(rank, size_));
}

LinkClass Cube::link_class(int rank, int other) const {
  return engine_->fabric().placement.link(checked(rank, size_), checked(other, size_));
}

Transport Cube::transport(int rank, int other) const {
  return node_of(rank) == node_of(other) ? engine_->fabric().within_nodes() : Transport::mpi;
}

Cube Cube::subcube(unsigned mask) { return split(static_cast<int>(rank_ & ~mask)); }

Cube Cube::split(int colour, int key) {
  // This also finishes every earlier call, which MPI_Comm_split would not advance.
  const int lowest = allreduce(colour, min);
  if (lowest < 0) throw Error{fmt::format("split: the colour {} is negative", lowest)};
  return Cube{std::make_shared<Engine>(engine_->fabric().split(colour, key))};
}

Cube Cube::by_locality() { return split(0, engine_->fabric().placement.rank_by_locality(rank_)); }

void Cube::barrier(Options options) { run(barrier_call(options)); }
Request Cube::ibarrier(Options options) { return start(barrier_call(options)); }

void Cube::run(const detail::Call& call) { engine_->run(call); }

Request Cube::start(const detail::Call& call) { return start_owning(call, nullptr); }

Request Cube::start_owning(const detail::Call& call, std::shared_ptr<const void> op) {
  return {engine_, engine_->start(call, std::move(op))};
}

}  // namespace xorcube
