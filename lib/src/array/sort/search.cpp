// Every place lies in a window: a stretch of the merged order, of which each rank knows its part.
// A round draws samples from all windows, ranks them by one allreduce of binary searches, and
// narrows each window to the gaps between samples that still hold a place. With s samples a place,
// windows shrink about s/2 times in a round, however the keys are distributed or tied.
#include "array/sort/search.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>

#include "array/sort/exchange.hpp"
#include "array/sort/merge.hpp"
#include "array/sort/sampling.hpp"
#include "model/sort_cost.hpp"

namespace xorcube::sorting {
namespace {

/// A point in the merged order, and the same point in this rank's run.
struct Cut {
  std::size_t merged;
  std::size_t own;
};

struct Window {
  Cut begin;
  Cut end;
  std::size_t first_place;
  std::size_t end_place;

  std::size_t own_count() const { return end.own - begin.own; }
};

struct Sample {
  Cut before;
  std::size_t slot;
  int holder;  // below 0 for a lower rank, 0 for this one, above for a higher one

  Cut after() const { return {before.merged + 1, before.own + (holder == 0 ? 1 : 0)}; }
};

class Search {
 public:
  Search(const Runs& runs, Counts places, KeySpan found)
      : runs_{runs},
        places_{places},
        found_{found},
        per_place_{sort_tuning::samples(runs.shape.width, places.size())},
        memory_{runs.shape},
        cuts_(places.size()) {}

  std::vector<std::size_t> run() {
    windows_ = {{{0, 0}, {runs_.total, runs_.own.count}, 0, places_.size()}};
    for (std::uint64_t round = 0; !windows_.empty(); ++round) {
      draw_samples(round);
      rank_samples();
      std::span<Sample> rest{samples_};
      for (const Window& window : std::exchange(windows_, {})) {
        narrow(window, rest.first(sample_count(window)));
        rest = rest.subspan(sample_count(window));
      }
    }
    return std::move(cuts_);
  }

 private:
  std::size_t sample_count(const Window& window) const {
    return std::min(window.end.merged - window.begin.merged,
                    per_place_ * (window.end_place - window.first_place));
  }

  void draw_samples(std::uint64_t round) {
    std::vector<std::size_t> on_lower_ranks;
    std::size_t count = 0;
    for (const Window& window : windows_) {
      on_lower_ranks.push_back(window.own_count());
      count += sample_count(window);
    }
    runs_.cube.exscan(on_lower_ranks, on_lower_ranks, std::size_t{0}, std::plus{});

    keys_ = memory_.reserve(count);
    std::ranges::fill(keys_.bytes(), std::byte{0});
    samples_.clear();
    for (std::size_t w = 0; w < windows_.size(); ++w) {
      const Window& window = windows_[w];
      const Draw draw{window.end.merged - window.begin.merged, sample_count(window), round + w};
      for (std::size_t i = 0; i < draw.count(); ++i) {
        const std::size_t position = draw.position(i);
        const std::size_t offset = position - on_lower_ranks[w];
        const int holder = position < on_lower_ranks[w] ? -1 : offset < window.own_count() ? 0 : 1;
        const Sample sample{{0, window.begin.own + offset}, samples_.size(), holder};
        if (holder == 0) {
          std::memcpy(keys_.at(sample.slot), runs_.own.at(sample.before.own), keys_.width);
        }
        samples_.push_back(sample);
      }
    }
    share(runs_.cube, keys_);
  }

  void rank_samples() {
    std::vector<std::size_t> before(samples_.size());
    auto sample = samples_.begin();
    for (const Window& window : windows_) {
      const KeySpan own = runs_.own.part(window.begin.own, window.end.own);
      for (const auto end = sample + sample_count(window); sample != end; ++sample) {
        if (sample->holder != 0) {
          const auto count = sample->holder < 0 ? count_before : count_up_to;
          sample->before.own = window.begin.own + count(runs_.order, own, keys_.at(sample->slot));
        }
        before[sample->slot] = sample->before.own;
      }
    }
    runs_.cube.allreduce(before, before, std::plus{});
    for (Sample& each : samples_) each.before.merged = before[each.slot];
  }

  void narrow(const Window& window, std::span<Sample> samples) {
    std::ranges::sort(samples, {}, [](const Sample& sample) { return sample.before.merged; });
    if (samples.front().before.merged < window.begin.merged ||
        samples.back().before.merged >= window.end.merged) {
      throw Error{contradiction};
    }
    auto next = samples.begin();
    for (std::size_t i = window.first_place; i < window.end_place; ++i) {
      while (next != samples.end() && next->before.merged < places_[i]) ++next;
      if (next != samples.end() && next->before.merged == places_[i]) {
        cuts_[i] = next->before.own;
        if (found_.count != 0) std::memcpy(found_.at(i), keys_.at(next->slot), keys_.width);
        continue;
      }
      const Cut begin = next == samples.begin() ? window.begin : next[-1].after();
      Cut end = next == samples.end() ? window.end : next->before;
      end.own = std::max(end.own, begin.own);  // whatever the comparison does
      if (!windows_.empty() && windows_.back().begin.merged == begin.merged) {
        windows_.back().end_place = i + 1;
      } else {
        windows_.push_back({begin, end, i, i + 1});
      }
    }
  }

  const Runs& runs_;
  Counts places_;
  KeySpan found_;
  std::size_t per_place_;
  KeyBuffer memory_;
  KeySpan keys_;
  std::vector<Window> windows_;
  std::vector<Sample> samples_;
  std::vector<std::size_t> cuts_;
};

}  // namespace

std::vector<std::size_t> find_places(const Runs& runs, Counts places, KeySpan found) {
  if (places.empty()) return {};
  return Search{runs, places, found}.run();
}

}  // namespace xorcube::sorting
