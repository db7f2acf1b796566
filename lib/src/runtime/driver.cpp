#include "runtime/driver.hpp"

#include <fmt/format.h>
#include <hwy/cache_control.h>

#include <limits>
#include <thread>
#include <utility>

#include <xorcube/error.hpp>

#include "runtime/progress.hpp"

namespace xorcube {
namespace {

/// Some tens of microseconds: longer than a chunk takes, and short against a time slice.
constexpr std::uint64_t spins_before_yielding = 1024;
constexpr std::uint64_t yields_between_checks = 16;
/// A few microseconds, in the tightest loop there is.
constexpr int polls_for_a_message = 128;

}  // namespace

Driver::Driver(Fabric& fabric, const Engine& owner)
    : polls_{fabric.crowded ? 1 : polls_for_a_message},
      executor_{fabric},
      fabric_{fabric},
      owner_{owner} {}

void Driver::start(const Plan& plan, const detail::Call& call, std::uint64_t number) {
  guarded([&] { begin(plan, call, number); });
}

void Driver::finish() {
  guarded([&] { wait(); });
}

bool Driver::poll() {
  Executor::State state{};
  guarded([&] {
    do {
      state = executor_.advance();
    } while (state == Executor::State::awaiting_mpi && executor_.mpi().test());
    if (state == Executor::State::finished) return;
    count_stall();
    if (state == Executor::State::awaiting_memory) watch_peers();
  });
  return state == Executor::State::finished;
}

void Driver::wait() {
  MpiMessages& mpi = executor_.mpi();
  const double timeout = fabric_.settings.timeout;
  const std::uint64_t patience = fabric_.crowded ? 0 : spins_before_yielding;
  std::uint64_t moves = executor_.moves();
  std::uint64_t spins = 0;

  for (auto state = executor_.advance(polls_); state != Executor::State::finished;
       state = executor_.advance(polls_)) {
    const bool others = progress::others_are_pending(owner_);
    if (state == Executor::State::awaiting_mpi && !others && timeout == 0) {
      mpi.wait();
      continue;
    }
    if (mpi.pending() && mpi.test()) continue;
    if (others) progress::advance_others(owner_);

    if (std::exchange(moves, executor_.moves()) != executor_.moves()) spins = 0;
    if (spins++ < patience) {
      hwy::Pause();
      continue;
    }
    if ((spins - patience) % yields_between_checks == 0) {
      count_stall();
      watch_peers();
    }
    std::this_thread::yield();
  }
}

/// Keeps MPI moving, and throws if a peer that this rank waits for has withdrawn from the call.
void Driver::watch_peers() {
  executor_.mpi().nudge();
  std::optional<std::string> reason;
  executor_.for_each_awaited_peer([&](const shm::Peer& peer) {
    if (!reason) reason = shm::Endpoint::withdrawal(peer, number_);
  });
  if (!reason) return;
  // What the peer did before it withdrew is visible only now.
  const std::uint64_t moves = executor_.moves();
  executor_.advance();
  if (executor_.moves() != moves) return;
  give_up(number_, *reason);
  throw Error{*reason};
}

void Driver::refuse() const {
  throw Error{"the cube cannot be used after a failed call: " + *failure_};
}

/// Handles the exception in flight.
void Driver::fail() {
  fabric_.communicator.taint();
  try {
    throw;
  } catch (const Error& error) {
    give_up(number_, fmt::format("{} on rank {}: {}", name_, fabric_.rank(), error.what()));
    throw Error{*failure_};
  } catch (...) {
    give_up(number_, fmt::format("the operator of {} threw on rank {}", name_, fabric_.rank()));
    throw;
  }
}

/// Throws once the time-out has passed without a move.
void Driver::count_stall() {
  if (fabric_.settings.timeout == 0) return;
  // A long pause between two looks is the program's own work, in which nothing could move.
  constexpr double longest_pause = 0.1;
  const double now = MPI_Wtime();
  const double pause = now - std::exchange(seen_at_, now);
  stalled_for_ += pause < longest_pause ? pause : 0;
  if (std::exchange(moves_seen_, executor_.moves()) != executor_.moves()) stalled_for_ = 0;
  if (stalled_for_ <= fabric_.settings.timeout) return;
  std::optional<int> awaited;
  executor_.for_each_awaited_peer(
      [&](const shm::Peer& peer) { awaited = awaited.value_or(peer.rank); });
  throw Error{fmt::format("waited {} s for rank {} in call {} (XORCUBE_TIMEOUT)",
                          fabric_.settings.timeout,
                          awaited ? *awaited : executor_.mpi().awaited_peer(), number_ / 2)};
}

void Driver::skip(std::uint64_t number, std::string_view reason) {
  if (failure_ || fabric_.endpoint() == nullptr) return;
  fabric_.endpoint()->withdraw(number, number, reason);
  skipped_ = number;
  reason_for_skipping_ = reason;
}

void Driver::leave(std::uint64_t latest) {
  // Where the exception from a refused call destroys the cube, peers may not have seen why yet.
  if (skipped_ != 0 && skipped_ == latest) return give_up(latest, reason_for_skipping_);
  give_up(latest + 1, fmt::format("rank {} destroyed its cube while others were still using theirs",
                                  fabric_.rank()));
}

void Driver::give_up(std::uint64_t number, std::string_view reason) {
  if (failure_) return;
  failure_ = reason;
  if (fabric_.endpoint() != nullptr) {
    fabric_.endpoint()->withdraw(number, std::numeric_limits<std::uint64_t>::max(), reason);
  }
  // MPI would go on reading the caller's buffer, and a late peer would get whatever is there then.
  if (!executor_.mpi().abandon()) fabric_.communicator.abort(*failure_);
}

}  // namespace xorcube
