// Kernels that move elements of any size without looking at them, and that read flags.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <xorcube/detail/block_loops.hpp>

namespace xorcube::kernels {

std::size_t count_flags(std::span<const std::uint8_t> flags);

/// The index of the first flag that is set, or of the last; `flags.size()` if none is.
std::size_t find_flag(std::span<const std::uint8_t> flags, bool last);

/// `out` lies apart from `in`.
void reverse(detail::InputBlock in, void* out);

/// Copies the elements whose flag is `wanted`, in order, and returns their number. It may write
/// anything to the rest of `room`, which is at least that number. `out` is `in` or apart from it.
std::size_t compress(detail::InputBlock in, const std::uint8_t* flags, bool wanted, void* out,
                     std::size_t room);

/// Copies element i to out[next[classes[i]]++].
void distribute(detail::InputBlock in, const std::uint32_t* classes, std::size_t* next, void* out);

}  // namespace xorcube::kernels
