#pragma once

#include <hwy/cache_control.h>

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/copy.hpp"
#include "transport/chunk_writer.hpp"
#include "transport/mailbox.hpp"

namespace xorcube::shm {

/// One rank's ends of the two mailboxes between it and another.
struct Peer {
  Slot* outbox = nullptr;
  Slot* inbox = nullptr;
  const Credit* their_credit = nullptr;
  Credit* own_credit = nullptr;
  const Notice* notice = nullptr;
  std::uint32_t sent = 0;
  std::uint32_t consumed = 0;  ///< of those sent, when last read
  std::uint32_t received = 0;
  std::uint64_t streak = 0;  ///< slots sent since one was last received
  ChunkWriter writer;
  /// The latest chunk went in a shuttle, and none has come back since.
  bool owes_shuttle = false;
  int rank = 0;  ///< in the cube
  /// For the user, which queues its receives by peer.
  std::optional<std::size_t> last_awaited;
};

/// One rank's side of the shared-memory protocol. No call blocks.
class Endpoint {
 public:
  /// `ranks` gives the cube rank of each region's owner.
  Endpoint(std::byte* segment, const Layout& layout, std::span<const int> ranks, int me);

  Peer& peer(int index) { return peers_[index]; }
  /// The longest element that is never split between chunks.
  std::size_t longest_whole_element() const { return chunk_bytes_; }

  /// Sends the next piece of `message`, cut at a multiple of `element_size`, and advances `done`.
  /// False if there is no room yet. A message that `to` answers in kind takes a shuttle if it can.
  bool push(Peer& to, Stamp stamp, std::span<const std::byte> message, std::size_t& done,
            std::size_t element_size, bool is_answered = false) {
    if (!has_slot_for(to)) return false;
    Slot& slot = to.outbox[to.sent & slot_mask_];
    if (message.size() <= Slot::capacity) {
      fill_payload(slot, message);
      done = message.size();
    } else if (!fill_chunk(to, slot, message, done, element_size, is_answered)) {
      return false;
    }
    post(to, slot, stamp, message.size());
    if (message.size() > Slot::capacity && !to.owes_shuttle) claim_next_chunk(message.size());
    return true;
  }

  bool has_shuttle() const { return !shuttles_.empty(); }
  static bool is_shuttle(const Slot& slot) {
    return slot.length > Slot::capacity && slot.chunk.in_shuttle;
  }

  /// Pops the shuttle in `arrived` and pushes the next piece of the long `message` in it, once
  /// `refill(contents, piece)` has used the one and put the other in its place. False, with nothing
  /// done, if there is no room yet.
  template <class Refill>
  bool pass_on(Peer& from, const Slot& arrived, Refill refill, Peer& to, Stamp stamp,
               std::span<const std::byte> message, std::size_t& done, std::size_t element_size) {
    if (!has_slot_for(to)) return false;
    const Chunk old = arrived.chunk;
    const std::size_t bytes = piece_bytes(message.size(), done, element_size, true);
    refill(std::span{segment_ + old.offset, old.bytes}, message.subspan(done, bytes));
    release_slot(from, arrived.length);
    from.owes_shuttle = false;
    Slot& slot = to.outbox[to.sent & slot_mask_];
    set_chunk(to, slot, {old.offset, static_cast<std::uint32_t>(bytes), true}, done);
    post(to, slot, stamp, message.size());
    return true;
  }

  /// Returns when a piece of a message of this length has come, or after `polls` looks for it.
  void spin_for_mail(const Peer& from, std::size_t length, int polls) const {
    const Slot& slot = next_slot(from);
    const std::uint32_t awaited = from.received + 1;
    // Right after a send, a look tends to come too soon, and takes the line from its writer.
    if (from.streak == 1 && polls > 1) hwy::Pause();
    while (--polls > 0) {
      // The rest of the slot travels beside its first line, not after it.
      for (std::size_t at = line; at < bytes_in_slot(length); at += line) {
        __builtin_prefetch(reinterpret_cast<const std::byte*>(&slot) + at);
      }
      if (slot.sequence.load(std::memory_order_relaxed) == awaited) return;
      hwy::Pause();
    }
  }

  /// The slot of the next piece from `from`, or null if it has not arrived. Throws unless it
  /// belongs to a message with this stamp and length.
  const Slot* peek(const Peer& from, Stamp stamp, std::size_t length) const {
    const Slot& slot = next_slot(from);
    if (slot.sequence.load(std::memory_order_acquire) != from.received + 1) return nullptr;
    if (slot.stamp != stamp || slot.length != length)
      throw_mismatch(from.rank, length, slot.length);
    return &slot;
  }

  std::span<const std::byte> contents(const Slot& slot) const {
    if (slot.length <= Slot::capacity) return {slot.payload.data(), slot.length};
    const std::span chunk{segment_ + slot.chunk.offset, slot.chunk.bytes};
    // A slow operator would ask for the lines one by one, until the processor's prefetcher caught
    // on.
    for (std::size_t at = 0; at < std::min(chunk.size(), 16 * line); at += line)
      __builtin_prefetch(&chunk[at]);
    return chunk;
  }

  /// Gives that piece's memory back to its sender, or keeps it if it is a shuttle.
  void pop(Peer& from, std::size_t length) {
    if (length > Slot::capacity && next_slot(from).chunk.in_shuttle) {
      shuttles_.push_back(next_slot(from).chunk.offset);
      from.owes_shuttle = false;
    }
    release_slot(from, length);
  }

  /// The peer that has yet to read the oldest chunk, if the latest chunk found no room in the pool.
  const Peer* holder_of_pool() const { return holder_of_pool_; }

  /// Tells the peers that this rank will not make calls `first` to `last`.
  void withdraw(std::uint64_t first, std::uint64_t last, std::string_view reason);
  /// The reason, if `peer` has withdrawn from `call`.
  static std::optional<std::string> withdrawal(const Peer& peer, std::uint64_t call);

 private:
  /// Pool memory up to `end` is free once `to` has consumed `sequence`, and all earlier leases too.
  struct Lease {
    Peer* to;
    std::uint32_t sequence;
    std::uint64_t end;
  };

  /// How many slots ahead a sender claims in a stream one way. The receiver leaves its side to the
  /// processor: once it had caught up, its own prefetches would take those slots back.
  static constexpr std::uint32_t lookahead = 4;
  /// Of the payload, in the line of the sequence number.
  static constexpr std::size_t head_bytes = line - offsetof(Slot, payload);

  bool has_slot_for(Peer& to) const {
    return to.sent - to.consumed <= slot_mask_ || to.sent - refresh(to) <= slot_mask_;
  }

  void set_chunk(Peer& to, Slot& slot, Chunk chunk, std::size_t& done) {
    slot.chunk = chunk;
    done += chunk.bytes;
    to.owes_shuttle = chunk.in_shuttle;
    holder_of_pool_ = nullptr;
  }

  void post(Peer& to, Slot& slot, Stamp stamp, std::size_t length) const {
    slot.stamp = stamp;
    slot.length = length;
    slot.sequence.store(++to.sent, std::memory_order_release);
    const std::uint32_t ahead = ++to.streak > lookahead ? lookahead : 1;
    if (ahead == 1 || to.sent - to.consumed + ahead <= slot_mask_) {
      claim(&to.outbox[(to.sent + ahead - 1) & slot_mask_], bytes_in_slot(length));
    }
  }

  void release_slot(Peer& from, std::size_t length) const {
    // A sender that is short of room polls the credit, so slots alone return in batches.
    if ((++from.received & slot_mask_ >> 2) == 0 || length > Slot::capacity) {
      from.own_credit->consumed.store(from.received, std::memory_order_release);
    }
    from.streak = 0;
  }

  static std::size_t bytes_in_slot(std::size_t length) {
    return offsetof(Slot, payload) + (length <= Slot::capacity ? length : 0);
  }

  /// Takes cache lines from their last reader now, so that the next message need not wait for them.
  static void claim(const void* memory, std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += line) {
      const char* const address = static_cast<const char*>(memory) + offset;
#if defined(__x86_64__)
      // The builtin gives this instruction only with -mprfchw. Processors without it ignore it.
      asm volatile("prefetchw %0" : : "m"(*address));
#else
      __builtin_prefetch(address, 1);
#endif
    }
  }

  /// Leases start this far apart, so that a reader's prefetcher stays out of the next one.
  std::size_t lease_unit() const { return std::max(pool_.size() / 128, line_pair); }

  /// A message is often followed by another like it. Longer ones may be written past the cache.
  void claim_next_chunk(std::size_t length) const {
    if (length < lease_unit()) claim(&pool_[leased_ & (pool_.size() - 1)], length);
  }

  /// The receiver polls the first line, so that is written last and all at once.
  static void fill_payload(Slot& slot, std::span<const std::byte> message) {
    if (message.size() > head_bytes) {
      std::memcpy(slot.payload.data() + head_bytes, message.data() + head_bytes,
                  message.size() - head_bytes);
      std::memcpy(slot.payload.data(), message.data(), head_bytes);
    } else if (!message.empty()) {
      kernels::copy(slot.payload.data(), message.data(), message.size());
    }
  }

  const Slot& next_slot(const Peer& from) const { return from.inbox[from.received & slot_mask_]; }

  static std::uint32_t refresh(Peer& peer) {
    return peer.consumed = peer.their_credit->consumed.load(std::memory_order_acquire);
  }
  bool fill_chunk(Peer& to, Slot& slot, std::span<const std::byte> message, std::size_t& done,
                  std::size_t element_size, bool is_answered);
  std::size_t piece_bytes(std::size_t length, std::size_t done, std::size_t element_size,
                          bool is_answered) const;
  std::optional<std::size_t> lease(Peer& to, std::size_t bytes);

  std::vector<Peer> peers_;
  std::uint32_t slot_mask_;
  std::size_t chunk_bytes_;
  std::size_t shuttle_bytes_;
  std::byte* segment_;
  Notice* notice_;
  /// The offsets of those that this rank holds, the latest last.
  std::vector<std::uint64_t> shuttles_;

  // The pool and the leases are rings, indexed by counters that only grow.
  std::span<std::byte> pool_;
  std::uint64_t leased_ = 0;
  std::uint64_t returned_ = 0;
  std::array<Lease, 256> leases_{};
  std::uint64_t oldest_lease_ = 0;
  std::uint64_t next_lease_ = 0;
  const Peer* holder_of_pool_ = nullptr;
};

}  // namespace xorcube::shm
