// Vector kernels that fold and scan a block with a built-in operator.
#pragma once

#include <array>

#include <xorcube/detail/block_loops.hpp>

namespace xorcube::kernels {

struct ScanKernels {
  detail::FoldLoop fold = nullptr;
  detail::ScanLoop scan = nullptr;
  detail::ScanLoop scan_backward = nullptr;
  detail::SegmentLoop scan_segments = nullptr;
  bool streams = false;  ///< whether the first two scans write a long output past the caches
};

/// Indexed by Builtin, then Number. Bitwise operators have no entry for floating point.
using ScanTable = std::array<std::array<ScanKernels, detail::number_count>, detail::builtin_count>;

/// The table for the best instruction set that Highway allows at this moment.
ScanTable resolve_scan_table();

/// The same, resolved once.
inline const ScanTable& scan_table() {
  static const ScanTable table = resolve_scan_table();
  return table;
}

}  // namespace xorcube::kernels
