#pragma once

#include <optional>
#include <string>

#include "runtime/executor.hpp"

namespace xorcube {

class Engine;

/// Takes a task to its end: decides how to wait, and notices when waiting is hopeless. Once a task
/// has failed, messages may be astray, so the driver refuses all later ones.
class Driver {
 public:
  Driver(Fabric& fabric, const Engine& owner);

  /// Each of these throws if the task fails.
  void start(const Task& task);
  /// True once the task has finished.
  bool poll();
  void finish();
  /// start, then finish.
  void run(const Task& task);

  /// Tells the peers on this node not to wait for this rank in call `number`.
  void skip(std::uint64_t number, std::string_view reason);
  /// The same for that call and all later ones.
  void give_up(std::uint64_t number, std::string_view reason);

 private:
  template <class Work>
  auto guarded(Work work);
  void begin(const Task& task);
  void wait();
  void watch_peers();
  [[noreturn]] void time_out();

  Fabric& fabric_;
  const Engine& owner_;
  Executor executor_;
  Operation operation_ = Operation::barrier;
  std::uint64_t number_ = 0;
  std::optional<std::string> failure_;
};

}  // namespace xorcube
