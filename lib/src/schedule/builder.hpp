#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "schedule/schedule.hpp"

namespace xorcube {

/// A rank's view of a call, apart from the algorithm.
struct Viewpoint {
  int rank = 0;
  Slice input;  ///< in a call made in place, one of these lies in the other's buffer
  Slice output;
  /// Whether messages to and from a peer can be worked on while they travel, as in shared memory.
  std::function<bool(int peer)> streams;
  /// The output overlaps the input, so the result is built in scratch and copied there last.
  bool defers_output = false;
};

/// Writes down one rank's schedule. An algorithm says what it means, and the builder turns messages
/// to oneself into copies, keeps receives from overwriting what is still being sent, and fuses a
/// receive with its combine where the transport allows.
class Builder {
 public:
  explicit Builder(Viewpoint viewpoint);

  int rank() const { return view_.rank; }
  Slice input() const { return view_.input; }
  Slice output() const { return output_; }
  Slice scratch(std::size_t count);

  /// The next message opens a new round. Until then, local steps still join the current one.
  void next_round() { round_is_over_ = true; }

  /// Steps between these two calls form one pipelined round, each with the latest lag given.
  void begin_pipeline(std::size_t segment);
  void set_lag(std::size_t lag) { lag_ = lag; }
  void end_pipeline() { close_round(); }

  void send(int peer, Slice data);
  void receive(int peer, Slice out);
  /// Receives into memory that lasts until the next round opens.
  Slice receive(int peer, std::size_t count);

  // Local steps run after all of their round's messages. They return `out`.
  Slice copy(Slice out, Slice from, Strides strides = {});
  Slice combine(Slice out, Slice left, Slice right, std::optional<Meeting> meeting = std::nullopt);

  /// Combines `operands` by the one expression tree: n operands split at the largest power of two
  /// below n. Subtotals overwrite operands in scratch, which all but one must be. Without `out`,
  /// so does the total.
  Slice fold(std::span<const Slice> operands, std::optional<Slice> out = std::nullopt);

  Schedule finish() &&;

 private:
  void open_round();
  void close_round();
  Slice temporary(std::size_t count);
  void copy_own_messages();
  void fuse(Step& receive);
  void protect_sends();
  bool may_trail_send(const Step& receive, Slice out) const;
  bool is_being_sent(Slice slice, std::size_t lag) const;

  Viewpoint view_;
  Schedule schedule_;
  Slice output_;
  Round round_;
  bool round_is_over_ = false;
  std::size_t lag_ = 0;
  std::size_t temporary_count_ = 0;
};

}  // namespace xorcube
