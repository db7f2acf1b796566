#include "bare_ring.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>

namespace xorcube::bench {
namespace {

constexpr std::size_t chunk_doubles = 4096;
constexpr std::size_t chunks = 8;

#if defined(__x86_64__)
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
void add(double* __restrict out, const double* __restrict a, const double* __restrict b,
         std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) out[i] = a[i] + b[i];
}

}  // namespace

struct alignas(128) BareRing::Chunk {
  std::atomic<std::uint64_t> sequence;
  alignas(32) std::array<double, chunk_doubles> values;
};

BareRing::BareRing() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  void* base = nullptr;
  MPI_Aint bytes = (chunks + 1) * sizeof(Chunk);
  MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base),
                          &window_);
  const auto ring_of = [&](int owner) {
    int unit = 0;
    MPI_Win_shared_query(window_, owner, &bytes, &unit, static_cast<void*>(&base));
    auto space = static_cast<std::size_t>(bytes);
    return static_cast<Chunk*>(std::align(alignof(Chunk), chunks * sizeof(Chunk), base, space));
  };
  own_ = ring_of(rank);
  theirs_ = ring_of(1 - rank);
  for (std::size_t i = 0; i < chunks; ++i) own_[i].sequence = 0;
  MPI_Barrier(MPI_COMM_WORLD);
}

BareRing::~BareRing() { MPI_Win_free(&window_); }

// A rank is never more than one chunk ahead of the other, so the ring needs no credits.
void BareRing::allreduce(std::span<const double> in, std::span<double> out) {
  for (std::size_t done = 0; done < in.size(); done += chunk_doubles) {
    const std::size_t count = std::min(chunk_doubles, in.size() - done);
    const std::size_t slot = exchanged_++ % chunks;
    std::memcpy(own_[slot].values.data(), &in[done], count * sizeof(double));
    own_[slot].sequence.store(exchanged_, std::memory_order_release);
    while (theirs_[slot].sequence.load(std::memory_order_acquire) != exchanged_) {
    }
    add(&out[done], &in[done], theirs_[slot].values.data(), count);
  }
}

}  // namespace xorcube::bench
