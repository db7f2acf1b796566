// xorcube: runs one subcommand on all ranks, and turns a failure into one message and a status.
#include <fmt/format.h>
#include <mpi.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <thread>

#include "command_line.hpp"
#include "open_mpi.hpp"

namespace xorcube::cli {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

bool is_rank_0() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

void print_once(std::string_view text) {
  if (is_rank_0()) fmt::print("{}", text);
}

/// Sets `help_topic` to the words whose --help explains a UsageError.
void run(const std::vector<std::string>& words, std::string& help_topic) {
  if (words.empty()) throw UsageError{"COMMAND is missing"};
  if (words[0] == "--help" || words[0] == "-h") return print_once(overview());
  if (words[0] == "--version") return print_once("xorcube " XORCUBE_VERSION "\n");

  const Command& command = command_named(words[0]);
  help_topic += ' ' + words[0];
  const Arguments arguments = parse(command, {words.begin() + 1, words.end()});
  if (arguments.has("help")) return print_once(help(command));

  if (command.writes_profile) unsetenv("XORCUBE_PROFILE");
  if (arguments.has("profile")) setenv("XORCUBE_PROFILE", arguments["profile"].c_str(), 1);
  Cube cube{MPI_COMM_WORLD};
  command.run(cube, arguments);
}

bool all_ranks_arrive_soon(MPI_Comm failures) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures, &barrier);
  int arrived = 0;
  while (arrived == 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
    MPI_Test(&barrier, &arrived, MPI_STATUS_IGNORE);
  }
  return arrived != 0;
}

/// Nearly every failure reaches all ranks, and rank 0 reports it. A rank that failed alone must end
/// the job itself, or the others would wait for it for ever.
int fail(MPI_Comm failures, int status, std::string_view message) {
  const bool together = all_ranks_arrive_soon(failures);
  if (is_rank_0() || !together) fmt::print(stderr, "xorcube: {}\n", message);
  if (!together) MPI_Abort(MPI_COMM_WORLD, status);
  return status;
}

int status_of_run(const std::vector<std::string>& words, MPI_Comm failures) {
  std::string help_topic = "xorcube";
  try {
    run(words, help_topic);
    return 0;
  } catch (const UsageError& error) {
    return fail(failures, usage_status,
                fmt::format("{}; see '{} --help'", error.what(), help_topic));
  } catch (const std::bad_alloc&) {
    return fail(failures, failure_status, "out of memory");
  } catch (const std::exception& error) {
    return fail(failures, failure_status, error.what());
  }
}

}  // namespace
}  // namespace xorcube::cli

int main(int argc, char** argv) {
  xorcube::cli::trim_open_mpi();
  // Passing `ulimit -f` is then a failure like any other, and leaves no draft behind.
  std::signal(SIGXFSZ, SIG_IGN);
  MPI_Init(&argc, &argv);
  // Ranks that fail meet here, where no collective of the other ranks can match theirs.
  MPI_Comm failures = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failures);
  const int status = xorcube::cli::status_of_run({argv + 1, argv + argc}, failures);
  MPI_Comm_free(&failures);
  MPI_Finalize();
  return status;
}
