#pragma once

#include <optional>
#include <string>

#include "runtime/executor.hpp"

namespace xorcube {

class Engine;

/// Takes a call to its end: decides how to wait, and notices when waiting is hopeless. Once a call
/// has failed, messages may be astray, so the driver refuses all later ones.
///
/// Collective calls have the numbers 2, 4, 6 and so on. Transfers, which only some ranks make,
/// share the odd number in between.
class Driver {
 public:
  Driver(Fabric& fabric, const Engine& owner);

  /// Each of these throws if the call fails.
  void start(const Plan& plan, const detail::Call& call, std::uint64_t number);
  /// True once the call has finished.
  bool poll();
  void finish();

  /// start, then finish.
  void run(const Plan& plan, const detail::Call& call, std::uint64_t number) {
    guarded([&] {
      begin(plan, call, number);
      if (executor_.advance(polls_) != Executor::State::finished) wait();
    });
  }

  bool has_failed() const { return failure_.has_value(); }
  void release_scratch() { executor_.workspace().release_scratch(); }

  /// Tells the peers on this node not to wait for this rank in call `number`.
  void skip(std::uint64_t number, std::string_view reason);
  /// The same for that call and all later ones.
  void give_up(std::uint64_t number, std::string_view reason);
  /// The same for all calls after `latest`, at the end of the cube's life.
  void leave(std::uint64_t latest);

 private:
  template <class Work>
  void guarded(Work work) {
    if (failure_) refuse();
    try {
      work();
    } catch (...) {
      fail();
    }
  }

  void begin(const Plan& plan, const detail::Call& call, std::uint64_t number) {
    name_ = plan.name;
    number_ = number;
    stalled_for_ = 0;
    // Calls that never stall would otherwise starve the program's own pending messages.
    if (number % 128 == 0) executor_.mpi().nudge();
    executor_.start(plan, call, number);
  }

  void wait();
  void watch_peers();
  [[noreturn]] void refuse() const;
  [[noreturn]] void fail();
  void count_stall();

  std::optional<std::string> failure_;
  std::string_view name_;  // of the running call
  int polls_;
  std::uint64_t number_ = 0;
  Executor executor_;
  std::uint64_t skipped_ = 0;
  std::string reason_for_skipping_;
  // For the time-out: how long the executor has been seen not to move.
  std::uint64_t moves_seen_ = 0;
  double seen_at_ = 0;
  double stalled_for_ = 0;
  Fabric& fabric_;
  const Engine& owner_;
};

}  // namespace xorcube
