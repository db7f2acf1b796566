#include "transport/endpoint.hpp"

#include <algorithm>

#include "topology/bits.hpp"

namespace xorcube::shm {

Endpoint::Endpoint(std::byte* segment, const Layout& layout, std::span<const int> ranks, int me)
    : slot_mask_{layout.slots() - 1},
      chunk_bytes_{layout.chunk_bytes},
      shuttle_bytes_{layout.shuttle_bytes()},
      segment_{segment} {
  const auto region = [&](int owner) { return segment + owner * layout.region_bytes(); };
  const auto credit = [&](int owner, int sender) {
    return reinterpret_cast<Credit*>(region(owner) + layout.mailbox_offset(sender));
  };
  notice_ = reinterpret_cast<Notice*>(region(me));
  pool_ = {region(me) + layout.pool_offset(), layout.pool_bytes};
  shuttles_.reserve(static_cast<std::size_t>(layout.ranks) * Layout::shuttles);
  for (int i = 0; i < Layout::shuttles; ++i) {
    shuttles_.push_back(me * layout.region_bytes() + layout.shuttle_offset(i));
  }
  for (int other = 0; other < layout.ranks; ++other) {
    peers_.push_back({.outbox = reinterpret_cast<Slot*>(credit(other, me) + 1),
                      .inbox = reinterpret_cast<Slot*>(credit(me, other) + 1),
                      .their_credit = credit(other, me),
                      .own_credit = credit(me, other),
                      .notice = reinterpret_cast<Notice*>(region(other)),
                      .rank = ranks[other]});
  }
}

std::size_t Endpoint::piece_bytes(std::size_t length, std::size_t done, std::size_t element_size,
                                  bool is_answered) const {
  constexpr std::size_t shortest_chunk = 4096;
  if (length <= std::min(shortest_chunk, chunk_bytes_)) return length;
  // Even a message that would fit one chunk goes in a few, so that both ends copy at once. In an
  // exchange both are busy anyway, and it is best for every shuttle to make as many trips.
  const std::size_t longest = is_answered ? shuttle_bytes_ : chunk_bytes_;
  const std::size_t pieces =
      is_answered ? Layout::shuttles * ceil_div(length, Layout::shuttles * longest) : 4;
  // Rounding up leaves no crumb for a piece of its own.
  const std::size_t share = ceil_div(length, pieces) + element_size - 1;
  const std::size_t bytes = std::min(std::max(share, shortest_chunk), longest);
  if (length - done <= bytes) return length - done;
  return element_size > chunk_bytes_ ? bytes : bytes - bytes % element_size;
}

bool Endpoint::fill_chunk(Peer& to, Slot& slot, std::span<const std::byte> message,
                          std::size_t& done, std::size_t element_size, bool is_answered) {
  const std::size_t bytes = piece_bytes(message.size(), done, element_size, is_answered);
  const bool in_shuttle = is_answered && has_shuttle();
  std::byte* room = nullptr;
  if (in_shuttle) {
    room = segment_ + shuttles_.back();
    shuttles_.pop_back();
    kernels::copy(room, &message[done], bytes);
  } else if (const std::optional<std::size_t> start = lease(to, bytes)) {
    room = &pool_[*start];
    to.writer.write(room, &message[done], bytes);
  } else {
    return false;
  }
  const auto offset = static_cast<std::uint64_t>(room - segment_);
  set_chunk(to, slot, {offset, static_cast<std::uint32_t>(bytes), in_shuttle}, done);
  return true;
}

std::optional<std::size_t> Endpoint::lease(Peer& to, std::size_t bytes) {
  const std::size_t mask = pool_.size() - 1;
  bytes = (bytes + lease_unit() - 1) & ~(lease_unit() - 1);
  std::uint64_t start = leased_;
  if ((start & mask) + bytes > pool_.size()) start = (start | mask) + 1;

  while (start + bytes - returned_ > pool_.size() ||
         next_lease_ - oldest_lease_ == leases_.size()) {
    const Lease& oldest = leases_[oldest_lease_ % leases_.size()];
    Peer& holder = *oldest.to;
    // Counted back from `sent`, so that it holds when the counters wrap.
    const std::uint32_t age = holder.sent - oldest.sequence;
    if (holder.sent - holder.consumed > age && holder.sent - refresh(holder) > age) {
      holder_of_pool_ = &holder;
      return std::nullopt;
    }
    returned_ = oldest.end;
    ++oldest_lease_;
  }
  leased_ = start + bytes;
  leases_[next_lease_++ % leases_.size()] = {&to, to.sent + 1, leased_};
  return start & mask;
}

void Endpoint::withdraw(std::uint64_t first, std::uint64_t last, std::string_view reason) {
  for (std::size_t i = 0; i < notice_->reason.size(); ++i) {
    notice_->reason[i].store(i < reason.size() ? reason[i] : '\0', std::memory_order_relaxed);
  }
  // Calls only go up, so a reader that pairs the old `last` with the new `first` sees no call.
  notice_->first.store(first, std::memory_order_relaxed);
  notice_->last.store(last, std::memory_order_release);
}

std::optional<std::string> Endpoint::withdrawal(const Peer& peer, std::uint64_t call) {
  if (call > peer.notice->last.load(std::memory_order_acquire) ||
      call < peer.notice->first.load(std::memory_order_relaxed)) {
    return std::nullopt;
  }
  std::string reason;
  for (const auto& letter : peer.notice->reason) reason += letter.load(std::memory_order_relaxed);
  reason.resize(std::min(reason.size(), reason.find('\0')));
  return reason;
}

}  // namespace xorcube::shm
