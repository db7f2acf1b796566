#include "runtime/progress.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/engine.hpp"

namespace xorcube::progress {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<Engine*> engines;
};

/// Never destroyed, since a static Cube may outlive it.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

std::atomic<std::size_t> enlisted{0};

}  // namespace

void enlist(Engine& engine) {
  auto& [mutex, engines] = registry();
  const std::scoped_lock lock{mutex};
  if (std::ranges::find(engines, &engine) == engines.end()) engines.push_back(&engine);
  enlisted.store(engines.size(), std::memory_order_relaxed);
}

void delist(Engine& engine) {
  auto& [mutex, engines] = registry();
  const std::scoped_lock lock{mutex};
  std::erase(engines, &engine);
  enlisted.store(engines.size(), std::memory_order_relaxed);
}

bool others_are_pending(const Engine& engine) {
  return enlisted.load(std::memory_order_relaxed) > (engine.is_enlisted() ? 1U : 0U);
}

void advance_others(const Engine& engine) {
  auto& [mutex, engines] = registry();
  const std::unique_lock lock{mutex, std::try_to_lock};
  if (!lock) return;
  std::erase_if(engines, [&](Engine* other) { return other != &engine && other->help(); });
  enlisted.store(engines.size(), std::memory_order_relaxed);
}

}  // namespace xorcube::progress
