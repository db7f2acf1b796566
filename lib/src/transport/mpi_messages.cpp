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

Stamp tag_mask() {
  constexpr Stamp guaranteed = 0x7fff;
  int* upper_bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&upper_bound), &found);
  return found != 0 ? std::bit_floor(static_cast<Stamp>(*upper_bound) + 1) - 1 : guaranteed;
}

bool is_truncation(int code) {
  int error_class = MPI_SUCCESS;
  MPI_Error_class(code, &error_class);
  return error_class == MPI_ERR_TRUNCATE;
}

}  // namespace

MpiMessages::MpiMessages(const Communicator& communicator)
    : communicator_{communicator.handle()}, rank_{communicator.rank()}, tag_mask_{tag_mask()} {}

void MpiMessages::send(int peer, const std::byte* data, std::size_t bytes, Stamp stamp) {
  in_pieces(bytes, [&](std::size_t offset, int length) {
    expected_.push_back({peer, length, -1});
    check_mpi(MPI_Isend(data + offset, length, MPI_BYTE, peer, static_cast<int>(stamp & tag_mask_),
                        communicator_, &requests_.emplace_back(MPI_REQUEST_NULL)),
              "MPI_Isend");
  });
}

void MpiMessages::receive(int peer, std::byte* data, std::size_t bytes, Stamp stamp) {
  // Any tag matches, so that a message from the wrong call is noticed and not waited past.
  in_pieces(bytes, [&](std::size_t offset, int length) {
    expected_.push_back({peer, length, static_cast<int>(stamp & tag_mask_)});
    check_mpi(MPI_Irecv(data + offset, length, MPI_BYTE, peer, MPI_ANY_TAG, communicator_,
                        &requests_.emplace_back(MPI_REQUEST_NULL)),
              "MPI_Irecv");
  });
}

bool MpiMessages::test() {
  statuses_.resize(std::max(statuses_.size(), requests_.size()));
  int done = 0;
  const int code =
      MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, statuses_.data());
  if (done == 0 && code == MPI_SUCCESS) return false;
  finish(code);
  return true;
}

void MpiMessages::wait() {
  statuses_.resize(std::max(statuses_.size(), requests_.size()));
  finish(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), statuses_.data()));
}

void MpiMessages::finish(int code) {
  for (std::size_t i = 0; code == MPI_ERR_IN_STATUS && i < expected_.size(); ++i) {
    const int error = statuses_[i].MPI_ERROR;
    if (is_truncation(error)) throw_mismatch(expected_[i].peer, expected_[i].bytes, std::nullopt);
    if (error != MPI_ERR_PENDING) check_mpi(error, "a message");
  }
  check_mpi(code, "waiting for messages");

  for (std::size_t i = 0; i < expected_.size(); ++i) {
    const auto [peer, bytes, tag] = expected_[i];
    if (tag < 0) continue;
    int arrived = 0;
    MPI_Get_count(&statuses_[i], MPI_BYTE, &arrived);
    if (arrived != bytes || statuses_[i].MPI_TAG != tag) throw_mismatch(peer, bytes, arrived);
  }
  requests_.clear();
  expected_.clear();
}

int MpiMessages::awaited_peer() const {
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    int done = 0;
    MPI_Status status;
    MPI_Request_get_status(requests_[i], &done, &status);
    if (done == 0) return expected_[i].peer;
  }
  return expected_.front().peer;
}

void MpiMessages::nudge() const {
  // Only a probe that finds nothing drives progress, and no rank sends to itself.
  int found = 0;
  MPI_Iprobe(rank_, 0, communicator_, &found, MPI_STATUS_IGNORE);
}

void MpiMessages::abandon() {
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    if (requests_[i] == MPI_REQUEST_NULL) continue;
    if (expected_[i].tag < 0) {
      MPI_Request_free(&requests_[i]);
    } else {
      MPI_Cancel(&requests_[i]);
      MPI_Wait(&requests_[i], MPI_STATUS_IGNORE);
    }
  }
  requests_.clear();
  expected_.clear();
}

}  // namespace xorcube
