// split and classify: each rank groups its block in a copy, and the groups then go to their places.
#include <fmt/format.h>

#include <array>
#include <functional>
#include <numeric>
#include <vector>

#include <xorcube/partition.hpp>
#include <xorcube/together.hpp>

#include "array/block_scanner.hpp"
#include "array/partition/bucket_exchange.hpp"
#include "array/partition/selection.hpp"
#include "kernels/rearrange.hpp"
#include "runtime/scratch.hpp"

namespace xorcube::array {
namespace {

/// How one rank's block falls into buckets.
struct Grouping {
  std::vector<std::size_t> counts;
  Fault fault;
  std::function<void(std::byte* out)> write_elements;
  /// The same for the indices from `first` on.
  std::function<void(std::uint64_t first, std::uint64_t* out)> write_indices;
};

std::vector<std::uint64_t> group(Cube& cube, std::string_view call, InputBlock in, OutputBlock out,
                                 const OriginalIndices& indices, const Grouping& grouping) {
  const Fault fault = grouping.fault ? grouping.fault : check_indices(indices, in, out);
  const auto [before, total] =
      agree_to_start(cube, {call, {in.count, out.count}, indices, grouping.counts.size(), fault});
  require_equal_totals(call, total.in, total.out);

  const BucketExchange exchange{cube, grouping.counts, out.count};
  const std::size_t index_size = indices ? sizeof(std::uint64_t) : 0;
  std::array<Scratch, 3> scratch;
  std::byte* elements = nullptr;
  std::uint64_t* origins = nullptr;
  std::byte* staging = nullptr;
  fail_together(cube, [&] {
    elements = scratch[0].reserve(in.count * in.element_size);
    origins = reinterpret_cast<std::uint64_t*>(scratch[1].reserve(in.count * index_size));
    staging = scratch[2].reserve(exchange.staged_count() * std::max(in.element_size, index_size));
  });

  // Both come before any output, which may replace the flags or the classes.
  grouping.write_elements(elements);
  if (indices) grouping.write_indices(before.in, origins);
  exchange.run({elements, in.count, in.element_size}, staging, out);
  if (indices)
    exchange.run({origins, in.count, index_size}, staging, detail::output_block(*indices));
  return exchange.totals();
}

/// The buckets of a block's elements, read a tile at a time.
class Classifier {
 public:
  Classifier(detail::Classes classes, std::size_t buckets) : classes_(classes), buckets_(buckets) {}

  /// Fills in the counts, or else the fault.
  void count(std::size_t elements, Grouping& grouping) {
    if (buckets_ > most_buckets) {
      grouping.fault =
          fmt::format("{} buckets are more than the limit of {}", buckets_, most_buckets);
      return;
    }
    if (classes_.block.count != elements) {
      grouping.fault = fmt::format("the input has {} elements but there are {} classes", elements,
                                   classes_.block.count);
      return;
    }
    grouping.counts.resize(buckets_);
    const std::span counts{grouping.counts};
    for (std::size_t offset = 0; offset < elements; offset += tile_.size()) {
      const auto buckets = read(offset);
      for (const std::uint32_t& bucket : buckets) {
        if (bucket >= counts.size()) {
          grouping.fault = fmt::format("the class of element {} is not one of the {} buckets",
                                       offset + (&bucket - buckets.data()), buckets_);
          return;
        }
        ++counts[bucket];
      }
    }
  }

  /// Goes back to the start of each bucket.
  void rewind(Counts counts) {
    next_.resize(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), next_.begin(), std::size_t{0});
  }

  /// Appends to their buckets the elements from `offset` on, which are `in`.
  void distribute(InputBlock in, std::size_t offset, void* out) {
    for (std::size_t done = 0; done < in.count; done += tile_.size()) {
      const auto buckets = read(offset + done);
      kernels::distribute(part(in, done, buckets.size()), buckets.data(), next_.data(), out);
    }
  }

 private:
  std::span<const std::uint32_t> read(std::size_t offset) {
    constexpr detail::ToBucket to_bucket;
    const InputBlock classes =
        part(classes_.block, offset, std::min(tile_.size(), classes_.block.count - offset));
    if (classes.element_size == sizeof(std::uint32_t)) {
      return {static_cast<const std::uint32_t*>(classes.data), classes.count};
    }
    classes_.to_buckets(&to_bucket, classes.data, tile_.data(), classes.count);
    return {tile_.data(), classes.count};
  }

  detail::Classes classes_;
  std::size_t buckets_;
  std::array<std::uint32_t, index_tile_length> tile_;
  std::vector<std::size_t> next_;
};

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

std::uint64_t split(Cube& cube, InputBlock in, Flags first, OutputBlock out,
                    const GroupOptions& options) {
  const std::size_t flagged = kernels::count_flags(first);
  const std::size_t others = first.size() - flagged;
  array::Grouping grouping{{flagged, others}, array::check_flags(first, in, {})};
  grouping.write_elements = [&](std::byte* grouped) {
    kernels::compress(in, first.data(), true, grouped, flagged);
    kernels::compress(in, first.data(), false, grouped + flagged * in.element_size, others);
  };
  grouping.write_indices = [&](std::uint64_t start, std::uint64_t* grouped) {
    array::select_indices(first, true, start, {grouped, flagged});
    array::select_indices(first, false, start, {grouped + flagged, others});
  };
  return array::group(cube, "split", in, out, options.indices, grouping).front();
}

std::vector<std::uint64_t> classify(Cube& cube, InputBlock in, Classes classes, std::size_t buckets,
                                    OutputBlock out, const GroupOptions& options) {
  array::Classifier classifier{classes, buckets};
  array::Grouping grouping;
  classifier.count(in.count, grouping);
  grouping.write_elements = [&](std::byte* grouped) {
    classifier.rewind(grouping.counts);
    classifier.distribute(in, 0, grouped);
  };
  grouping.write_indices = [&](std::uint64_t start, std::uint64_t* grouped) {
    classifier.rewind(grouping.counts);
    array::for_each_index_tile(start, in.count, [&](InputBlock tile, std::size_t offset) {
      classifier.distribute(tile, offset, grouped);
    });
  };
  return array::group(cube, "classify", in, out, options.indices, grouping);
}

}  // namespace xorcube::detail
