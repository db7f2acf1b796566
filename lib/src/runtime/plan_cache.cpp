#include "runtime/plan_cache.hpp"

namespace xorcube {
namespace {

std::size_t bytes_of(const Plan& plan) {
  std::size_t bytes = sizeof plan;
  for (const Pass& pass : plan.passes) {
    for (const Round& round : pass.schedule.rounds) {
      bytes += sizeof round +
               (round.sends.size() + round.receives.size() + round.locals.size()) * sizeof(Step);
    }
  }
  return bytes;
}

}  // namespace

std::uint64_t PlanCache::note_lists(const detail::Call& call, std::uint64_t hash) {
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

const std::shared_ptr<const Plan>& PlanCache::insert(const detail::Call& call, const Key& key,
                                                     std::uint64_t hash) {
  auto entry = std::make_unique<Entry>(
      Entry{key, lists_, std::make_shared<const Plan>(planner_.plan(call))});

  // A full cache starts afresh: plans are quick to rebuild, and hits then need no bookkeeping.
  constexpr std::size_t most_bytes = std::size_t{8} << 20;
  if (entry_count_ == entries_.size() / 2 || bytes_ > most_bytes) {
    entries_ = {};
    entry_count_ = 0;
    bytes_ = 0;
  }
  ++entry_count_;
  bytes_ += bytes_of(*entry->plan) + lists_.size() * sizeof(std::size_t);

  std::size_t index = hash >> (64 - index_bits);
  while (entries_[index]) index = (index + 1) % entries_.size();
  entries_[index] = std::move(entry);
  return entries_[index]->plan;
}

}  // namespace xorcube
