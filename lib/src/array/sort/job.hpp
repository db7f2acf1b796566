// What every sort does around its algorithm: checking, choosing, making room, and keeping block
// sizes. Everything here is collective.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include <xorcube/cube.hpp>
#include <xorcube/detail/ordering.hpp>

#include "array/layout.hpp"
#include "array/sort/key_buffer.hpp"
#include "model/sort_cost.hpp"

namespace xorcube::sorting {

/// The sizes of all ranks' blocks. Throws on all ranks, saying that they differ in `what`, unless
/// they pass the same `signature`.
Layout agree_on_layout(Cube& cube, std::size_t count, std::uint64_t signature, const char* what);

std::size_t largest_block(const Cube& cube, const Layout& layout);

/// Runs `reserve` as `fail_together` does, unless no rank asks for more than any call may take.
void reserve_together(Cube& cube, std::size_t most_bytes, const std::function<void()>& reserve);

/// What all ranks have agreed on.
struct SortPlan {
  Layout given;
  SortLoad load;
  const SortAlgorithm& algorithm;
};

/// `variant` tells apart orderings of the same width, and must be the same on all ranks.
SortPlan plan_sort(Cube& cube, std::size_t count, const detail::Ordering& ordering, bool stable,
                   std::uint64_t variant, Options options);

/// Construct, `sort`, `finish`. The work is done in place unless the algorithm needs other blocks
/// or wider keys.
class Job {
 public:
  /// Throws on all ranks, with `data` untouched, unless all have the memory.
  Job(Cube& cube, const SortPlan& plan, std::span<std::byte> data,
      const detail::Ordering& ordering);

  void sort();
  void finish();

  /// If not, the caller's block is free for other use until `finish`.
  bool in_place() const { return in_place_; }
  /// Where the elements are until `finish`.
  const Layout& layout() const { return layout_; }
  std::byte* elements() const { return keys_.data; }

 private:
  std::size_t scratch_across() const;
  void sort_across(const detail::Merger& order);

  Cube& cube_;
  const SortPlan& plan_;
  std::span<std::byte> data_;
  const detail::Ordering& ordering_;
  bool indexed_;
  KeyShape shape_;
  Layout layout_;
  bool in_place_;
  KeyBuffer copy_memory_;
  KeyBuffer scratch_memory_;
  KeySpan keys_;
  KeySpan scratch_;
  double started_at_ = MPI_Wtime();
};

/// All three steps of a Job.
void carry_out(Cube& cube, const SortPlan& plan, std::span<std::byte> data,
               const detail::Ordering& ordering);

}  // namespace xorcube::sorting
