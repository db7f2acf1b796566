#include "runtime/workspace.hpp"

#include <algorithm>
#include <cstring>

#include <xorcube/detail/normal_call.hpp>

#include "kernels/pass_through.hpp"
#include "kernels/stream.hpp"
#include "kernels/strided_copy.hpp"

namespace xorcube {

void Workspace::skip(std::size_t bytes) {
  for (const Buffer buffer : {Buffer::input, Buffer::output}) {
    if (base(buffer) != nullptr) base(buffer) += bytes;
  }
}

void Workspace::take_scratch(const Plan& plan) {
  base(Buffer::scratch) = scratch_.reserve(plan.scratch_bytes + plan.staged_bytes);
  if (plan.staged_bytes == 0) return;
  std::byte* const copy = base(Buffer::scratch) + plan.scratch_bytes;
  kernels::copy(copy, base(Buffer::input), plan.staged_bytes);
  base(Buffer::input) = copy;
}

void Workspace::repeat_init(const void* init) {
  // Programs pass the same initial value again and again.
  if (init_size_ == element_size_ && std::memcmp(base(Buffer::init), init, init_size_) == 0) return;
  init_size_ = 0;
  run_bytes_ = std::max<std::size_t>(elements_in(Plan::init_run_bytes), 1) * element_size_;
  std::byte* const run = base(Buffer::init) = inits_.reserve(run_bytes_);
  std::memcpy(run, init, element_size_);
  for (std::size_t filled = element_size_; filled < run_bytes_; filled *= 2) {
    std::memcpy(run + filled, run, std::min(filled, run_bytes_ - filled));
  }
  init_size_ = element_size_;
}

void Workspace::apply_and_refill(const Instruction& instruction, std::size_t skipped,
                                 std::span<std::byte> piece,
                                 std::span<const std::byte> next) const {
  std::size_t done = 0;
  if (!instruction.work.combines) {
    done = std::min(piece.size(), next.size());
    kernels::pass_through(address(instruction.work.out, skipped), piece.data(), next.data(), done);
  }
  // Short enough that reading the piece and writing it overlap in the processor.
  const std::size_t tile = std::max<std::size_t>(elements_in(1024), 1) * element_size_;
  for (; done < piece.size() || done < next.size(); done += tile) {
    if (done < piece.size()) {
      apply(instruction, skipped + done, std::min(tile, piece.size() - done), &piece[done]);
    }
    if (done < next.size()) {
      kernels::copy_vectors(piece.data() + done, &next[done], std::min(tile, next.size() - done));
    }
  }
}

void Workspace::apply_with_care(const Instruction& instruction, std::byte* out,
                                const std::byte* left, const std::byte* right,
                                std::size_t bytes) const {
  if (instruction.work.meeting) {
    const detail::StepAtMeeting step{op_, *instruction.work.meeting};
    return combine_(&step, out, left, right, elements_in(bytes));
  }
  const Strides& strides = instruction.work.strides;
  // An output that replaces an operand, or what was just sent, is in the cache already.
  const bool past_cache = kernels::worth_streaming(instruction.bytes) && out != left &&
                          out != right && !instruction.trails_send;
  if (strides.times > 1) {
    kernels::copy_strided(out, strides.out, left, strides.left, bytes, strides.times);
  } else if (past_cache && left != nullptr && right == nullptr) {
    kernels::copy_past_cache(out, left, bytes);
  } else if (past_cache && kernels::cache_line % element_size_ == 0) {
    kernels::stream_tiles(out, elements_in(bytes), element_size_,
                          [&](std::size_t first, std::size_t count, std::byte* tile) {
                            const auto at = [&](const std::byte* operand) {
                              return operand == nullptr ? operand : operand + first * element_size_;
                            };
                            compute_in_runs(tile, at(left), at(right), count * element_size_);
                          });
  } else {
    compute_in_runs(out, left, right, bytes);
  }
}

void Workspace::compute_in_runs(std::byte* out, const std::byte* left, const std::byte* right,
                                std::size_t bytes) const {
  if (left != nullptr) return compute(out, left, right, bytes);
  for (std::size_t done = 0; done < bytes; done += run_bytes_) {
    compute(out + done, address({Buffer::init}, 0), right == nullptr ? right : right + done,
            std::min(run_bytes_, bytes - done));
  }
}

}  // namespace xorcube
