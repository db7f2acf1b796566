#include "runtime/plan_cache.hpp"

namespace xorcube {

std::uint64_t PlanCache::note_lists(const detail::Call& call, std::uint64_t hash) {
  lists_.clear();
  if (call.uneven == nullptr && call.algorithm.empty()) return hash;
  const auto note = [&](std::size_t value) {
    lists_.push_back(value);
    hash = mix(hash, value);
  };
  note(call.algorithm.size());
  for (const char letter : call.algorithm) note(static_cast<unsigned char>(letter));
  if (call.uneven == nullptr) return hash;

  for (const Counts counts : {call.uneven->counts, call.uneven->receive_counts}) {
    note(counts.size());
    for (const std::size_t count : counts) note(count);
  }
  note(call.uneven->sends.size());
  for (const Messages messages : {call.uneven->sends, call.uneven->receives}) {
    for (const Message& message : messages) {
      note(message.peer);
      note(message.offset);
      note(message.count);
    }
  }
  return hash;
}

std::shared_ptr<const Plan> PlanCache::plan_for(const detail::Call& call, const Recipe* recipe) {
  const Key key{call, recipe};
  const std::uint64_t hash = note_lists(call, key.hash());
  if (const auto& known = entries_[index_of(key, hash, lists_)]) return {known, &known->plan};
  const auto entry = std::make_shared<const Entry>(
      Entry{key, lists_, recipe != nullptr ? planner_.plan(call, *recipe) : planner_.plan(call)});

  // A full cache starts afresh: plans are quick to rebuild, and hits then need no bookkeeping.
  constexpr std::size_t most_bytes = std::size_t{8} << 20;
  if (entry_count_ == entries_.size() / 2 || bytes_ > most_bytes) {
    entries_ = {};
    entry_count_ = 0;
    bytes_ = 0;
  }
  ++entry_count_;
  bytes_ +=
      entry->plan.instructions.size() * sizeof(Instruction) + lists_.size() * sizeof lists_[0];
  entries_[index_of(key, hash, lists_)] = entry;
  return {entry, &entry->plan};
}

}  // namespace xorcube
