#include <rapidcheck.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <fstream>
#include <iterator>
#include <numeric>
#include <sstream>

#include <xorcube/io.hpp>

#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube::io {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using test::fails_with;

/// Gives all ranks one empty folder.
class Files : public test::CubeTest {
 protected:
  Files() {
    if (cube.rank() == 0) fs::create_directory(folder);
    cube.barrier();
  }

  ~Files() override {
    cube.barrier();
    if (cube.rank() == 0) fs::remove_all(folder);
  }

  void put(const fs::path& path, const std::string& bytes) {
    cube.barrier();
    if (cube.rank() == 0) std::ofstream{path} << bytes;
    cube.barrier();
  }

  std::ptrdiff_t file_count() {
    cube.barrier();
    const auto count = std::distance(fs::directory_iterator{folder}, {});
    cube.barrier();
    return count;
  }

  /// Rank r's block of an uneven split, in which every third rank has nothing.
  template <class T>
  std::span<const T> uneven_block(const std::vector<T>& all) const {
    const auto start = [&](int rank) {
      return rank == cube.size() ? all.size() : all.size() * (rank - rank % 3 / 2) / cube.size();
    };
    return {all.data() + start(cube.rank()), all.data() + start(cube.rank() + 1)};
  }

  fs::path folder =
      fs::temp_directory_path() / ("xorcube-io-" + std::to_string(cube.allreduce(getpid(), min)));
  fs::path file = folder / "array.npy";
};

INSTANTIATE_TEST_SUITE_P(, Files, testing::Values(Transport::shm, Transport::mpi),
                         [](const auto& test) { return std::string{name_of(test.param)}; });

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream{path}.rdbuf();
  return text.str();
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// A version 1 file with a header of 128 bytes.
std::string npy(std::string dictionary, const std::string& data = "") {
  dictionary.resize(117, ' ');
  return "\x93NUMPY\1\0\x76\0"s + dictionary + '\n' + data;
}

std::string dictionary(const std::string& descr, const Shape& shape, bool fortran = false) {
  std::string extents;
  for (const std::uint64_t extent : shape) extents += std::to_string(extent) + ',';
  return "{'descr': '" + descr + "', 'fortran_order': " + (fortran ? "True" : "False") +
         ", 'shape': (" + extents + "), }";
}

template <class T>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// 0, 1, 2, … in row-major order, as a file in Fortran order holds them.
std::vector<std::int32_t> counting_column_major(const Shape& shape) {
  const std::size_t size = std::reduce(shape.begin(), shape.end(), 1UL, std::multiplies{});
  std::vector<std::int32_t> stored(size);
  for (std::size_t place = 0; place < size; ++place) {
    std::size_t rest = place;
    std::size_t index = 0;
    for (const std::uint64_t extent : shape) {
      index = index * extent + rest % extent;
      rest /= extent;
    }
    stored[place] = static_cast<std::int32_t>(index);
  }
  return stored;
}

/// Whether this rank's share is first, first + step, … from the start of the array.
template <class T>
bool counts_up(const Reader& reader, std::size_t first = 0, std::size_t step = 1) {
  std::size_t index = reader.share().first;
  return std::ranges::all_of(
      reader.read<T>(), [&](T value) { return value == static_cast<T>(first + step * index++); });
}

TEST_P(Files, UnevenBlocksThatSharePagesGiveTheBytesOfOneWriter) {
  const auto all = counting<double>(1001);
  write(cube, file, uneven_block(all));
  EXPECT_EQ(contents(file), npy(dictionary("<f8", {1001}), bytes_of(all)));
  EXPECT_EQ(file_count(), 1);
}

TEST_P(Files, SharesAreEvenAndInRankOrder) {
  for (const std::size_t size : {0, 1, 5, 1001}) {
    put(file, npy(dictionary("<i2", {size}), bytes_of(counting<std::int16_t>(size))));
    const Reader reader{cube, file};
    const Slice share = reader.share();
    EXPECT_EQ(share.first, cube.exscan(share.count, 0UL, std::plus{}));
    EXPECT_EQ(cube.allreduce(share.count, std::plus{}), size);
    EXPECT_LE(share.count - size / cube.size(), 1U);
    EXPECT_TRUE(counts_up<std::int16_t>(reader));
  }
}

TEST_P(Files, ConvertsInPiecesBothWays) {
  const auto all = counting<std::int32_t>(150'001);
  write(cube, file, uneven_block(all), {.type = Type::int64});
  const Reader reader{cube, file};
  EXPECT_EQ(reader.type(), Type::int64);
  EXPECT_TRUE(counts_up<double>(reader));
  EXPECT_TRUE(
      fails_with("holds int64, which does not fit in int32", [&] { reader.read<std::int32_t>(); }));
}

TEST_P(Files, ReadsFortranOrderOfAnyShape) {
  const auto reads_in_row_major_order = [&](const Shape& shape) {
    put(file, npy(dictionary("<i4", shape, true), bytes_of(counting_column_major(shape))));
    const Reader reader{cube, file};
    const bool as_stored = counts_up<std::int32_t>(reader);
    const bool widened = counts_up<double>(reader);
    return cube.allreduce(reader.shape() == shape && as_stored && widened, std::logical_and{});
  };
  // Larger than one read: tall, wide, and neither.
  for (const Shape& shape : {Shape{100'003, 3}, Shape{2, 150'001}, Shape{67, 71, 59}}) {
    EXPECT_TRUE(reads_in_row_major_order(shape));
  }
  EXPECT_TRUE(rc::check([&] {
    Shape shape(*rc::gen::resize(100, rc::gen::inRange(0, 5)));
    for (auto& extent : shape) extent = *rc::gen::resize(100, rc::gen::inRange(1, 7));
    RC_ASSERT(reads_in_row_major_order(shape));
  }));
}

TEST_P(Files, ReadsOneColumn) {
  for (const Shape& shape : {Shape{90'001, 3}, Shape{29, 5000}}) {
    const std::size_t columns = shape[1];
    for (const bool fortran : {false, true}) {
      const auto stored =
          fortran ? counting_column_major(shape) : counting<std::int32_t>(shape[0] * columns);
      put(file, npy(dictionary("<i4", shape, fortran), bytes_of(stored)));
      const Reader second{cube, file, {.column = "1"}};
      EXPECT_EQ(second.shape(), Shape{shape[0]});
      EXPECT_TRUE(counts_up<std::int32_t>(second, 1, columns));
      EXPECT_TRUE(counts_up<double>(Reader{cube, file, {.column = "-1"}}, columns - 1, columns));
    }
  }
  EXPECT_TRUE(fails_with("no column 5000: it has 5000", [&] { Reader(cube, file, {"5000"}); }));
  EXPECT_TRUE(fails_with("no column -5001", [&] { Reader(cube, file, {"-5001"}); }));
  EXPECT_TRUE(fails_with("no column named 'x'", [&] { Reader(cube, file, {"x"}); }));
}

TEST_P(Files, ReadsHeadersOfOtherWriters) {
  put(file, npy(R"({"shape":(1L, 2L),"fortran_order":False,"descr":">u2"})", "\0\0\0\1trailing"s));
  EXPECT_TRUE(counts_up<std::uint16_t>(Reader{cube, file}));
  put(file, npy(dictionary("|b1", {2}), "\0\xff"s));
  EXPECT_TRUE(counts_up<int>(Reader{cube, file}));
}

TEST_P(Files, ReachesPastFourGibibytes) {
  constexpr std::uint64_t size = (std::uint64_t{1} << 32) + 9;
  put(file, npy(dictionary("|u1", {size})));
  if (cube.rank() == 0) {
    fs::resize_file(file, 128 + size - 3);  // a hole, which takes no space
    std::ofstream{file, std::ios::app} << "\1\2\3";
  }
  cube.barrier();
  const Reader reader{cube, file};
  EXPECT_EQ(cube.allreduce(reader.share().count, std::plus{}), size);
  std::vector<int> last(4);
  reader.read(size - 4, last);
  EXPECT_EQ(last, counting<int>(4));
  EXPECT_TRUE(fails_with("too few", [&] { reader.read(size - 3, last); }));
}

TEST_P(Files, NamesWhatIsWrongWithAnInput) {
  EXPECT_TRUE(fails_with("array.npy: No such file", [&] { Reader(cube, file); }));
  EXPECT_TRUE(fails_with("not a regular file", [&] { Reader(cube, folder); }));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {"1,2,3\n", "not a .npy file"},
      {"\x93NUMPY\4\0\0\0"s, "version 4.0"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff"s, "the limit is"},
      {npy(dictionary("<f8", {0})).substr(0, 50), "ends within its header"},
      {npy(dictionary("<f8", {2, 3}), std::string(47, 'x')),
       "promises 2 x 3 elements, but it holds 5"},
      {npy(dictionary("<f8", {1UL << 32, 1UL << 32})), "is truncated"},
      {npy(dictionary("<i3", {0})), "an unknown type"},
      {npy("{'descr': '<f8', 'shape': ()}"), "damaged"},
      {npy("{'descr': '<f8', 'fortran_order': False, 'shape': (-1,)}"), "damaged"},
      {npy("{'descr': '<f8"), "damaged"}};
  for (const auto& [bytes, message] : cases) {
    put(file, bytes);
    EXPECT_TRUE(fails_with(message, [&] { Reader(cube, file); }));
  }
}

TEST_P(Files, NoticesAFileThatShrinks) {
  put(file, npy(dictionary("<f8", {100}), bytes_of(counting<double>(100))));
  const Reader reader{cube, file};
  if (cube.rank() == 0) fs::resize_file(file, 128 + 799);
  cube.barrier();
  EXPECT_TRUE(fails_with("has no byte 927", [&] { reader.read<double>(); }));
}

TEST_P(Files, OneRanksFailureIsAllRanks) {
  if (cube.size() == 1) GTEST_SKIP();
  const bool last = cube.rank() == cube.size() - 1;
  const fs::path other = folder / "other.npy";
  put(file, npy(dictionary("|u1", {2}), "ab"));
  EXPECT_TRUE(fails_with("(on rank " + std::to_string(cube.size() - 1) + "): No such file",
                         [&] { Reader(cube, last ? other : file); }));
  put(other, npy(dictionary("|u1", {3}), "abc"));
  EXPECT_TRUE(fails_with("not the same array", [&] { Reader(cube, last ? other : file); }));
  EXPECT_TRUE(fails_with("no memory", [&] { Block<double>(cube, last ? SIZE_MAX / 4 : 1); }));
}

TEST_P(Files, AFailedWriteLeavesTheEarlierFile) {
  put(file, "earlier");
  const auto all = counting<double>(20'000);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit short_of_the_end{all.size() * sizeof(double), usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  if (cube.rank() == cube.size() - 1) setrlimit(RLIMIT_FSIZE, &short_of_the_end);
  EXPECT_TRUE(fails_with("cannot write", [&] { write(cube, file, uneven_block(all)); }));
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_TRUE(fails_with("cannot have the shape (7)",
                         [&] { write(cube, file, uneven_block(all), {.shape = Shape{7}}); }));
  EXPECT_TRUE(fails_with("float64 cannot be stored as int8",
                         [&] { write(cube, file, all, {.type = Type::int8}); }));
  EXPECT_TRUE(fails_with("not a regular file", [&] { write(cube, folder, all); }));
  EXPECT_TRUE(fails_with("No such file", [&] { write(cube, folder / "no" / "a.npy", all); }));
  EXPECT_TRUE(fails_with("not as .csv", [&] { write(cube, folder / "a.csv", all); }));
  EXPECT_EQ(contents(file), "earlier");
  EXPECT_EQ(file_count(), 1);
}

TEST_P(Files, ReplacingKeepsLinksAndPermissions) {
  const fs::path link = folder / "link";
  constexpr auto permissions =
      fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  put(file, "earlier");
  if (cube.rank() == 0) {
    fs::permissions(file, permissions);
    fs::create_symlink(file.filename(), link);
  }
  write_text(cube, link, cube.rank() == 0 ? "later" : "");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(contents(file), "later");
  EXPECT_EQ(fs::status(file).permissions(), permissions);
}

TEST_P(Files, TakesNamesThatMpiWouldMisread) {
  const auto all = counting<float>(10);
  for (const fs::path& place : {folder / "run 12:30", folder / std::string(250, 'x')}) {
    if (cube.rank() == 0) fs::create_directory(place);
    write(cube, place / "a.npy", uneven_block(all));
    EXPECT_TRUE(counts_up<float>(Reader{cube, place / "a.npy"}));
  }
}

TEST_P(Files, PrintsInOrderOnRankZero) {
  const auto all = counting<std::int32_t>(140'000, -5);
  std::FILE* stream = cube.rank() == 0 ? std::fopen(file.c_str(), "w") : nullptr;
  print(cube, stream, uneven_block(all), {.shape = Shape{70'000, 2}});
  if (cube.rank() != 0) return;
  std::fclose(stream);
  std::string expected;
  for (const std::int32_t value : all)
    expected += std::to_string(value) + (value % 2 == 0 ? '\n' : ' ');
  EXPECT_TRUE(contents(file) == expected);
}

TEST_P(Files, ScatteredBlocksAreWrittenAndPrintedInOrder) {
  const auto all = counting<std::int32_t>(1000, 0);
  std::vector<std::int32_t> own;
  std::vector<Slice> places;
  for (std::size_t first = 0; first < all.size(); first += 25) {
    if (static_cast<int>(first * first / 625 % cube.size()) != cube.rank()) continue;
    own.insert(own.end(), &all[first], &all[first] + 25);
    places.push_back({first, 25});
  }
  write(cube, file, Elements{own}.scattered_to(places), {.type = Type::int64});
  std::vector<std::int64_t> stored(all.size());
  Reader{cube, file}.read(0, stored);
  EXPECT_TRUE(std::ranges::equal(stored, all));

  const fs::path text = folder / "text";
  std::FILE* stream = cube.rank() == 0 ? std::fopen(text.c_str(), "w") : nullptr;
  print(cube, stream, Elements{own}.scattered_to(places));
  if (cube.rank() == 0) {
    std::fclose(stream);
    std::ifstream lines{text};
    EXPECT_EQ(std::vector<std::int32_t>(std::istream_iterator<std::int32_t>{lines}, {}), all);
    ++places.front().first;
  }
  EXPECT_TRUE(fails_with("cover the array once",
                         [&] { write(cube, file, Elements{own}.scattered_to(places)); }));
}

TEST(Half, KeepsEveryBitThroughFloat) {
  for (unsigned bits = 0; bits <= 0xffff; ++bits) {
    ASSERT_EQ(Half::nearest(Half{static_cast<std::uint16_t>(bits)}.value()).bits, bits);
  }
}

TEST(Half, RoundsToNearestEven) {
  constexpr std::uint16_t largest = 0x7bff;
  for (std::uint16_t below = 0; below <= largest; ++below) {
    const auto above = static_cast<std::uint16_t>(below + 1);
    const double middle =
        (Half{below}.value() + (below == largest ? 65536.0 : Half{above}.value())) / 2;
    ASSERT_EQ(Half::nearest(std::nextafter(middle, 0)).bits, below);
    ASSERT_EQ(Half::nearest(middle).bits, below % 2 == 0 ? below : above);
    ASSERT_EQ(Half::nearest(std::nextafter(middle, 1e9)).bits, above);
  }
  EXPECT_EQ(Half{0x3c00}.value(), 1);
  EXPECT_EQ(Half{0x8001}.value(), -0x1p-24F);
  EXPECT_EQ(Half::nearest(-1e300).bits, 0xfc00);
}

}  // namespace
}  // namespace xorcube::io
