#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/agreement.hpp"
#include "runtime/driver.hpp"
#include "runtime/plan_cache.hpp"

namespace xorcube {

/// A call in a cube's queue, with copies of all that it needs beyond its buffers.
struct PendingCall {
  /// The comparison of arguments that comes first under XORCUBE_CHECK.
  struct Check {
    std::shared_ptr<const Plan> plan;
    Agreement agreement;
  };

  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const void> op;
  std::vector<std::byte> init;
  detail::Call call;  ///< its lists and its algorithm's name are not kept
  std::uint64_t number = 0;
  std::unique_ptr<Check> check;
  bool started = false;
  double started_at = 0;
  bool finished = false;
  std::exception_ptr failure;
};

/// What a Cube is behind its templates, reached by `engine_of(cube)`. It runs calls one at a time,
/// in the order of their issue.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  explicit Engine(Fabric fabric);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  const Fabric& fabric() const { return fabric_; }
  const Model& model() const { return model_; }

  void run(const detail::Call& call, const Recipe* recipe = nullptr) {
    if (instrumented_ || is_enlisted()) return run_in_queue(call, recipe);
    const std::uint64_t number = number_for(call);
    const Plan* const plan = plans_.find(call, recipe);
    plan != nullptr ? driver_.run(*plan, call, number) : plan_and_run(call, recipe, number);
  }

  /// `op` replaces the call's operator, unless it is null. The result must be waited for.
  std::unique_ptr<PendingCall> start(const detail::Call& call, std::shared_ptr<const void> op,
                                     const Recipe* recipe = nullptr);
  bool test(const PendingCall& call);
  void wait(const PendingCall& call);

  // These two are for a cube that has no call pending.
  bool has_failed() const { return driver_.has_failed(); }
  void release_scratch() { driver_.release_scratch(); }

  /// For another cube's wait, from any thread: advances the queue unless a thread is using it. True
  /// if that leaves it empty, and so no longer enlisted.
  bool help();
  bool is_enlisted() const { return enlisted_.load(std::memory_order_acquire); }

 private:
  std::uint64_t number_for(const detail::Call& call) {
    return call.operation == Operation::transfer ? latest_number_ + 1 : latest_number_ += 2;
  }
  void plan_and_run(const detail::Call& call, const Recipe* recipe, std::uint64_t number);
  void run_in_queue(const detail::Call& call, const Recipe* recipe);
  std::shared_ptr<const Plan> plan_or_withdraw(const detail::Call& call, const Recipe* recipe,
                                               std::uint64_t number);
  std::string refusal(std::string_view call, const std::exception& cause) const;
  std::unique_ptr<PendingCall> prepare(const detail::Call& call, const Recipe* recipe);
  void enqueue(PendingCall& call);
  bool advance_first(bool block);
  void advance_without_waiting();
  void delist_if_idle();

  Fabric fabric_;
  Model model_;
  PlanCache plans_;
  Driver driver_;
  bool instrumented_;
  std::uint64_t latest_number_ = 0;

  // Only the thread that uses the cube enlists it. While it is enlisted, others may come to help,
  // and the mutex guards the queue and the driver.
  std::atomic<bool> enlisted_{false};
  std::mutex mutex_;
  std::deque<PendingCall*> queue_;
};

}  // namespace xorcube
