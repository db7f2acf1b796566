#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "kernels/copy.hpp"
#include "runtime/plan.hpp"
#include "runtime/scratch.hpp"

namespace xorcube {

/// The memory behind a running call's places, and the work on it.
class Workspace {
 public:
  void bind(const Plan& plan, const detail::Call& call) {
    element_size_ = plan.element_size;
    combine_ = plan.kernel != nullptr ? plan.kernel : call.combiner.loop;
    op_ = call.combiner.op;
    base(Buffer::input) = static_cast<std::byte*>(const_cast<void*>(call.input));
    base(Buffer::output) = static_cast<std::byte*>(call.output);
    if (plan.scratch_bytes + plan.staged_bytes != 0) take_scratch(plan);
    if (call.init != nullptr) repeat_init(call.init);
  }

  /// Moves the input and the output on to the next tile.
  void skip(std::size_t bytes);

  void release_scratch() { scratch_.release(); }

  std::size_t element_size() const { return element_size_; }

  std::byte* address(Place place, std::size_t skipped) const {
    return bases_[static_cast<int>(place.buffer)] + place.offset + skipped;
  }

  /// Does `bytes` of an instruction's work, `skipped` bytes in. `incoming` is that part of its
  /// message, if it has one.
  void apply(const Instruction& instruction, std::size_t skipped, std::size_t bytes,
             const std::byte* incoming = nullptr) const {
    const Work& work = instruction.work;
    const auto operand = [&](Place place) -> const std::byte* {
      return place.buffer == Buffer::incoming ? incoming : address(place, skipped);
    };
    std::byte* const out = address(work.out, skipped);
    const std::byte* const right = work.combines ? operand(work.right) : nullptr;
    if (work.is_plain) [[likely]] {
      compute(out, operand(work.left), right, bytes);
    } else if (bytes != 0) {
      apply_with_care(instruction, out,
                      work.left.buffer == Buffer::init ? nullptr : operand(work.left), right,
                      bytes);
    }
  }

  /// The same for the message `piece`, whose memory gets a copy of `next` as soon as it is read.
  void apply_and_refill(const Instruction& instruction, std::size_t skipped,
                        std::span<std::byte> piece, std::span<const std::byte> next) const;

 private:
  std::byte*& base(Buffer buffer) { return bases_[static_cast<int>(buffer)]; }

  std::size_t elements_in(std::size_t bytes) const {
    // A division would show in the time of a short call.
    return (element_size_ & (element_size_ - 1)) == 0 ? bytes >> std::countr_zero(element_size_)
                                                      : bytes / element_size_;
  }

  /// A null `right` makes it a copy.
  void compute(std::byte* out, const std::byte* left, const std::byte* right,
               std::size_t bytes) const {
    if (right == nullptr) return kernels::copy(out, left, bytes);
    combine_(op_, out, left, right, elements_in(bytes));
  }

  void take_scratch(const Plan& plan);
  void repeat_init(const void* init);
  /// In these two, a null `left` is the initial value.
  void apply_with_care(const Instruction& instruction, std::byte* out, const std::byte* left,
                       const std::byte* right, std::size_t bytes) const;
  void compute_in_runs(std::byte* out, const std::byte* left, const std::byte* right,
                       std::size_t bytes) const;

  std::array<std::byte*, static_cast<int>(Buffer::init) + 1> bases_{};
  std::size_t element_size_ = 1;
  detail::CombineLoop combine_ = nullptr;
  const void* op_ = nullptr;
  Scratch scratch_;
  Scratch inits_;
  std::size_t init_size_ = 0;
  std::size_t run_bytes_ = 0;
};

}  // namespace xorcube
