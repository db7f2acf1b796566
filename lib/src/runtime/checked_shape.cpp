#include "runtime/checked_shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

void require_one_per_rank(Counts counts, int size) {
  if (std::ssize(counts) != size) {
    throw Error{fmt::format("there are {} counts for {} ranks", counts.size(), size)};
  }
  const std::size_t limit = std::numeric_limits<std::ptrdiff_t>::max() / size;
  if (std::ranges::max(counts) > limit) {
    throw Error{fmt::format("the count {} is too large", std::ranges::max(counts))};
  }
}

std::vector<Message> packed_messages(Counts counts, int size, const char* buffer,
                                     std::size_t length) {
  require_one_per_rank(counts, size);
  std::vector<Message> messages;
  messages.reserve(size);
  std::size_t offset = 0;
  for (int peer = 0; peer < size; offset += counts[peer++]) {
    messages.push_back({peer, offset, counts[peer]});
  }
  if (offset != length) {
    throw Error{
        fmt::format("the {} has {} elements, but its counts add up to {}", buffer, length, offset)};
  }
  return messages;
}

void require_within(Messages messages, int size, const char* buffer, std::size_t length) {
  for (const auto& [peer, offset, count] : messages) {
    if (peer < 0 || peer >= size) {
      throw Error{fmt::format("a message names rank {}, but there are {} ranks", peer, size)};
    }
    if (offset > length || count > length - offset) {
      throw Error{fmt::format("a message of {} elements at {} lies outside the {}, which has {}",
                              count, offset, buffer, length)};
    }
  }
}

/// Whether a receive overwrites what a send reads, for an input `distance` bytes after the output.
bool messages_collide(Messages sends, Messages receives, std::ptrdiff_t distance,
                      std::size_t element_size) {
  struct Stretch {
    std::ptrdiff_t first;
    std::ptrdiff_t last;
    bool is_send;
  };
  std::vector<Stretch> stretches;
  for (const bool is_send : {false, true}) {
    for (const Message& message : is_send ? sends : receives) {
      const auto first =
          static_cast<std::ptrdiff_t>(message.offset * element_size) + (is_send ? distance : 0);
      const auto bytes = static_cast<std::ptrdiff_t>(message.count * element_size);
      if (bytes != 0) stretches.push_back({first, first + bytes, is_send});
    }
  }
  std::ranges::sort(stretches, {}, &Stretch::first);
  std::ptrdiff_t sends_reach = std::numeric_limits<std::ptrdiff_t>::min();
  std::ptrdiff_t receives_reach = sends_reach;
  for (const auto& [first, last, is_send] : stretches) {
    if (first < (is_send ? receives_reach : sends_reach)) return true;
    std::ptrdiff_t& reach = is_send ? sends_reach : receives_reach;
    reach = std::max(reach, last);
  }
  return false;
}

}  // namespace

CheckedShape::CheckedShape(const detail::Call& call, const Placement& placement, int rank)
    : rank_{rank}, shape_{{call.operation, &placement, call.combiner.freedom}} {
  const OperationTraits traits = traits_of(call.operation);
  shape_.has_init = call.init != nullptr;
  take_argument(call);
  if (traits.input == Extent::any) {
    take_messages(call);
  } else {
    if (traits.elementwise()) {
      total_count_ = shape_.count = call.input_count;
    } else {
      take_blocks(call);
    }
    require_length("input", call.input_count, traits.input);
    require_length("output", call.output_count, traits.output);
  }
  overlap_ = find_overlap(call);
}

void CheckedShape::take_argument(const detail::Call& call) {
  const std::int64_t size = shape_.size();
  if (call.operation == Operation::shift) {
    shape_.argument = static_cast<int>((call.argument % size + size) % size);
    return;
  }
  if (traits_of(call.operation).rooted && (call.argument < 0 || call.argument >= size)) {
    throw Error{fmt::format("the root is {}, but there are {} ranks", call.argument, size)};
  }
  if (call.argument < 0) throw Error{fmt::format("the dimension {} is negative", call.argument)};
  shape_.argument = static_cast<int>(call.argument);
}

void CheckedShape::take_blocks(const detail::Call& call) {
  const OperationTraits traits = traits_of(call.operation);
  const int size = shape_.size();
  if (call.uneven != nullptr) {
    require_one_per_rank(call.uneven->counts, size);
    shape_.blocks = Blocks::of_lengths(call.uneven->counts);
    largest_block_ = std::ranges::max(call.uneven->counts);
  } else {
    if (call.operation == Operation::alltoall && call.input_count % size != 0) {
      throw Error{fmt::format("the input has {} elements, which do not divide among {} ranks",
                              call.input_count, size)};
    }
    largest_block_ = traits.input == Extent::own_block    ? call.input_count
                     : traits.output == Extent::own_block ? call.output_count
                                                          : call.input_count / size;
    shape_.blocks = Blocks::of_length(largest_block_);
  }
  total_count_ = shape_.blocks.offset_of(size);
}

void CheckedShape::take_messages(const detail::Call& call) {
  const int size = shape_.size();
  if (call.operation == Operation::transfer) {
    shape_.sends = call.uneven->sends;
    shape_.receives = call.uneven->receives;
    require_within(shape_.sends, size, "input", call.input_count);
    require_within(shape_.receives, size, "output", call.output_count);
    return;
  }
  if (call.operation == Operation::alltoallv) {
    sends_ = packed_messages(call.uneven->counts, size, "input", call.input_count);
    receives_ = packed_messages(call.uneven->receive_counts, size, "output", call.output_count);
  } else if (shape_.argument < ceil_log2(size) && (rank_ ^ (1 << shape_.argument)) < size) {
    sends_ = {{rank_ ^ (1 << shape_.argument), 0, call.input_count}};
    receives_ = {{sends_[0].peer, 0, call.output_count}};
  }
  shape_.sends = sends_;
  shape_.receives = receives_;
}

void CheckedShape::require_length(const char* buffer, std::size_t length, Extent extent) const {
  const bool root_only = extent == Extent::vector_on_root || extent == Extent::all_blocks_on_root;
  const std::size_t needed = shape_.length(extent, rank_);
  if (length == needed || (root_only && rank_ != shape_.root())) return;
  throw Error{fmt::format("the {} has {} elements, but needs {}", buffer, length, needed)};
}

Overlap CheckedShape::find_overlap(const detail::Call& call) const {
  const std::optional<std::ptrdiff_t> distance = overlap_distance(call);
  if (!distance) return Overlap::none;
  const OperationTraits traits = traits_of(call.operation);
  const auto in_place_at = [&](std::ptrdiff_t natural) {
    return *distance == natural ? Overlap::in_place : Overlap::other;
  };

  if (call.operation == Operation::exchange) return in_place_at(0);
  if (traits.input == Extent::any) {
    return messages_collide(shape_.sends, shape_.receives, *distance, call.element_size)
               ? Overlap::other
               : Overlap::none;
  }
  if (shape_.length(traits.input, rank_) == 0 || shape_.length(traits.output, rank_) == 0) {
    return Overlap::none;
  }
  if (traits.elementwise()) return in_place_at(0);
  if (call.operation == Operation::reduce_scatter) return Overlap::in_place;
  const auto own = static_cast<std::ptrdiff_t>(shape_.blocks[rank_].offset * call.element_size);
  if (traits.input == Extent::own_block) return in_place_at(own);
  return call.operation == Operation::scatter ? in_place_at(-own) : Overlap::other;
}

}  // namespace xorcube
