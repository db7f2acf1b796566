#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include <xorcube/fft.hpp>
#include <xorcube/redistribute.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"

#ifdef XORCUBE_HAS_FFTW_MPI
#include <fftw3-mpi.h>
#endif

namespace xorcube::bench {
namespace {

#ifdef XORCUBE_HAS_FFTW_MPI

using Complex = std::complex<double>;

/// FFTW-MPI's forward transform in natural order, in the blocks that it dictates.
class Peer {
 public:
  Peer(std::ptrdiff_t length, Planning planning) {
    const unsigned flags = planning == Planning::measure ? FFTW_MEASURE : FFTW_ESTIMATE;
    std::ptrdiff_t start = 0;
    const std::ptrdiff_t room = fftw_mpi_local_size_1d(length, MPI_COMM_WORLD, FFTW_FORWARD, flags,
                                                       &in_count_, &start, &out_count_, &start);
    in_.reset(fftw_alloc_complex(room + 1));
    out_.reset(fftw_alloc_complex(room + 1));
    plan_.reset(
        fftw_mpi_plan_dft_1d(length, in_.get(), out_.get(), MPI_COMM_WORLD, FFTW_FORWARD, flags));
    if (!plan_) throw Error{fmt::format("FFTW-MPI has no plan for {} points", length)};
  }

  std::span<Complex> in() const { return numbers(in_, in_count_); }
  std::span<Complex> out() const { return numbers(out_, out_count_); }
  void run() const { fftw_execute(plan_.get()); }

 private:
  using Memory = std::unique_ptr<fftw_complex, void (*)(void*)>;

  static std::span<Complex> numbers(const Memory& memory, std::size_t count) {
    return {reinterpret_cast<Complex*>(memory.get()), count};
  }

  std::ptrdiff_t in_count_ = 0, out_count_ = 0;
  Memory in_{nullptr, fftw_free}, out_{nullptr, fftw_free};
  std::unique_ptr<fftw_plan_s, void (*)(fftw_plan)> plan_{nullptr, fftw_destroy_plan};
};

bool nearly_equal(std::span<const Complex> a, std::span<const Complex> b) {
  double error = 0, norm = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    error += std::norm(a[i] - b[i]);
    norm += std::norm(b[i]);
  }
  return error <= 1e-28 * norm;
}

/// xorcube has even blocks in plain vectors.
Cell measure(Cube& cube, std::size_t length, Planning planning) {
  const std::size_t block = even_share(cube, cube.rank() == 0 ? length : 0);
  const std::vector<double> parts = random_block<double>(2 * block, -1, 1, cube.rank());
  const std::span given{reinterpret_cast<const Complex*>(parts.data()), block};
  std::vector<Complex> in(block), out(block);

  const Peer peer{static_cast<std::ptrdiff_t>(length), planning};
  Fft<double> plan{cube, block, {.planning = planning}};
  std::ranges::copy(given, in.begin());
  redistribute(cube, given, peer.in());

  Method method = method_for_length(8 * block);
  if (length > 1 << 21) method.batches = 5;
  const auto seconds =
      race({contender([&](int) { plan.forward(in, out); }), contender([&](int) { peer.run(); })},
           method);

  redistribute(cube, peer.out(), in);
  const std::string work = fmt::format("{} points, {}", length, plan.algorithm());
  require_correct(cube, nearly_equal(out, in), work);
  return {work, block * sizeof(Complex), "FFTW-MPI", seconds[0], seconds[1]};
}

/// What FFTW measures is kept for the next run in the file that XORCUBE_FFTW_WISDOM names, if any.
Results compare(Cube& cube, std::span<const std::size_t> lengths, Planning planning) {
  const bool keeps_wisdom = planning == Planning::measure && cube.rank() == 0;
  const char* const file = keeps_wisdom ? std::getenv("XORCUBE_FFTW_WISDOM") : nullptr;
  fftw_mpi_init();
  if (file != nullptr) fftw_import_wisdom_from_filename(file);
  fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD);

  Results results;
  for (const std::size_t length : lengths) {
    results.cells.push_back(measure(cube, length, planning));
    fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
    if (file != nullptr) fftw_export_wisdom_to_filename(file);
  }
  // Even an estimated plan would use it.
  fftw_forget_wisdom();
  results.targets = {{"mean speed-up", mean_speedup(results.cells), Target::Bound::at_least, 2},
                     {"lowest speed-up", worst_speedup(results.cells), Target::Bound::at_least, 1}};
  return results;
}

#else

Results compare(Cube&, std::span<const std::size_t>, Planning) {
  return {.skipped = {"FFTW-MPI, for this MPI library, was not found when this was built"}};
}

#endif

template <Planning Effort>
Results powers_of_two(Cube& cube) {
  std::vector<std::size_t> lengths;
  for (int bits = 12; bits <= 24; bits += Effort == Planning::measure ? 2 : 1) {
    lengths.push_back(std::size_t{1} << bits);
  }
  return compare(cube, lengths, Effort);
}

/// Smooth, odd, with a large factor, and prime.
Results other_lengths(Cube& cube) {
  constexpr std::array<std::size_t, 8> lengths{6000,      44'100,    177'147, 1'000'000,
                                               5'400'000, 1'000'002, 10'007,  1'000'003};
  return compare(cube, lengths, Planning::estimate);
}

const Registration estimated{
    {"fft", "complex transforms with estimated plans", powers_of_two<Planning::estimate>}};
const Registration measured{{"fft-measured", "the same with measured plans, which takes minutes",
                             powers_of_two<Planning::measure>}};
const Registration odd{{"fft-odd", "the same for other lengths, primes among them", other_lengths}};

}  // namespace
}  // namespace xorcube::bench
