#include <xorcube/request.hpp>

#include <exception>
#include <utility>

#include "runtime/engine.hpp"

namespace xorcube {

Request::Request() = default;
Request::Request(Request&& other) noexcept = default;

Request::Request(std::shared_ptr<Engine> engine, std::unique_ptr<PendingCall> call)
    : engine_{std::move(engine)}, call_{std::move(call)} {}

Request& Request::operator=(Request&& other) noexcept {
  if (this != &other) {
    settle();
    engine_ = std::move(other.engine_);
    call_ = std::move(other.call_);
  }
  return *this;
}

Request::~Request() { settle(); }

bool Request::test() {
  if (call_ && !engine_->test(*call_)) return false;
  wait();
  return true;
}

void Request::wait() {
  if (!call_) return;
  engine_->wait(*call_);
  const std::exception_ptr failure = call_->failure;
  call_.reset();
  engine_.reset();
  if (failure) std::rethrow_exception(failure);
}

void Request::settle() noexcept {
  if (!call_) return;
  if (std::uncaught_exceptions() > 0) {
    if (engine_->test(*call_)) return;
    engine_->fabric().communicator.abort("an exception is unwinding past an unfinished request");
  }
  const std::shared_ptr<Engine> engine = engine_;
  try {
    wait();
  } catch (const std::exception& error) {
    engine->fabric().communicator.abort(error.what());
  } catch (...) {
    engine->fabric().communicator.abort("the operator of a request that nobody waited for threw");
  }
}

}  // namespace xorcube
