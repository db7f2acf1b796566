// Why a collective takes as long as it does: what each algorithm would cost, and which one runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/machine.hpp>

namespace xorcube {

class Cube;

struct ExplainOptions {
  /// The operator gives the same bits in any order, as integer sums do, which opens more
  /// algorithms.
  bool exact = false;
  std::string algorithm;      ///< the one whose rounds to show; by default, the winner
  std::int64_t distance = 1;  ///< of a shift
};

struct Candidate {
  std::string_view algorithm;
  std::string tuning;  ///< the best for this call, such as "radix 4"
  double seconds = 0;  ///< infinite if it cannot run
  /// Why the automatic choice passes it over whatever its time; empty if it is eligible.
  std::string_view obstacle;
};

/// Rounds that are alike, as the busiest rank sees them.
struct Phase {
  double rounds = 1;
  double messages = 1;  ///< in each round
  double bytes = 0;     ///< of each message
  bool both_ways = false;
  LinkClass link_class = LinkClass::network;
  double hops = 1;     ///< on the longest route, where the network routes messages
  double sharing = 1;  ///< how many ranks' messages take the busiest link there
  double seconds = 0;
};

/// Who sends to whom.
struct Diagram {
  struct Arrow {
    int from = 0;
    int to = 0;
    std::size_t bytes = 0;
  };

  std::string caption;
  Network network = Network::complete;
  std::vector<int> nodes;                  ///< of each rank
  std::vector<std::vector<Arrow>> rounds;  ///< the first 16 at most
  std::size_t further_rounds = 0;
};

struct Explanation {
  std::string title;                  ///< the call and the machine, in words
  std::vector<Candidate> candidates;  ///< the winner, then the others by their time
  Candidate shown;                    ///< what the rest describes
  std::vector<Phase> phases;
  double local_seconds = 0;  ///< spent combining and copying
  /// Past 64 ranks it shows the same algorithm on 16, and its caption says so.
  Diagram diagram;
};

/// The names that `explain` takes, such as "allreduce" and "alltoall".
XORCUBE_API std::vector<std::string_view> explainable_operations();

/// `bytes` is the length of the vector, or of one rank's block where the operation moves blocks.
/// Throws an Error for an unknown name, or a call that the machine cannot make.
XORCUBE_API Explanation explain(std::string_view operation, int ranks, std::size_t bytes,
                                const Machine& machine = {}, const ExplainOptions& options = {});

/// The same for a running cube, with its own placement and profile. It sends no message.
XORCUBE_API Explanation explain(const Cube& cube, std::string_view operation, std::size_t bytes,
                                const ExplainOptions& options = {});

XORCUBE_API std::string to_text(const Explanation& explanation);
XORCUBE_API std::string to_svg(const Explanation& explanation);

}  // namespace xorcube
