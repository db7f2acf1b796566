// xorcube-bench: times each feature beside its peer, and holds the results against the targets.
#include <fmt/format.h>
#include <fmt/ostream.h>
#include <mpi.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "benchmark.hpp"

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
  return {{"name", benchmark.name}, {"cells", cells}, {"targets", targets}};
}

void run(int argc, char** argv, bool prints) {
  std::vector<std::string> names;
  std::string profile;
  bool json = false;
  po::options_description options{"Options"};
  options.add_options()                                                                    //
      ("json", po::bool_switch(&json), "print JSON instead of tables")                     //
      ("profile", po::value(&profile)->value_name("FILE"), "choose algorithms from FILE")  //
      ("help,h", "show this help");
  po::options_description all;
  all.add(options).add_options()("name", po::value(&names));
  po::variables_map given;
  po::store(po::command_line_parser{argc, argv}
                .options(all)
                .positional(po::positional_options_description{}.add("name", -1))
                .run(),
            given);
  po::notify(given);
  if (given.contains("help")) {
    if (prints) print_help(options);
    return;
  }

  const std::vector<Benchmark> selected = select(names);
  if (!profile.empty()) setenv("XORCUBE_PROFILE", profile.c_str(), 1);
  Cube cube{MPI_COMM_WORLD};
  auto report = nlohmann::ordered_json::array();
  for (const Benchmark& benchmark : selected) {
    const Results results = benchmark.run(cube);
    report.push_back(to_json(benchmark, results));
    if (prints && !json) print_table(benchmark, results);
  }
  if (prints && json) {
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
    xorcube::bench::run(argc, argv, rank == 0);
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
