// The samples that one rank can read: its own block, in place, and what others have sent it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/embedding.hpp>

#include "array/layout.hpp"
#include "signal/moments/buffers.hpp"
#include "signal/moments/problem.hpp"

namespace xorcube::signal::higher_order {

/// The caller's signal.
struct Blocks {
  Layout layout;
  std::span<const double> own;
};

/// Collective. Throws on all ranks unless all pass the same options and other settings.
Blocks survey_blocks(Cube& cube, std::string_view call, std::span<const double> own,
                     const MomentOptions& options,
                     std::initializer_list<std::uint64_t> other_settings = {});

class HeldSamples {
 public:
  /// All samples, which travel along the rows of the torus and then along its columns. Collective.
  static HeldSamples spread(Cube& cube, const Blocks& blocks, const Embedding& torus);

  /// What a rank needs: a few ascending intervals that lie apart.
  using Needs = std::function<std::vector<Interval>(int rank)>;
  /// What this rank needs, from however many ranks hold it. Collective.
  static HeldSamples fetch(Cube& cube, const Blocks& blocks, const Needs& needs);

  /// Passes on `samples` in order, as one span or several.
  template <class Visit>
  void read(Interval samples, Visit visit) const {
    auto piece = std::ranges::upper_bound(pieces_, samples.begin, {}, &Piece::first);
    for (; !samples.empty(); ++piece) {
      const auto [first, values] = piece[-1];
      const std::span rest = values.subspan(samples.begin - first);
      const std::span part = rest.first(std::min<std::size_t>(rest.size(), samples.size()));
      visit(part);
      samples.begin += part.size();
    }
  }

 private:
  struct Piece {
    std::uint64_t first;
    std::span<const double> values;
  };

  std::span<double> make_room(Cube& cube, std::size_t count);
  void add(std::uint64_t first, std::span<const double> values);

  Scratch received_;
  std::vector<Piece> pieces_;  ///< ascending, and none empty
};

}  // namespace xorcube::signal::higher_order
