#include <xorcube/together.hpp>

#include <exception>
#include <new>
#include <optional>
#include <span>
#include <string>

namespace xorcube {

void fail_together(Cube& cube, const std::function<void()>& local_work) {
  std::optional<std::string> failure;
  try {
    local_work();
  } catch (const std::bad_alloc&) {
    failure = "rank " + std::to_string(cube.rank()) + " is out of memory";
  } catch (const std::exception& error) {
    failure = error.what();
  } catch (...) {
    failure =
        "rank " + std::to_string(cube.rank()) + " threw something other than a std::exception";
  }

  const Root first{cube.allreduce(failure ? cube.rank() : cube.size(), min)};
  if (first.rank == cube.size()) return;

  std::string message = failure.value_or("");
  std::size_t length = message.size();
  cube.broadcast(std::span{&length, 1}, first);
  message.resize(length);
  cube.broadcast(message, first);
  throw Error{message};
}

}  // namespace xorcube
