#include "transport/mpi_messages.hpp"

#include <algorithm>
#include <bit>

namespace xorcube {
namespace {

/// Calls `post(offset, bytes)` for pieces that fit MPI's int counts. The last piece is always
/// short, so that messages of different lengths differ in some piece.
template <class Post>
void in_pieces(std::size_t bytes, Post post) {
  constexpr std::size_t piece = std::size_t{1} << 30;
  for (std::size_t offset = 0; offset <= bytes; offset += piece) {
    post(offset, static_cast<int>(std::min(piece, bytes - offset)));
  }
}

bool is_truncation(int code) {
  int error_class = MPI_SUCCESS;
  MPI_Error_class(code, &error_class);
  return error_class == MPI_ERR_TRUNCATE;
}

}  // namespace

MpiMessages::MpiMessages(const Communicator& communicator)
    : communicator_{communicator.carrier()},
      addresses_{communicator.addresses()},
      rank_{communicator.rank()},
      tag_mask_{std::bit_floor(static_cast<Stamp>(highest_tag()) + 1) - 1} {}

/// Where a cube has the communicator to itself, the tag is free to carry the stamp.
Address MpiMessages::address_of(int rank, Stamp stamp) const {
  return addresses_.empty() ? Address{rank, static_cast<int>(stamp & tag_mask_)} : addresses_[rank];
}

void MpiMessages::send(int peer, const std::byte* data, std::size_t bytes, Stamp stamp) {
  const Address to = address_of(peer, stamp);
  in_pieces(bytes, [&](std::size_t offset, int length) {
    messages_.push_back({peer, length, to.tag, true});
    check_mpi(MPI_Isend(data + offset, length, MPI_BYTE, to.rank, to.tag, communicator_,
                        &messages_.back().request),
              "MPI_Isend");
  });
}

void MpiMessages::receive(int peer, std::byte* data, std::size_t bytes, Stamp stamp) {
  const int source = address_of(peer, stamp).rank;
  const int tag = address_of(rank_, stamp).tag;
  // Any stamp matches, so that a message from the wrong call is noticed and not waited past.
  const int matching = addresses_.empty() ? MPI_ANY_TAG : tag;
  in_pieces(bytes, [&](std::size_t offset, int length) {
    messages_.push_back({peer, length, tag, false});
    check_mpi(MPI_Irecv(data + offset, length, MPI_BYTE, source, matching, communicator_,
                        &messages_.back().request),
              "MPI_Irecv");
  });
}

// One at a time, since Open MPI 4.1's MPI_Waitall can hang on a request that has already failed.
// The receives were posted last and are checked first: a peer that is out of step may never take
// the sends.
bool MpiMessages::complete(bool block) {
  for (; !messages_.empty(); messages_.pop_back()) {
    auto& [peer, bytes, tag, is_send, request] = messages_.back();
    MPI_Status status;
    int done = 1;
    const int code = block ? MPI_Wait(&request, &status) : MPI_Test(&request, &done, &status);
    if (code != MPI_SUCCESS) {
      request = MPI_REQUEST_NULL;
      if (is_truncation(code)) throw_mismatch(peer, bytes, std::nullopt);
      throw_mpi_error(code, "a message");
    }
    if (done == 0) return false;
    if (is_send) continue;
    int arrived = 0;
    MPI_Get_count(&status, MPI_BYTE, &arrived);
    if (arrived != bytes || status.MPI_TAG != tag) throw_mismatch(peer, bytes, arrived);
  }
  return true;
}

void MpiMessages::nudge() const {
  // Only a probe that finds nothing drives progress, and no rank sends to itself.
  int found = 0;
  MPI_Iprobe(address_of(rank_, 0).rank, 0, communicator_, &found, MPI_STATUS_IGNORE);
}

bool MpiMessages::abandon() {
  if (messages_.empty()) return true;
  for (Pending& message : messages_) {
    if (!message.is_send && message.request != MPI_REQUEST_NULL) MPI_Cancel(&message.request);
  }
  const double deadline = MPI_Wtime() + 1;
  while (!messages_.empty() && MPI_Wtime() < deadline) {
    int done = 0;
    const int code = MPI_Test(&messages_.back().request, &done, MPI_STATUS_IGNORE);
    if (done != 0 || code != MPI_SUCCESS) messages_.pop_back();
  }
  return messages_.empty();
}

}  // namespace xorcube
