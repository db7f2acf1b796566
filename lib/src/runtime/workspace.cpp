#include "runtime/workspace.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace xorcube {

void Workspace::skip(std::size_t count) {
  for (const Buffer buffer : {Buffer::input, Buffer::output}) {
    if (base(buffer) != nullptr) base(buffer) += count * element_size_;
  }
}

void Workspace::stage_input(const Plan& plan) {
  std::byte* const copy = base(Buffer::scratch) + plan.scratch_bytes;
  std::memcpy(copy, base(Buffer::input), plan.staged_bytes);
  base(Buffer::input) = copy;
}

/// A short run of copies stands for the endless buffer, and stays in the first-level cache.
void Workspace::repeat_init(const void* init, std::size_t most_bytes) {
  constexpr std::size_t run_bytes = 2048;
  init_bytes_ = most_bytes <= run_bytes
                    ? std::max(most_bytes, element_size_)
                    : std::max<std::size_t>(elements_in(run_bytes), 1) * element_size_;
  std::byte* const run = base(Buffer::init) = inits_.reserve(init_bytes_);
  std::memcpy(run, init, element_size_);
  for (std::size_t filled = element_size_; filled < init_bytes_; filled *= 2) {
    std::memcpy(run + filled, run, std::min(filled, init_bytes_ - filled));
  }
}

std::size_t Workspace::elements_in(std::size_t bytes) const {
  // A division would show in the time of a short call.
  return std::has_single_bit(element_size_) ? bytes >> std::countr_zero(element_size_)
                                            : bytes / element_size_;
}

void Workspace::apply(const Step& step, std::size_t skipped, std::size_t bytes,
                      const std::byte* incoming) const {
  if (bytes == 0) return;
  const auto operand = [&](const Slice& slice) -> const std::byte* {
    return slice.buffer == Buffer::incoming ? incoming : address(slice, skipped);
  };
  std::byte* const out = address(step.out, skipped);
  if (step.action == Action::receive) {
    std::memcpy(out, incoming, bytes);
  } else if (step.left.buffer == Buffer::init) {
    apply_to_init(step, out, step.action == Action::copy ? nullptr : operand(step.right), bytes);
  } else if (step.action != Action::copy) {
    combine_(op_, out, operand(step.left), operand(step.right), elements_in(bytes));
  } else if (step.strides.times == 1) {
    std::memcpy(out, operand(step.left), bytes);
  } else {
    copy_strided(step, bytes);
  }
}

void Workspace::apply_to_init(const Step& step, std::byte* out, const std::byte* right,
                              std::size_t bytes) const {
  const std::byte* const inits = bases_[static_cast<int>(Buffer::init)];
  for (std::size_t done = 0; done < bytes; done += init_bytes_) {
    const std::size_t piece = std::min(init_bytes_, bytes - done);
    if (step.action == Action::copy) {
      std::memcpy(out + done, inits, piece);
    } else {
      combine_(op_, out + done, inits, right + done, elements_in(piece));
    }
  }
}

void Workspace::copy_strided(const Step& step, std::size_t bytes) const {
  const auto size = static_cast<std::ptrdiff_t>(element_size_);
  std::byte* const out = address(step.out, 0);
  const std::byte* const from = address(step.left, 0);
  for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(step.strides.times); ++i) {
    std::memcpy(out + i * step.strides.out * size, from + i * step.strides.left * size, bytes);
  }
}

}  // namespace xorcube
