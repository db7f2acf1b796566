// Ascend and descend, on the cube and on cube-connected cycles. The algorithm is the list of its
// meetings; the network decides only how the two items of a meeting come together.
//
// Any p: a missing node's twin plays it. On the cube, d = ⌈log2 p⌉ rounds of one message, or two
// for a twin. On cycles of length L < 2d, fewer than 6L rounds.
#include "collectives/networks/normal.hpp"

#include <algorithm>
#include <cstdlib>

#include "collectives/phases/stages.hpp"
#include "schedule/relay.hpp"
#include "topology/cycles.hpp"
#include "topology/ring.hpp"

namespace xorcube {
namespace {

/// Which corners have an item when, and which items matter to a real rank in the end.
class Meetings {
 public:
  explicit Meetings(const NormalPass& pass) : pass_{pass} {}

  bool visits(int dimension) const { return (pass_.dimensions >> dimension) % 2 != 0; }
  /// Those of dimensions `first` to `last` − 1 that are visited, in order.
  std::vector<int> between(int first, int last) const {
    std::vector<int> dimensions;
    for (int j = first; j < last; ++j) {
      if (visits(j)) dimensions.push_back(j);
    }
    if (pass_.descends) std::ranges::reverse(dimensions);
    return dimensions;
  }

  bool arrives_with_item(Meeting at) const {
    return reaches_rank(at.corner, pass_.descends ? above(at) : below(at));
  }
  bool takes_from_partner(Meeting at) const {
    return arrives_with_item({at.dimension, at.partner()}) &&
           reaches_rank(at.corner, pass_.descends ? below(at) : above(at));
  }

 private:
  static unsigned below(Meeting at) { return at.distance() - 1U; }
  static unsigned above(Meeting at) { return ~below(at) << 1U; }
  bool reaches_rank(int corner, unsigned across) const {
    return static_cast<int>(corner & ~(across & pass_.dimensions)) < pass_.ranks;
  }

  const NormalPass& pass_;
};

/// A node of the network, as the rank that plays it sees it.
class Node {
 public:
  /// A missing node starts with its twin's input, which stands for no item.
  Node(Builder& schedule, int number) : schedule_{schedule}, number_{number} {
    if (number == schedule.rank()) places_[0] = schedule.output();
  }

  int number() const { return number_; }
  Slice item() const { return item_; }
  Slice inbox() { return place(2); }

  /// Where the next item goes, which is from now on the item.
  Slice replace_item(bool in_place) {
    if (in_place && item_ == places_[1]) return item_;
    return item_ = place(!in_place && item_ == places_[0] ? 1 : 0);
  }

 private:
  Slice place(int index) {
    if (!places_[index]) places_[index] = schedule_.scratch(item_.count);
    return *places_[index];
  }

  Builder& schedule_;
  int number_;
  Slice item_ = schedule_.input();
  std::array<std::optional<Slice>, 3> places_;
};

class NormalWriter {
 public:
  NormalWriter(const NormalPass& pass, Viewpoint viewpoint)
      : pass_{pass}, schedule_{std::move(viewpoint)} {
    for (const int number : padding_.roles(schedule_.rank())) {
      nodes_.emplace_back(schedule_, number);
    }
  }

  Schedule write() && {
    if (!pass_.on_cycles) {
      for (const int dimension : meetings_.between(0, dimensions_)) {
        meet_across_edges([&](int node) { return Meeting{dimension, node}; });
      }
    } else if (pass_.descends) {
      meet_between_cycles();
      meet_within_cycles();
    } else {
      meet_within_cycles();
      meet_between_cycles();
    }
    schedule_.copy(schedule_.output(), nodes_[0].item());
    return std::move(schedule_).finish();
  }

 private:
  void take_step(Node& node, Meeting at, Slice theirs, bool in_place) {
    const Slice own = node.item();
    const Slice out = node.replace_item(in_place && !pass_.whole_blocks);
    if (!meetings_.arrives_with_item(at)) {
      schedule_.copy(out, theirs);
    } else {
      schedule_.combine(out, at.is_high() ? theirs : own, at.is_high() ? own : theirs, at);
    }
  }

  /// One round, in which a node whose item has a meeting swaps across that dimension.
  void meet_across_edges(const std::function<std::optional<Meeting>(int node)>& meeting_at) {
    struct Visit {
      Node* node;
      Meeting at;
      Slice theirs;
      bool in_place;
    };
    std::vector<Visit> visits;
    schedule_.next_round();
    for (Node& node : nodes_) {
      const std::optional<Meeting> at = meeting_at(node.number());
      if (!at) continue;
      const int peer = padding_.player(node.number() ^ at->distance());
      const bool is_twin = peer == schedule_.rank();
      if (!is_twin && meetings_.takes_from_partner({at->dimension, at->partner()})) {
        schedule_.send(peer, node.item());
      }
      if (!meetings_.takes_from_partner(*at)) continue;
      const Slice theirs =
          is_twin ? nodes_[&node == nodes_.data() ? 1 : 0].item() : receive_operand(node, peer);
      visits.push_back({&node, *at, theirs, !is_twin});
    }
    for (const auto& [node, at, theirs, in_place] : visits) take_step(*node, at, theirs, in_place);
  }

  /// A message in the inbox is one that the builder will not fuse with its step.
  Slice receive_operand(Node& node, int peer) {
    if (!pass_.whole_blocks) return schedule_.receive(peer, node.item().count);
    schedule_.receive(peer, node.inbox());
    return node.inbox();
  }

  Team cycle_of(const Node& node) const {
    const int cycle = cycles_.cycle_of(node.number());
    return {
        cycles_.cycle_length(), cycles_.position_of(node.number()),
        [this, cycle](int position) { return padding_.player(cycles_.rank_at(cycle, position)); }};
  }

  /// In the low dimensions, partners lie on one cycle, and their items are relayed round it.
  void meet_within_cycles() {
    const int length = cycles_.cycle_length();
    std::vector<Relay> relays;
    relays.reserve(nodes_.size());
    for (const Node& node : nodes_) relays.emplace_back(schedule_, cycle_of(node));

    for (const int dimension : meetings_.between(0, cycles_.cycle_dimensions())) {
      const Relay::Travel to_partner = [&](int position) {
        const int partner = gray_position(gray(position) ^ (1 << dimension));
        return shorter_way_round(partner - position, length);
      };
      for (int hop = 0; hop < length / 2; ++hop) {
        schedule_.next_round();
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
          relays[i].hop(hop, to_partner, nodes_[i].item(), nodes_[i].inbox());
        }
      }
      for (Node& node : nodes_) {
        const Meeting at{dimension, node.number()};
        if (meetings_.takes_from_partner(at)) take_step(node, at, node.inbox(), true);
      }
    }
  }

  /// The items file round their cycle. Once an item has come to the first lateral edge, it has a
  /// meeting at each one that it passes, so all the high dimensions are at work together.
  void meet_between_cycles() {
    if (meetings_.between(cycles_.cycle_dimensions(), dimensions_).empty()) return;
    const int length = cycles_.cycle_length();
    const int laterals = cycles_.lateral_dimensions();
    const int way = pass_.descends ? -1 : 1;
    const int last_tick = length + laterals - 2;

    for (int tick = 0; tick <= last_tick; ++tick) {
      if (tick > 0) rotate(way);
      meet_across_edges([&](int node) -> std::optional<Meeting> {
        const int position = cycles_.position_of(node);
        const int dimension = cycles_.cycle_dimensions() + position;
        const int started = tick - (pass_.descends ? laterals - 1 - position : position);
        if (position >= laterals || !meetings_.visits(dimension)) return std::nullopt;
        if (started < 0 || started >= length) return std::nullopt;
        return Meeting{dimension, cycles_.along_cycle(node, -way * tick)};
      });
    }
    const int home = shorter_way_round(-way * last_tick, length);
    for (int hop = 0; hop < std::abs(home); ++hop) rotate(home > 0 ? 1 : -1);
  }

  void rotate(int way) {
    schedule_.next_round();
    for (Node& node : nodes_) {
      schedule_.send(padding_.player(cycles_.along_cycle(node.number(), way)), node.item());
      schedule_.receive(padding_.player(cycles_.along_cycle(node.number(), -way)),
                        node.replace_item(false));
    }
  }

  const NormalPass& pass_;
  Builder schedule_;
  Meetings meetings_{pass_};
  Padding padding_{pass_.ranks};
  int dimensions_ = ceil_log2(pass_.ranks);
  CubeConnectedCycles cycles_{dimensions_};
  std::vector<Node> nodes_;
};

}  // namespace

Schedule normal_schedule(const NormalPass& pass, Viewpoint viewpoint) {
  if (pass.whole_blocks) viewpoint.streams = [](int /*peer*/) { return false; };
  return NormalWriter{pass, std::move(viewpoint)}.write();
}

}  // namespace xorcube
