#include <xorcube/calibrate.hpp>

#include <fmt/format.h>

#include <xorcube/mpi_library.hpp>
#include <xorcube/together.hpp>

#include "calibration/all_pairs.hpp"
#include "calibration/contention.hpp"
#include "calibration/link_probe.hpp"
#include "calibration/local_rates.hpp"
#include "model/fit.hpp"
#include "transport/communicator.hpp"

namespace xorcube {
namespace calibration {
namespace {

/// Rank 0's options, once they are known to make sense.
CalibrationOptions agree_on(Cube& cube, CalibrationOptions options) {
  cube.broadcast(std::span{&options.all_pairs, 1}, Root{0});
  cube.broadcast(std::span{&options.seconds_per_link, 1}, Root{0});
  cube.broadcast(std::span{&options.largest_bytes, 1}, Root{0});
  if (cube.size() < 2) {
    throw Error{"calibration times messages, so it needs two ranks or more: use mpirun -n 2"};
  }
  if (!(options.seconds_per_link >= 0)) {
    throw Error{
        fmt::format("seconds_per_link must be 0 or more, not {}", options.seconds_per_link)};
  }
  if (options.largest_bytes < 4096 || options.largest_bytes > (1 << 30)) {
    throw Error{
        fmt::format("largest_bytes must be from 4 KiB to 1 GiB, not {}", options.largest_bytes)};
  }
  return options;
}

/// The classes of link that one transport carries, and a cube that uses it and nothing that could
/// slow a probe, such as checks.
struct Carrier {
  Transport transport;
  Cube cube;
  std::vector<std::vector<Pair>> classes;  ///< some pairs of each
};

/// The one that the cube prefers comes first.
std::vector<Carrier> find_carriers(Cube& cube) {
  std::vector<Carrier> carriers;
  for (const Transport transport : {Transport::shm, Transport::mpi}) {
    if (transport == Transport::shm && cube.settings().transport != Transport::shm) continue;
    const Settings plain{.transport = transport, .timeout = cube.settings().timeout};
    Carrier carrier{transport, Cube{cube.communicator(), plain}};
    for (const LinkClass link_class : every_link_class) {
      std::vector<Pair> pairs = sample_pairs(carrier.cube, {link_class, transport});
      if (!pairs.empty()) carrier.classes.push_back(std::move(pairs));
    }
    if (!carrier.classes.empty()) carriers.push_back(std::move(carrier));
  }
  return carriers;
}

Link fit_link(LinkKind kind, const Measurements& measured, double gap, const LoadedEdges& loaded) {
  const Segment line = model::fit_line(measured.ping_pong);
  Link link{.link_class = kind.link_class,
            .transport = kind.transport,
            .tau = line.tau,
            .mu = line.mu,
            .segments = model::fit_segments(measured.ping_pong),
            .gap = gap,
            .exchange_segments = model::fit_segments(measured.exchange),
            .accuracy = model::assess_fit(measured.ping_pong)};
  link.contention = loaded.contention_of(link);
  return link;
}

Origin describe_job(const Cube& cube) {
  return {processor_name(), mpi_library_name(), static_cast<std::size_t>(cube.size()),
          static_cast<std::size_t>(count_nodes(cube)), cube.oversubscribed()};
}

/// Takes the steps in order, and keeps on rank 0 what they find.
class Calibrator {
 public:
  Calibrator(Cube& cube, const CalibrationOptions& options)
      : cube_{cube}, options_{agree_on(cube, options)}, carriers_{find_carriers(cube)} {
    for (const Carrier& carrier : carriers_) steps_ += 1 + static_cast<int>(carrier.classes.size());
    steps_ += options_.all_pairs ? 2 : 1;
  }

  Calibration run() && {
    for (Carrier& carrier : carriers_) probe(carrier);
    if (options_.all_pairs) {
      begin_step("all pairs");
      PairSurvey survey = survey_all_pairs(carriers_.front().cube, long_bytes(options_));
      on_rank_0([&] { result_.survey = std::move(survey); });
    }
    begin_step("local work");
    std::string json;
    on_rank_0([&] {
      measure_local_rates(result_.profile, options_.largest_bytes);
      result_.profile.origin = describe_job(cube_);
      json = to_json(result_.profile);
    });
    // One rank fits and all read its text, so that no two ranks can choose from different bits.
    share(cube_, json, Root{0});
    result_.profile = parse_profile(json, "the measured profile");
    begin_step("done");
    return std::move(result_);
  }

 private:
  void probe(Carrier& carrier) {
    begin_step(fmt::format("contention over {}", name_of(carrier.transport)));
    const LoadedEdges loaded = load_edges(carrier.cube, long_bytes(options_));
    if (&carrier == &carriers_.front()) on_rank_0([&] { result_.edges = loaded.times; });

    for (const std::vector<Pair>& pairs : carrier.classes) {
      const LinkKind kind = kind_of(carrier.cube, pairs[0].leader, pairs[0].follower);
      begin_step(fmt::format("{} over {}", name_of(kind.link_class), name_of(kind.transport)));
      const Pair pair = typical_pair(carrier.cube, pairs, options_);
      const Measurements measured = measure_sizes(carrier.cube, pair, options_);
      const double gap = measure_gap(carrier.cube, pair);
      on_rank_0([&] {
        result_.profile.links.push_back(fit_link(kind, measured, gap, loaded));
        result_.measurements.push_back(measured);
      });
    }
  }

  void begin_step(std::string_view name) {
    on_rank_0([&] {
      if (options_.progress) options_.progress(name, steps_done_, steps_);
    });
    ++steps_done_;
  }

  void on_rank_0(const std::function<void()>& work) {
    fail_together(cube_, [&] {
      if (cube_.rank() == 0) work();
    });
  }

  Cube& cube_;
  CalibrationOptions options_;
  std::vector<Carrier> carriers_;
  int steps_ = 0;
  int steps_done_ = 0;
  Calibration result_;
};

}  // namespace
}  // namespace calibration

Calibration calibrate(Cube& cube, const CalibrationOptions& options) {
  return calibration::Calibrator{cube, options}.run();
}

}  // namespace xorcube
