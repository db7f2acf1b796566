// Times a collective on doubles beside MPI's own, at a range of sizes.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "benchmark.hpp"
#include "race.hpp"

namespace xorcube::bench {

/// Bytes per rank; for alltoall and reduce_scatter, per peer.
inline constexpr std::array<std::size_t, 7> grid{8,        128,     1 << 10, 8 << 10,
                                                 64 << 10, 1 << 20, 16 << 20};
inline constexpr std::array<std::size_t, 6> between_grid{40, 400, 3000, 21'000, 270'000, 4'100'000};

inline constexpr std::array<std::string_view, 9> grid_operations{
    "allreduce", "reduce",    "broadcast", "scan",          "exscan",
    "shift",     "allgather", "alltoall",  "reduce_scatter"};

/// Short calls run back to back. Before each longer one, `rewrite` puts the input in the state that
/// a program would have left it in.
Method method_for(const Cube& cube, std::size_t bytes, std::function<void()> rewrite);

/// MPI's collectives. The defaults are the library's own, whatever is preloaded.
struct MpiCalls {
  decltype(&MPI_Allreduce) allreduce = PMPI_Allreduce;
  decltype(&MPI_Reduce) reduce = PMPI_Reduce;
  decltype(&MPI_Bcast) broadcast = PMPI_Bcast;
  decltype(&MPI_Scan) scan = PMPI_Scan;
  decltype(&MPI_Exscan) exscan = PMPI_Exscan;
  decltype(&MPI_Allgather) allgather = PMPI_Allgather;
  decltype(&MPI_Alltoall) alltoall = PMPI_Alltoall;
  decltype(&MPI_Reduce_scatter_block) reduce_scatter = PMPI_Reduce_scatter_block;
};

/// One operation at one size: the two contenders, and the check of xorcube's result.
class Match {
 public:
  Match(Cube& cube, std::string_view operation, std::size_t bytes);
  Match(const Match&) = delete;
  Match& operator=(const Match&) = delete;

  Contender ours(Options options = {});
  Contender mpi(const MpiCalls& calls = {});
  Method method();
  /// Makes a call, and throws on all ranks unless its result is right.
  void check(const Contender& contender);

  std::span<double> input() { return in_; }
  std::span<double> output() { return out_; }

 private:
  template <class Use>
  Contender with_calls(Options options, const MpiCalls& mpi, Use use);
  void rewrite();
  double expected(std::size_t index, int root) const;

  Cube& cube_;
  std::string_view operation_;
  std::size_t count_;
  std::vector<double> in_;
  std::vector<double> out_;
};

/// Times the cube's calls, or the preload's if they are given.
std::vector<Cell> time_against_mpi(Cube& cube, std::string_view operation,
                                   std::span<const std::size_t> sizes,
                                   const MpiCalls* preloaded = nullptr);

}  // namespace xorcube::bench
