// IIR filters along a signal whose blocks lie on the ranks in rank order.
//
// Samples are float or double, and are filtered in double. With several channels, a block holds
// whole rows of one sample for each. `out` has the length of `in`, and is either the same range or
// apart from it. All ranks pass the same sections. If one rank's arguments will not do, all throw.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>

namespace xorcube {

/// {b0, b1, b2, 1, a1, a2}: a row of SciPy's `sos`.
using Section = std::array<double, 6>;

struct FilterOptions {
  std::size_t channels = 1;
  /// SciPy's `zi` for `axis=0`, of shape (sections, 2, channels) and alike on all ranks. It becomes
  /// the final state, on all ranks. If it is empty, the filter starts at rest.
  std::span<double> state = {};
};

namespace detail {

template <class T>
concept Sample = std::same_as<T, float> || std::same_as<T, double>;

XORCUBE_API void filter(Cube& cube, std::span<const Section> sections, InputBlock in,
                        OutputBlock out, const FilterOptions& options);

XORCUBE_API void filter_zero_phase(Cube& cube, std::span<const Section> sections, InputBlock in,
                                   OutputBlock out, std::size_t channels);

}  // namespace detail

/// As `scipy.signal.sosfilt`.
template <Input In, OutputFor<In> Out>
  requires detail::Sample<ElementOf<In>>
void filter(Cube& cube, std::span<const Section> sections, In&& in, Out&& out,
            const FilterOptions& options = {}) {
  detail::filter(cube, sections, detail::input_block(in), detail::output_block(out), options);
}

/// Forward and then backward, as `scipy.signal.sosfiltfilt` with its default padding.
template <Input In, OutputFor<In> Out>
  requires detail::Sample<ElementOf<In>>
void filter_zero_phase(Cube& cube, std::span<const Section> sections, In&& in, Out&& out,
                       std::size_t channels = 1) {
  detail::filter_zero_phase(cube, sections, detail::input_block(in), detail::output_block(out),
                            channels);
}

}  // namespace xorcube
