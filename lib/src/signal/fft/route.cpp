#include "signal/fft/route.hpp"

#include <span>
#include <utility>

#include <xorcube/together.hpp>

namespace xorcube::signal {
namespace {

std::span<const std::byte> source(const void* data, std::size_t bytes) {
  return {static_cast<const std::byte*>(data), bytes};
}

std::span<std::byte> target(void* data, std::size_t bytes) {
  return {static_cast<std::byte*>(data), bytes};
}

/// Adds those of `holders(begin, end)`, for a range that starts at `offset` in a buffer.
void add_holders(std::vector<Message>& messages, const Layout& layout, std::size_t begin,
                 std::size_t end, std::size_t offset) {
  for (const Message& part : layout.holders(begin, end)) {
    messages.push_back({part.peer, offset + part.offset, part.count});
  }
}

}  // namespace

Layout Ranks::layout_of(Extents matrix) const {
  std::vector<std::size_t> counts(size);
  for (int rank = 0; rank < size; ++rank) {
    counts[rank] = share(rank, matrix.rows).count * matrix.columns;
  }
  return Layout{counts};
}

Route::Route(Ranks ranks, std::size_t element_size, const Layout& from, const Layout& to)
    : Route{ranks, element_size, find_routes(ranks.me, 1, from, to), from.count(ranks.me),
            to.count(ranks.me)} {}

Route::Route(Ranks ranks, std::size_t element_size, Routes routes, std::size_t from, std::size_t to)
    : cube_{ranks.cube},
      routes_{std::move(routes)},
      from_bytes_{from * element_size},
      to_bytes_{to * element_size} {
  for (auto* messages : {&routes_.sends, &routes_.receives}) {
    for (Message& message : *messages) {
      message.offset *= element_size;
      message.count *= element_size;
    }
  }
}

void Route::there(const void* from, void* to) const {
  if (routes_.sends.empty() && routes_.receives.empty()) return;
  cube_->transfer(source(from, from_bytes_), routes_.sends, target(to, to_bytes_),
                  routes_.receives);
}

void Route::back(const void* to, void* from) const {
  if (routes_.sends.empty() && routes_.receives.empty()) return;
  cube_->transfer(source(to, to_bytes_), routes_.receives, target(from, from_bytes_),
                  routes_.sends);
}

void Route::rehearse() const {
  if (cube_ == nullptr) return;
  // Only the pages that the messages touch come to exist.
  Buffer<std::byte> blocks;
  fail_together(*cube_, [&] { blocks = Buffer<std::byte>{from_bytes_ + to_bytes_}; });
  there(blocks.data(), blocks.data() + from_bytes_);
  back(blocks.data() + from_bytes_, blocks.data());
}

AllToAll::AllToAll(Ranks ranks, std::size_t block_bytes)
    : ranks_{ranks}, bytes_{block_bytes * ranks.size} {
  for (int step = 1; step < ranks.size && ranks.size <= few; ++step) {
    const int peer = (ranks.me + step) % ranks.size;
    others_.push_back({peer, peer * block_bytes, block_bytes});
  }
}

void AllToAll::operator()(const void* from, void* to) const {
  if (ranks_.size > few) {
    ranks_.cube->alltoall(source(from, bytes_), target(to, bytes_));
  } else if (ranks_.size > 1) {
    ranks_.cube->transfer(source(from, bytes_), others_, target(to, bytes_), others_);
  }
}

template <class Element>
RowView<Element>::RowView(Ranks ranks, Extents matrix, const Layout& blocks)
    : rows_{ranks.share(ranks.me, matrix.rows).count}, columns_{matrix.columns} {
  const Layout rows = ranks.layout_of(matrix);
  const std::size_t block = blocks.begin(ranks.me), block_end = blocks.end(ranks.me);
  const std::size_t own = rows.begin(ranks.me), own_end = rows.end(ranks.me);
  const std::size_t kept = std::max(own, ceil_div(block, columns_) * columns_);
  const std::size_t kept_end = std::min(own_end, block_end / columns_ * columns_);

  Routes routes;
  if (kept < kept_end) {
    inside_ = {(kept - own) / columns_, (kept_end - kept) / columns_};
    offset_ = kept - block;
    add_holders(routes.sends, rows, block, kept, 0);
    add_holders(routes.sends, rows, kept_end, block_end, kept_end - block);
    add_holders(routes.receives, blocks, own, kept, 0);
    add_holders(routes.receives, blocks, kept_end, own_end, kept - own);
  } else {
    routes = find_routes(ranks.me, 1, blocks, rows);
  }
  outside_ = Buffer<Element>{(rows_ - inside_.count) * columns_};
  route_ = {ranks, sizeof(Element), std::move(routes), block_end - block, outside_.size()};
}

template class RowView<std::complex<float>>;
template class RowView<std::complex<double>>;

}  // namespace xorcube::signal
