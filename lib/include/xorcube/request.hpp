#pragma once

#include <memory>

#include <xorcube/detail/api.hpp>

namespace xorcube {

class Engine;
struct PendingCall;

/// A non-blocking call in flight. It keeps its cube and a copy of its operator alive; the caller
/// keeps the buffers alive and untouched. Calls advance only inside xorcube: in `test`, in `wait`
/// and while any other call waits.
class [[nodiscard]] XORCUBE_API Request {
 public:
  /// A request that has finished.
  Request();
  Request(Request&& other) noexcept;
  Request& operator=(Request&& other) noexcept;

  /// Waits for an unfinished call. While an exception unwinds, aborts the job instead, since the
  /// other ranks may never join in.
  ~Request();

  /// Advances the pending calls without blocking; true once this one has finished.
  bool test();
  void wait();

 private:
  friend class Cube;
  friend class Halo;
  Request(std::shared_ptr<Engine> engine, std::unique_ptr<PendingCall> call);
  void settle() noexcept;

  std::shared_ptr<Engine> engine_;
  std::unique_ptr<PendingCall> call_;
};

}  // namespace xorcube
