#pragma once

#include <functional>

#include <xorcube/cube.hpp>

namespace xorcube {

/// Runs `local_work` on every rank. If it throws on any, throws an Error on all, with the message
/// of the lowest such rank. Collective; `local_work` itself must not communicate.
XORCUBE_API void fail_together(Cube& cube, const std::function<void()>& local_work);

}  // namespace xorcube
