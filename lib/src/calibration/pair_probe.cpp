#include "calibration/pair_probe.hpp"

#include <algorithm>
#include <array>

#include <xorcube/together.hpp>

#include "model/fit.hpp"

namespace xorcube::calibration {
namespace {

/// Up to this length a call is too brief to time alone.
constexpr std::size_t longest_batched = 1024;

}  // namespace

Buffers::Buffers(Cube& cube, std::size_t bytes) {
  fail_together(cube, [&] {
    in_.resize(count_of(bytes));
    out_.resize(count_of(bytes));
  });
}

void Buffers::rewrite(std::size_t bytes) {
  std::fill_n(in_.begin(), count_of(bytes), in_.front() + 1);
}

PairProbe::PairProbe(Cube& cube, Pair pair, Buffers& buffers)
    : cube_{cube},
      buffers_{buffers},
      leads_{cube.rank() == pair.leader},
      peer_{leads_ ? pair.follower : pair.leader} {}

double PairProbe::time(Pattern pattern, std::size_t bytes, int calls) {
  const double own = bytes <= longest_batched ? time_back_to_back(pattern, bytes, calls)
                                              : time_one_by_one(pattern, bytes, calls);
  const double peers = swap(own);
  // In an exchange the rank that starts late gains what the other loses.
  if (pattern == Pattern::exchange) return (own + peers) / 2;
  return (leads_ ? own : peers) / 2;
}

PairTimes PairProbe::glance(std::size_t long_length) {
  const auto best = [&](std::size_t bytes, int calls, int tries) {
    double seconds = time(Pattern::ping_pong, bytes, calls);
    while (--tries > 0) seconds = std::min(seconds, time(Pattern::ping_pong, bytes, calls));
    return static_cast<float>(seconds);
  };
  return {best(short_bytes, 8, 5), best(long_length, 1, 3), cube_.link_class(cube_.rank(), peer_)};
}

void PairProbe::call(Pattern pattern, std::size_t bytes) {
  if (pattern == Pattern::exchange) {
    const std::array message{Message{peer_, 0, buffers_.in(bytes).size()}};
    cube_.transfer(buffers_.in(bytes), message, buffers_.out(bytes), message);
  } else if (leads_) {
    send(bytes);
    receive(bytes);
  } else {
    receive(bytes);
    send(bytes);
  }
}

void PairProbe::send(std::size_t bytes) {
  const std::array message{Message{peer_, 0, buffers_.in(bytes).size()}};
  cube_.transfer(buffers_.in(bytes), message, buffers_.out(0), {});
}

void PairProbe::receive(std::size_t bytes) {
  // A one-way message has one buffer on each rank. Two would outgrow the cache at half the length.
  constexpr std::size_t longest_in_two_buffers = std::size_t{1} << 20;
  const std::span room = bytes > longest_in_two_buffers ? buffers_.in(bytes) : buffers_.out(bytes);
  const std::array message{Message{peer_, 0, room.size()}};
  cube_.transfer(buffers_.in(0), {}, room, message);
}

double PairProbe::swap(double value) {
  const std::array message{Message{peer_, 0, 1}};
  double received = 0;
  cube_.transfer(std::span{&value, 1}, message, std::span{&received, 1}, message);
  return received;
}

double PairProbe::time_back_to_back(Pattern pattern, std::size_t bytes, int calls) {
  for (int i = 0; i <= calls / 4; ++i) call(pattern, bytes);
  const double start = MPI_Wtime();
  for (int i = 0; i < calls; ++i) call(pattern, bytes);
  return seconds_since(start) / calls;
}

double PairProbe::time_one_by_one(Pattern pattern, std::size_t bytes, int calls) {
  std::vector<double> times(calls + 1);
  for (double& seconds : times) {
    buffers_.rewrite(bytes);
    // The clock starts once the peer has finished rewriting too.
    if (pattern == Pattern::exchange) {
      call(pattern, short_bytes);
    } else if (leads_) {
      receive(short_bytes);
    } else {
      send(short_bytes);
    }
    const double start = MPI_Wtime();
    call(pattern, bytes);
    seconds = seconds_since(start);
  }
  return model::median({times.begin() + 1, times.end()});
}

PairTimes glance_alone(Cube& cube, Pair pair, Buffers& buffers, std::size_t long_length) {
  PairTimes times;
  if (pair.has(cube.rank())) times = PairProbe{cube, pair, buffers}.glance(long_length);
  cube.broadcast(std::span{&times, 1}, Root{pair.leader});
  return times;
}

}  // namespace xorcube::calibration
