#include "array/partition/bucket_exchange.hpp"

#include <algorithm>
#include <functional>

#include "kernels/copy.hpp"

namespace xorcube::array {
namespace {

constexpr std::size_t most_direct_pieces = 16;

std::vector<Message> in_bytes(std::vector<Message> messages, std::size_t element_size) {
  for (Message& message : messages) {
    message.offset *= element_size;
    message.count *= element_size;
  }
  return messages;
}

}  // namespace

BucketExchange::BucketExchange(Cube& cube, Counts counts, std::size_t out_count) : cube_(cube) {
  std::vector<std::size_t> out_counts(cube.size());
  cube.allgather(std::span{&out_count, 1}, out_counts);
  const Pieces outgoing = cut_into_pieces(counts, Layout{out_counts});

  Pieces incoming{{}, std::vector<std::size_t>(cube.size())};
  cube.alltoall(outgoing.counts, incoming.counts);
  const Layout sent{outgoing.counts};
  const Layout received{incoming.counts};
  incoming.all.resize(received.total());
  cube.alltoallv(outgoing.all, outgoing.counts, incoming.all, incoming.counts);

  for (int peer = 0; peer < cube.size(); ++peer) {
    const auto to_peer = std::span{outgoing.all}.subspan(sent.begin(peer), sent.count(peer));
    if (peer == cube.rank()) {
      resident_.assign(to_peer.begin(), to_peer.end());
      continue;
    }
    plan_sends(peer, to_peer);
    plan_receives(peer,
                  std::span{incoming.all}.subspan(received.begin(peer), received.count(peer)));
  }
}

BucketExchange::Pieces BucketExchange::cut_into_pieces(Counts counts, const Layout& layout) {
  std::vector<std::uint64_t> before(counts.begin(), counts.end());
  totals_.resize(counts.size());
  cube_.allreduce(before, totals_, std::plus{});
  cube_.exscan(before, before, std::uint64_t{0}, std::plus{});

  Pieces pieces{{}, std::vector<std::size_t>(cube_.size())};
  std::size_t from = 0;
  std::uint64_t bucket_start = 0;
  int peer = 0;  // only ever rises, as the places do
  for (std::size_t bucket = 0; bucket < counts.size(); ++bucket) {
    const std::uint64_t end = bucket_start + before[bucket] + counts[bucket];
    for (std::uint64_t place = end - counts[bucket]; place < end;) {
      while (layout.end(peer) <= place) ++peer;
      const std::size_t count = std::min<std::uint64_t>(end, layout.end(peer)) - place;
      pieces.all.push_back({from, place - layout.begin(peer), count});
      ++pieces.counts[peer];
      from += count;
      place += count;
    }
    bucket_start += totals_[bucket];
  }
  return pieces;
}

void BucketExchange::plan_sends(int peer, std::span<const Piece> pieces) {
  if (pieces.size() <= most_direct_pieces) {
    for (const Piece& piece : pieces) direct_.sends.push_back({peer, piece.from, piece.count});
    return;
  }
  // Destinations ascend along the grouped block, so one peer's pieces are adjacent.
  const std::size_t begin = pieces.front().from;
  staged_.sends.push_back({peer, begin, pieces.back().from + pieces.back().count - begin});
}

void BucketExchange::plan_receives(int peer, std::span<const Piece> pieces) {
  if (pieces.size() <= most_direct_pieces) {
    for (const Piece& piece : pieces) direct_.receives.push_back({peer, piece.to, piece.count});
    return;
  }
  const std::size_t begin = staged_count_;
  for (const Piece& piece : pieces) {
    dealt_.push_back({staged_count_, piece.to, piece.count});
    staged_count_ += piece.count;
  }
  staged_.receives.push_back({peer, begin, staged_count_ - begin});
}

void BucketExchange::run(InputBlock grouped, std::byte* staging, OutputBlock out) const {
  const std::size_t size = grouped.element_size;
  const auto* source = static_cast<const std::byte*>(grouped.data);
  auto* target = static_cast<std::byte*>(out.data);
  const auto transfer = [&](const Routes& routes, std::byte* to, std::size_t count) {
    cube_.transfer(std::span{source, grouped.count * size}, in_bytes(routes.sends, size),
                   std::span{to, count * size}, in_bytes(routes.receives, size));
  };
  const auto deal = [&](const std::vector<Piece>& pieces, const std::byte* from) {
    for (const Piece& piece : pieces) {
      kernels::copy(target + piece.to * size, from + piece.from * size, piece.count * size);
    }
  };
  transfer(direct_, target, out.count);
  transfer(staged_, staging, staged_count_);
  deal(resident_, source);
  deal(dealt_, staging);
}

}  // namespace xorcube::array
