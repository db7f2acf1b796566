// Holds the sorts to their bound on memory, by the high-water mark that Linux keeps.
#include <gtest/gtest.h>
#include <malloc.h>

#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include <xorcube/sort.hpp>

#include "arrays.hpp"

namespace xorcube {
namespace {

double peak_bytes() {
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

/// How far a second run of `work` raises it. The first touches the transport's own buffers.
double peak_of(const std::function<void()>& work) {
  work();
  malloc_trim(0);
  std::ofstream{"/proc/self/clear_refs"} << "5";
  const double before = peak_bytes();
  work();
  return peak_bytes() - before;
}

class SortMemory : public testing::Test {
 protected:
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  void SetUp() override { GTEST_SKIP() << "a sanitiser holds on to freed memory"; }
#endif

  Cube cube{MPI_COMM_WORLD};
};

TEST_F(SortMemory, NumbersTakeLittleMoreThanTheLargestBlock) {
  if (cube.size() != 3) return;
  constexpr std::size_t largest = 1 << 20;
  for (const std::size_t others : {largest, largest * 2 / 3, std::size_t{0}}) {
    for (const Options options : {Options{}, Options{"bitonic"}, Options{"splitters"}}) {
      std::vector<double> block(cube.rank() == 1 ? largest : others);
      const auto sort_afresh = [&] {
        for (std::size_t i = 0; i < block.size(); ++i) block[i] = i % 2 ? test::nan : -cube.rank();
        stable_sort(cube, block, options);
      };
      EXPECT_LE(peak_of(sort_afresh), 1.1 * 8 * largest + (1 << 20))
          << options.algorithm << " beside blocks of " << others;
    }
  }
}

TEST_F(SortMemory, EqualBlocksSortInPlaceByBitonic) {
  if (cube.size() != 2) return;
  const auto keys = test::random_numbers<std::int64_t>(1 << 20);
  std::vector<test::Record> block = test::records_of(keys);
  const double taken = peak_of([&] {
    for (std::size_t i = 0; i < block.size(); ++i) block[i].key = static_cast<double>(keys[i]);
    stable_sort(cube, block, {}, &test::Record::key, {"bitonic"});
  });
  EXPECT_LE(taken, 16 * (1 << 20) / 15 + (1 << 20));
}

}  // namespace
}  // namespace xorcube
