#include "schedule/lock_step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

/// One rank's place in its schedule.
class Cursor {
 public:
  explicit Cursor(const Schedule& schedule) : rounds_{schedule.rounds} { load(); }

  bool finished() const { return rounds_.empty(); }
  /// The current tick as a plain round, with its messages sorted by peer.
  const Round& round() const { return current_; }

  std::span<const Round> later() const { return rounds_.subspan(1); }

  void advance() {
    if (++tick_ == rounds_.front().ticks) {
      tick_ = 0;
      rounds_ = rounds_.subspan(1);
    }
    load();
  }

 private:
  void load() {
    for (const auto steps : {&Round::sends, &Round::receives, &Round::locals}) {
      std::vector<Step>& active = current_.*steps;
      active.clear();
      if (finished()) continue;
      for (Step step : rounds_.front().*steps) {
        const auto share = segment_at(tick_, step.lag, rounds_.front().segment, step.count());
        if (!share) continue;
        if (share->count != step.count()) {
          for (Slice* slice : {&step.out, &step.left, &step.right}) *slice = slice->part(*share);
        }
        active.push_back(step);
      }
      if (steps != &Round::locals) std::ranges::stable_sort(active, {}, &Step::peer);
    }
  }

  std::span<const Round> rounds_;
  std::size_t tick_ = 0;
  Round current_;
};

std::span<const Step> with_peer(const std::vector<Step>& steps, int peer) {
  const auto found = std::ranges::equal_range(steps, peer, {}, &Step::peer);
  return {found.begin(), found.end()};
}

/// For each rank, a peer that keeps it from completing its round, or -1.
std::vector<int> find_blockers(const std::vector<Cursor>& cursors) {
  const int size = static_cast<int>(cursors.size());
  std::vector<int> blocker(size, -1);
  std::vector<int> newly_blocked;
  const auto block = [&](int rank, int peer) {
    if (blocker[rank] >= 0) return;
    blocker[rank] = peer;
    newly_blocked.push_back(rank);
  };
  const auto matches = [&](int from, int to) {
    return with_peer(cursors[from].round().sends, to).size() ==
           with_peer(cursors[to].round().receives, from).size();
  };
  const auto for_each_message = [&](int rank, auto visit) {
    for (const Step& step : cursors[rank].round().sends) visit(step.peer, rank, step.peer);
    for (const Step& step : cursors[rank].round().receives) visit(step.peer, step.peer, rank);
  };

  for (int rank = 0; rank < size; ++rank) {
    for_each_message(rank, [&](int peer, int from, int to) {
      if (peer < 0 || peer >= size || peer == rank) {
        throw Error{fmt::format("rank {} has a message for the impossible peer {}", rank, peer)};
      }
      if (!matches(from, to)) block(rank, peer);
    });
  }
  while (!newly_blocked.empty()) {
    const int rank = newly_blocked.back();
    newly_blocked.pop_back();
    for_each_message(rank, [&](int peer, int from, int to) {
      if (matches(from, to)) block(peer, rank);
    });
  }
  return blocker;
}

}  // namespace

void walk_in_lock_step(std::span<const Schedule> schedules,
                       const std::function<void(const Beat&)>& visit) {
  std::vector<Cursor> cursors{schedules.begin(), schedules.end()};
  const int size = static_cast<int>(cursors.size());
  Beat beat;
  while (!std::ranges::all_of(cursors, &Cursor::finished)) {
    const std::vector<int>& blocker = beat.waits_for = find_blockers(cursors);
    beat.turns.clear();
    beat.deliveries.clear();
    for (int rank = 0; rank < size; ++rank) {
      if (cursors[rank].finished() || blocker[rank] >= 0) continue;
      const Round& round = cursors[rank].round();
      beat.turns.push_back({rank, &round, cursors[rank].later()});
      for (const Step& receive : round.receives) {
        const auto nth = &receive - with_peer(round.receives, receive.peer).data();
        const Step& send = with_peer(cursors[receive.peer].round().sends, rank)[nth];
        beat.deliveries.push_back({receive.peer, rank, &send, &receive});
      }
    }
    if (beat.turns.empty()) {
      const auto stuck = std::ranges::find_if(blocker, [](int peer) { return peer >= 0; });
      throw Error{
          fmt::format("deadlock: rank {} waits for rank {}", stuck - blocker.begin(), *stuck)};
    }
    visit(beat);
    for (const Beat::Turn& turn : beat.turns) cursors[turn.rank].advance();
  }
}

}  // namespace xorcube
