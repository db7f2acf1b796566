#include "model/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include <xorcube/embedding.hpp>

#include "plot/units.hpp"
#include "topology/bits.hpp"
#include "topology/cycles.hpp"
#include "topology/ring.hpp"

namespace xorcube {
namespace {

using Kind = Pairing::Kind;

Strain worse(Strain a, Strain b) { return {std::max(a.hops, b.hops), std::max(a.load, b.load)}; }

/// Clockwise from the top.
plot::Point on_circle(plot::Point centre, double radius, double turns) {
  const double angle = 2 * std::numbers::pi * turns;
  return {centre.x + radius * std::sin(angle), centre.y - radius * std::cos(angle)};
}

/// A row or a column.
struct Line {
  int side;
  bool closed;

  /// Half-way round a ring, even places go one way and odd places the other.
  int signed_hops(int from, int to) const {
    if (!closed) return to - from;
    const int hops = shorter_way_round(to - from, side);
    return 2 * hops == side && from % 2 != 0 ? -hops : hops;
  }

  /// Every place sends to the one `distance` on; with `cyclic`, round the end too.
  Strain shift(int distance, bool cyclic) const {
    const int shorter = std::min(distance, side - distance);
    if (shorter == 0) return {};
    if (!closed) return {double(cyclic ? side - shorter : distance), double(shorter)};
    return {double(shorter), double(2 * shorter == side ? ceil_div(shorter, 2) : shorter)};
  }

  /// Every place sends to every other.
  Strain all_pairs() const {
    const double across_the_middle = std::floor(side / 2.0) * std::ceil(side / 2.0);
    if (!closed || side == 2) return {side - 1.0, across_the_middle};
    return {std::floor(side / 2.0), std::ceil(across_the_middle / 2)};
  }
};

/// Ranks fill the rows in order, which keeps partners in the low dimensions closest. A message goes
/// along its row and then along its column. A ring is one closed row.
class Grid final : public Wiring {
 public:
  Grid(Network network, int width, int height)
      : network_{network},
        row_{width, network != Network::mesh},
        column_{height, network != Network::mesh} {}

  std::string name() const override {
    if (network_ == Network::ring) return fmt::format("ring of {}", row_.side);
    return fmt::format("{} × {} {}", column_.side, row_.side, name_of(network_));
  }

  std::vector<int> route(int from, int to) const override {
    std::vector<int> ranks{from};
    const auto follow = [&](const Line& line, int stride) {
      const auto place_of = [&](int rank) { return rank / stride % line.side; };
      const int hops = line.signed_hops(place_of(from), place_of(to));
      for (int hop = 0; hop < std::abs(hops); ++hop) {
        const int here = place_of(ranks.back());
        const int next = wrapped(here + (hops > 0 ? 1 : -1), line.side);
        ranks.push_back(ranks.back() + (next - here) * stride);
      }
    };
    follow(row_, 1);
    follow(column_, row_.side);
    return ranks;
  }

  Strain strain(const Pairing& pairing) const override {
    Strain strain = pairing.kind == Kind::scattered ? scattered() : regular(pairing);
    if (pairing.sparse) strain.load = 1;
    return strain;
  }

  plot::Point place(int rank) const override {
    if (column_.side == 1) return on_circle({0.5, 0.5}, 0.5, 1.0 * rank / row_.side);
    const int row = rank / row_.side;
    return {rank % row_.side / (row_.side - 1.0), row / (row_.side - 1.0)};
  }

  int corner(int rank) const override {
    const Embedding embedding{{{column_.side, column_.closed}, {row_.side, row_.closed}}};
    return embedding.rank_at({rank / row_.side, rank % row_.side});
  }

 private:
  Strain scattered() const {
    const Strain across = row_.all_pairs();
    const Strain down = column_.all_pairs();
    const double busiest = std::max(across.load * column_.side, down.load * row_.side);
    return {across.hops + down.hops, std::max(1.0, busiest / (row_.side * column_.side - 1))};
  }

  /// A message that would pass the end of its row goes back along it, and one row further.
  Strain regular(const Pairing& pairing) const {
    const bool cyclic = pairing.kind == Kind::rotation;
    const auto moving_by = [&](int columns, int rows) {
      const Strain across = row_.shift(columns, false);
      const Strain down = column_.shift(rows, cyclic);
      return Strain{across.hops + down.hops, std::max(across.load, down.load)};
    };
    const int columns = pairing.distance % row_.side;
    const int rows = pairing.distance / row_.side;
    const bool in_pairs = pairing.kind == Kind::dimension;
    const bool keeps_to_rows =
        columns == 0 || (in_pairs && row_.side % (2 * pairing.distance) == 0);
    if (keeps_to_rows || (!cyclic && rows + 1 == column_.side)) return moving_by(columns, rows);
    Strain strain = worse(moving_by(columns, rows), moving_by(row_.side - columns, rows + 1));
    // Those that go back share their links with the answers of the others.
    if (in_pairs && !row_.closed) strain.load *= 2;
    return strain;
  }

  Network network_;
  Line row_;
  Line column_;
};

class Cycles final : public Wiring {
 public:
  explicit Cycles(int dimensions) : cycles_{dimensions} {
    for (int bit = 1; bit < cycles_.size(); bit *= 2) {
      exchanges_.push_back(route_dimension(bit, 1));
      tree_levels_.push_back(route_dimension(bit, 2 * bit));
    }
  }

  std::string name() const override {
    return fmt::format("{} of {}", plot::format_count(cycle_count(), "cube-connected cycle"),
                       cycles_.cycle_length());
  }

  std::vector<int> route(int from, int to) const override { return cycles_.route(from, to); }

  Strain strain(const Pairing& pairing) const override {
    if (pairing.kind == Kind::dimension) {
      return (pairing.sparse ? tree_levels_ : exchanges_)[floor_log2(pairing.distance)];
    }
    // Once round a cycle, over every lateral edge, and half-way back. Half of a cycle's messages
    // need each lateral edge.
    const int length = cycles_.cycle_length();
    const int hops = length - 1 + cycles_.lateral_dimensions() + length / 2;
    return {double(hops), pairing.sparse ? 1 : std::max(1.0, length / 2.0)};
  }

  /// After the dimensions within the cycles, the items file round them, meet at each lateral edge
  /// that they pass, and go home (Preparata and Vuillemin).
  std::optional<int> steps_of_a_pass() const override {
    double steps = 0;
    for (int j = 0; j < cycles_.cycle_dimensions(); ++j) steps += exchanges_[j].hops;
    const int turns = cycles_.cycle_length() + cycles_.lateral_dimensions() - 2;
    const int home = std::abs(shorter_way_round(turns, cycles_.cycle_length()));
    return static_cast<int>(steps) + 2 * turns + 1 + home;
  }

  plot::Point place(int rank) const override {
    const double radius = std::min(0.16, 0.8 / cycle_count());
    const int seat = gray_position(cycles_.cycle_of(rank));
    const double turns = 1.0 * seat / cycle_count();
    // Every other cycle is a mirror image, so that the ends of a lateral edge face each other.
    const double round_cycle = (seat % 2 == 0 ? 1 : -1) * (cycles_.position_of(rank) + 1.5);
    return on_circle(on_circle({0.5, 0.5}, 0.5 - radius, turns), radius,
                     turns + round_cycle / cycles_.cycle_length());
  }

  int corner(int rank) const override { return rank; }

 private:
  int cycle_count() const { return cycles_.size() / cycles_.cycle_length(); }

  /// Of every `step`-th rank with its partner across `bit`. All cycles are alike, so one and its
  /// neighbour stand for the rest.
  Strain route_dimension(int bit, int step) const {
    Strain strain;
    std::map<std::pair<int, int>, double> loads;
    const auto send = [&](int from, int to) {
      const std::vector<int> ranks = route(from, to);
      for (std::size_t hops = 1; hops < ranks.size(); ++hops) {
        strain = worse(strain, {double(hops), ++loads[{ranks[hops - 1], ranks[hops]}]});
      }
    };
    for (int rank = 0; rank < cycles_.cycle_length(); rank += step) {
      send(rank, rank ^ bit);
      if (step == 1 && bit >= cycles_.cycle_length()) send(rank ^ bit, rank);
    }
    return strain;
  }

  CubeConnectedCycles cycles_;
  std::vector<Strain> exchanges_;    ///< by dimension
  std::vector<Strain> tree_levels_;  ///< likewise
};

}  // namespace

std::unique_ptr<Wiring> wiring_of(Network network, int ranks) {
  switch (network) {
    case Network::ring: return std::make_unique<Grid>(network, ranks, 1);
    case Network::mesh:
    case Network::torus: {
      const std::vector<int> sides = balanced_sides(ranks, 2);
      return std::make_unique<Grid>(network, sides[0], sides[1]);
    }
    case Network::ccc: return std::make_unique<Cycles>(floor_log2(ranks));
    default: return nullptr;
  }
}

}  // namespace xorcube
