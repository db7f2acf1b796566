#include "runtime/engine.hpp"

#include <fmt/format.h>

#include <span>
#include <utility>

#include <xorcube/error.hpp>

#include "runtime/progress.hpp"
#include "runtime/report.hpp"

namespace xorcube {
namespace {

constexpr Agreement::Merge merge;

detail::Call merging(Agreement& agreement) {
  std::span one{&agreement, 1};
  return detail::describe(Operation::allreduce, one, one, merge, {});
}

}  // namespace

Engine::Engine(Fabric fabric)
    : fabric_{std::move(fabric)},
      model_{fabric_.settings.profile, fabric_.placement, fabric_.within_nodes()},
      plans_{{fabric_, model_}},
      driver_{fabric_, *this},
      instrumented_{fabric_.settings.check || fabric_.reports} {}

Engine::~Engine() {
  progress::delist(*this);
  driver_.leave(latest_number_);
}

void Engine::plan_and_run(const detail::Call& call, const Recipe* recipe, std::uint64_t number) {
  driver_.run(*plan_or_withdraw(call, recipe, number), call, number);
}

void Engine::run_in_queue(const detail::Call& call, const Recipe* recipe) {
  const std::unique_ptr<PendingCall> pending = prepare(call, recipe);
  enqueue(*pending);
  wait(*pending);
  if (pending->failure) std::rethrow_exception(pending->failure);
}

std::unique_ptr<PendingCall> Engine::start(const detail::Call& call, std::shared_ptr<const void> op,
                                           const Recipe* recipe) {
  std::unique_ptr<PendingCall> pending = prepare(call, recipe);
  if (op) pending->call.combiner.op = op.get();
  pending->op = std::move(op);
  if (call.init != nullptr) {
    const auto* init = static_cast<const std::byte*>(call.init);
    pending->init.assign(init, init + call.element_size);
    pending->call.init = pending->init.data();
  }
  enqueue(*pending);
  test(*pending);
  return pending;
}

std::string Engine::refusal(std::string_view call, const std::exception& cause) const {
  return fmt::format("{} on rank {}: {}", call, fabric_.rank(), cause.what());
}

/// If all ranks refuse a call, the cube is as good as before. If only some do, those that go ahead
/// fail, on the notice left here or on the next message.
std::shared_ptr<const Plan> Engine::plan_or_withdraw(const detail::Call& call, const Recipe* recipe,
                                                     std::uint64_t number) {
  try {
    return plans_.plan_for(call, recipe);
  } catch (const Error& error) {
    const std::string reason = refusal(name_of(call, recipe), error);
    const std::scoped_lock lock{mutex_};
    if (call.operation == Operation::transfer) {
      // Transfers have no numbers of their own, so the peers could not tell that one was skipped.
      while (!queue_.empty()) advance_first(true);
      driver_.give_up(number, reason);
    } else {
      driver_.skip(number, reason);
    }
    throw Error{reason};
  }
}

std::unique_ptr<PendingCall> Engine::prepare(const detail::Call& call, const Recipe* recipe) {
  auto pending = std::make_unique<PendingCall>();
  const std::uint64_t number = number_for(call);
  if (fabric_.settings.check && call.operation != Operation::transfer) {
    std::string fault;
    try {
      pending->plan = plans_.plan_for(call, recipe);
    } catch (const Error& error) {
      fault = refusal(name_of(call, recipe), error);
    }
    pending->check = std::make_unique<PendingCall::Check>();
    pending->check->agreement =
        Agreement::of(call, recipe, fabric_.rank(), fabric_.placement.size(), fault);
    pending->check->plan = plans_.plan_for(merging(pending->check->agreement));
  } else {
    pending->plan = plan_or_withdraw(call, recipe, number);
  }
  pending->call = call;
  pending->number = number;
  return pending;
}

void Engine::enqueue(PendingCall& call) {
  const std::scoped_lock lock{mutex_};
  queue_.push_back(&call);
  if (!enlisted_.exchange(true)) progress::enlist(*this);
}

bool Engine::test(const PendingCall& call) {
  const std::scoped_lock lock{mutex_};
  advance_without_waiting();
  delist_if_idle();
  if (!call.finished && progress::others_are_pending(*this)) progress::advance_others(*this);
  return call.finished;
}

void Engine::wait(const PendingCall& call) {
  const std::scoped_lock lock{mutex_};
  while (!call.finished) advance_first(true);
  // The next call's first messages leave now, as they would have had it been first.
  advance_without_waiting();
  delist_if_idle();
}

bool Engine::help() {
  const std::unique_lock lock{mutex_, std::try_to_lock};
  if (!lock) return false;
  advance_without_waiting();
  if (!queue_.empty()) return false;
  enlisted_.store(false, std::memory_order_release);
  return true;
}

void Engine::advance_without_waiting() {
  while (!queue_.empty() && advance_first(false)) {
  }
}

void Engine::delist_if_idle() {
  if (queue_.empty() && enlisted_.exchange(false)) progress::delist(*this);
}

/// Takes the oldest call through its check or through itself. False if that would have to wait.
bool Engine::advance_first(bool block) {
  PendingCall& call = *queue_.front();
  try {
    if (!std::exchange(call.started, true)) {
      if (fabric_.reports) call.started_at = MPI_Wtime();
      if (call.check) {
        driver_.start(*call.check->plan, merging(call.check->agreement), call.number);
      } else {
        driver_.start(*call.plan, call.call, call.number);
      }
    }
    if (block) {
      driver_.finish();
    } else if (!driver_.poll()) {
      return false;
    }
    if (call.check) {
      if (const auto objection = call.check->agreement.objection()) throw Error{*objection};
      call.check.reset();
      call.started = false;
      return true;
    }
    if (fabric_.reports) {
      add_to_report(call.plan->name, call.plan->algorithm_name, call.plan->payload_bytes,
                    MPI_Wtime() - call.started_at);
    }
  } catch (...) {
    call.failure = std::current_exception();
  }
  call.finished = true;
  queue_.pop_front();
  return true;
}

}  // namespace xorcube
