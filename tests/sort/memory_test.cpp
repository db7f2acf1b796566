// Holds the sorts to their bound on memory, by the high-water mark that Linux keeps.
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/resource.h>

#include <cstdint>
#include <fstream>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <xorcube/select.hpp>
#include <xorcube/sort.hpp>

#include "arrays.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

double status_bytes(std::string_view field) {
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != field) {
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
  const double before = status_bytes("VmHWM:");
  work();
  return status_bytes("VmHWM:") - before;
}

/// While it lives, this process can map only so many more bytes.
class Ration {
 public:
  explicit Ration(std::size_t bytes) {
    malloc_trim(0);
    getrlimit(RLIMIT_AS, &before_);
    const rlimit lower{static_cast<rlim_t>(status_bytes("VmSize:")) + bytes, before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &lower), 0);
  }
  Ration(const Ration&) = delete;
  Ration& operator=(const Ration&) = delete;
  ~Ration() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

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

/// In a sorted array, all that sifting keeps is on the same few ranks, time after time.
TEST_F(SortMemory, SelectionTakesLittleMoreThanTheLargestBlock) {
  if (cube.size() != 7) return;
  constexpr std::uint64_t count = 1 << 20;
  std::vector<std::uint64_t> block(count);
  std::iota(block.begin(), block.end(), count * cube.rank());
  std::vector<std::uint64_t> places;
  for (std::uint64_t i = 0; i <= 16; ++i) places.push_back(3 * count + i * count / 16);
  std::vector<std::uint64_t> found(places.size());
  EXPECT_LE(peak_of([&] { nth_elements(cube, block, places, found); }),
            1.1 * 8 * count + (1 << 20));
  EXPECT_EQ(found, places);
}

/// Quicksort asks for its buffers only once the numbers have become keys, whose bits differ.
TEST_F(SortMemory, AShortageOnOneRankFailsOnAllAndAltersNoNumber) {
  if (cube.size() != 2) return;
  std::vector<std::uint64_t> block(1 << 22);
  std::iota(block.begin(), block.end(), 0);
  const auto original = block;
  {
    std::optional<Ration> ration;
    if (cube.rank() == 1) ration.emplace(3 * 8 * block.size() / 2);
    EXPECT_TRUE(
        test::fails_with("out of memory", [&] { sort(cube, block, Options{"quicksort"}); }));
  }
  EXPECT_TRUE(block == original);
}

}  // namespace
}  // namespace xorcube
