// xorcube-bench: times each feature beside its peer, and holds the results against the targets.
#include <fmt/format.h>
#include <fmt/ostream.h>
#include <mpi.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <optional>

#include <xorcube/calibrate.hpp>

#include "benchmark.hpp"
#include "best_of.hpp"
#include "race.hpp"

namespace xorcube::bench {
namespace {

namespace po = boost::program_options;

void print_help(const po::options_description& options) {
  fmt::print("Usage: mpirun -n 2 xorcube-bench [NAME...] [--json]\n\nBenchmarks (default: all):\n");
  for (const Benchmark& benchmark : benchmarks()) {
    fmt::print("  {:<18}{}\n", benchmark.name, benchmark.summary);
  }
  fmt::print("\n{}\nExample:\n  mpirun -n 2 xorcube-bench allreduce\n", fmt::streamed(options));
}

std::vector<Benchmark> select(const std::vector<std::string>& names) {
  if (names.empty()) return benchmarks();
  std::vector<Benchmark> selected;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(benchmarks(), name, &Benchmark::name);
    if (found == benchmarks().end()) throw po::error{fmt::format("no benchmark named '{}'", name)};
    selected.push_back(*found);
  }
  return selected;
}

void print_table(const Benchmark& benchmark, const Results& results) {
  fmt::print("{}: {}\n", benchmark.name, benchmark.summary);
  if (!results.cells.empty()) {
    fmt::print("  {:<30}{:>11}{:>13}{:>13}{:>10}  {}\n", "work", "bytes", "xorcube µs", "peer µs",
               "speed-up", "peer");
  }
  for (const Cell& cell : results.cells) {
    fmt::print("  {:<30}{:>11}{:>13.3f}{:>13.3f}{:>10.2f}  {}\n", cell.work, cell.bytes,
               cell.seconds * 1e6, cell.peer_seconds * 1e6, cell.speedup(), cell.peer);
  }
  for (const Target& target : results.targets) {
    fmt::print("  {:<7}{}: {:.2f} (target {} {})\n", target.met() ? "met" : "MISSED", target.what,
               target.measured, target.bound == Target::Bound::at_least ? "≥" : "≤", target.limit);
  }
  for (const std::string& what : results.skipped) fmt::print("  skipped {}\n", what);
  fmt::print("\n");
  std::fflush(stdout);
}

nlohmann::ordered_json to_json(const Benchmark& benchmark, const Results& results) {
  auto cells = nlohmann::ordered_json::array();
  for (const Cell& cell : results.cells) {
    cells.push_back({{"work", cell.work},
                     {"bytes", cell.bytes},
                     {"seconds", cell.seconds},
                     {"peer", cell.peer},
                     {"peer_seconds", cell.peer_seconds}});
  }
  auto targets = nlohmann::ordered_json::array();
  for (const Target& target : results.targets) {
    targets.push_back(
        {{"what", target.what},
         {"measured", target.measured},
         {target.bound == Target::Bound::at_least ? "at_least" : "at_most", target.limit},
         {"met", target.met()}});
  }
  return {{"name", benchmark.name},
          {"cells", cells},
          {"targets", targets},
          {"skipped", results.skipped}};
}

struct Invocation {
  std::vector<std::string> names;
  std::vector<std::string> runs;
  std::string profile;
  bool calibrate = false;
  bool json = false;
};

/// Empty after --help.
std::optional<Invocation> parse(int argc, char** argv, bool prints) {
  Invocation invocation;
  po::options_description options{"Options"};
  auto add = options.add_options();
  add("json", po::bool_switch(&invocation.json), "print JSON instead of tables");
  add("profile", po::value(&invocation.profile)->value_name("FILE"), "choose algorithms from FILE");
  add("calibrate", po::bool_switch(&invocation.calibrate), "choose them from a fresh calibration");
  add("batches", po::value<int>()->value_name("N")->notifier(limit_batches),
      "time at most N batches of anything");
  add("best-of", po::value(&invocation.runs)->multitoken()->value_name("FILE..."),
      "time nothing, but merge the JSON of 'collectives' under several MPI libraries");
  add("help,h", "show this help");
  po::options_description all;
  all.add(options).add_options()("name", po::value(&invocation.names));
  po::variables_map given;
  po::store(po::command_line_parser{argc, argv}
                .options(all)
                .positional(po::positional_options_description{}.add("name", -1))
                .run(),
            given);
  po::notify(given);
  if (!given.contains("help")) return invocation;
  if (prints) print_help(options);
  return std::nullopt;
}

void run(const Invocation& invocation, bool prints) {
  const std::vector<Benchmark> selected = select(invocation.names);
  if (!invocation.profile.empty()) setenv("XORCUBE_PROFILE", invocation.profile.c_str(), 1);
  Cube cube{MPI_COMM_WORLD};
  if (invocation.calibrate) {
    Settings settings = cube.settings();
    settings.profile = calibrate(cube).profile;
    cube = Cube{MPI_COMM_WORLD, settings};
  }

  auto report = nlohmann::ordered_json::array();
  const auto show = [&](const Benchmark& benchmark, const Results& results) {
    report.push_back(to_json(benchmark, results));
    if (prints && !invocation.json) print_table(benchmark, results);
  };
  if (invocation.runs.empty()) {
    for (const Benchmark& benchmark : selected) show(benchmark, benchmark.run(cube));
  } else {
    show({"best-of", "the collectives against the best library in each cell"},
         against_the_best(invocation.runs));
  }
  if (prints && invocation.json) {
    fmt::print("{}\n",
               nlohmann::ordered_json{{"ranks", cube.size()}, {"benchmarks", report}}.dump(1));
  }
}

}  // namespace
}  // namespace xorcube::bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = 0;
  try {
    if (const auto invocation = xorcube::bench::parse(argc, argv, rank == 0)) {
      xorcube::bench::run(*invocation, rank == 0);
    }
  } catch (const boost::program_options::error& error) {
    if (rank == 0) std::fprintf(stderr, "xorcube-bench: %s; see --help\n", error.what());
    status = 2;
  } catch (const xorcube::Error& error) {
    if (rank == 0) std::fprintf(stderr, "xorcube-bench: %s\n", error.what());
    status = 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "xorcube-bench: rank %d: %s\n", rank, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return status;
}
