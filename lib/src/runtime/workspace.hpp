#pragma once

#include <array>
#include <cstddef>

#include "runtime/plan.hpp"
#include "runtime/scratch.hpp"

namespace xorcube {

/// A plan with the buffers and the operator of one call.
struct Task {
  const Plan* plan = nullptr;
  const void* input = nullptr;
  void* output = nullptr;
  detail::CombineLoop combine = nullptr;
  const void* op = nullptr;
  const void* init = nullptr;
  /// Counts a cube's collective calls from 1. A transfer shares the number of the next one.
  std::uint64_t number = 0;
};

/// The memory behind a running task's slices, and the work on it.
class Workspace {
 public:
  void bind(const Task& task) {
    const Plan& plan = *task.plan;
    element_size_ = plan.element_size;
    combine_ = task.combine;
    op_ = task.op;
    base(Buffer::input) = static_cast<std::byte*>(const_cast<void*>(task.input));
    base(Buffer::output) = static_cast<std::byte*>(task.output);
    base(Buffer::scratch) = scratch_.reserve(plan.scratch_bytes + plan.staged_bytes);
    if (plan.staged_bytes != 0) stage_input(plan);
    if (task.init != nullptr) repeat_init(task.init, plan.payload_bytes);
  }

  /// Moves the input and the output on to the next tile.
  void skip(std::size_t count);

  std::size_t element_size() const { return element_size_; }

  /// The address `skipped` bytes into a slice.
  std::byte* address(const Slice& slice, std::size_t skipped) const {
    return bases_[static_cast<int>(slice.buffer)] + slice.offset * element_size_ + skipped;
  }

  /// Runs a step that writes `bytes` of its output, `skipped` bytes in. `incoming` is that part of
  /// its message, if it has one.
  void apply(const Step& step, std::size_t skipped, std::size_t bytes,
             const std::byte* incoming = nullptr) const;

 private:
  std::byte*& base(Buffer buffer) { return bases_[static_cast<int>(buffer)]; }
  void stage_input(const Plan& plan);
  void repeat_init(const void* init, std::size_t most_bytes);
  void apply_to_init(const Step& step, std::byte* out, const std::byte* right,
                     std::size_t bytes) const;
  void copy_strided(const Step& step, std::size_t bytes) const;
  std::size_t elements_in(std::size_t bytes) const;

  std::array<std::byte*, static_cast<int>(Buffer::init) + 1> bases_{};
  std::size_t element_size_ = 1;
  detail::CombineLoop combine_ = nullptr;
  const void* op_ = nullptr;
  Scratch scratch_;
  Scratch inits_;
  std::size_t init_bytes_ = 0;
};

}  // namespace xorcube
