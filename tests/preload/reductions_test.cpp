#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "preload/witness.hpp"

namespace xorcube::test {
namespace {

/// A reduction with its type erased, so that the checks compile once.
struct Case {
  MPI_Datatype type;
  MPI_Op op;
  std::size_t extent;
  /// Each writes an element's data, and leaves its padding alone.
  std::function<void(std::byte* element, int rank, int index)> make;
  std::function<void(std::byte* element, int ranks, int index)> fold;
  std::function<bool(const std::byte*, const std::byte*)> equal;
};

template <class T, class Make, class Op>
Case case_of(MPI_Datatype type, MPI_Op op, Make make, Op serial) {
  const auto fold = [=](std::byte* element, int ranks, int index) {
    T total = static_cast<T>(make(0, index));
    for (int rank = 1; rank < ranks; ++rank) {
      total = static_cast<T>(serial(total, static_cast<T>(make(rank, index))));
    }
    *reinterpret_cast<T*>(element) = total;
  };
  return {type,
          op,
          sizeof(T),
          [=](std::byte* element, int rank, int index) {
            *reinterpret_cast<T*>(element) = static_cast<T>(make(rank, index));
          },
          fold,
          [](const std::byte* a, const std::byte* b) {
            return *reinterpret_cast<const T*>(a) == *reinterpret_cast<const T*>(b);
          }};
}

void check_calls(const Case& test, int count, bool in_place) {
  const int rank = rank_in();
  const int size = size_of();
  constexpr std::byte untouched{0x5a};
  std::vector<std::byte> in(test.extent * count * size);
  for (int i = 0; i < count * size; ++i) test.make(&in[i * test.extent], rank, i);
  std::vector<std::byte> out;
  std::vector<std::byte> expected(test.extent);
  const void* const from = in_place ? MPI_IN_PLACE : in.data();

  const auto reset = [&] { out = in_place ? in : std::vector(in.size(), untouched); };
  const auto expect_fold = [&](const char* call, int ranks, int first) {
    for (int i = 0; i < count; ++i) {
      test.fold(expected.data(), ranks, first + i);
      ASSERT_TRUE(test.equal(&out[i * test.extent], expected.data()))
          << call << " of " << count << (in_place ? " in place" : "") << ", element " << i;
    }
    reset();
  };
  const auto expect_untouched = [&] {
    EXPECT_TRUE(out == (in_place ? in : std::vector(in.size(), untouched)));
  };

  reset();
  MPI_Comm world = MPI_COMM_WORLD;
  EXPECT_TAKEN(MPI_Allreduce(from, out.data(), count, test.type, test.op, world));
  expect_fold("allreduce", size, 0);
  EXPECT_TAKEN(MPI_Scan(from, out.data(), count, test.type, test.op, world));
  expect_fold("scan", rank + 1, 0);
  EXPECT_TAKEN(MPI_Exscan(from, out.data(), count, test.type, test.op, world));
  rank == 0 ? expect_untouched() : expect_fold("exscan", rank, 0);
  EXPECT_TAKEN(MPI_Reduce_scatter_block(from, out.data(), count, test.type, test.op, world));
  expect_fold("reduce_scatter", size, rank * count);
  const int root = count % size;
  EXPECT_TAKEN(MPI_Reduce(rank == root ? from : in.data(), out.data(), count, test.type, test.op,
                          root, world));
  rank == root ? expect_fold("reduce", size, 0) : expect_untouched();
}

void check(const Case& test, std::initializer_list<int> counts = {1, 37}) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Type_get_name(test.type, name.data(), &length);
  SCOPED_TRACE(name.data());
  for (const int count : counts) {
    for (const bool in_place : {false, true}) check_calls(test, count, in_place);
  }
}

/// From −2 to 2, so that sums and products are exact in any order and any type.
int small(int rank, int index) { return (rank * 7 + index * 3 + rank * index) % 5 - 2; }

const auto smaller = [](auto a, auto b) { return b < a ? b : a; };
const auto larger = [](auto a, auto b) { return a < b ? b : a; };

template <class T>
void check_signs_and_width(MPI_Datatype type) {
  check(case_of<T>(type, MPI_SUM, small, std::plus{}), {37});
  check(case_of<T>(type, MPI_MIN, small, smaller), {37});
}

TEST(Reductions, KnowTheSignAndWidthOfEveryNumber) {
  check_signs_and_width<std::int8_t>(MPI_SIGNED_CHAR);
  check_signs_and_width<std::uint8_t>(MPI_UINT8_T);
  check_signs_and_width<short>(MPI_SHORT);
  check_signs_and_width<unsigned>(MPI_UNSIGNED);
  check_signs_and_width<int>(MPI_INTEGER);
  check_signs_and_width<long>(MPI_LONG);
  check_signs_and_width<long>(MPI_AINT);
  check_signs_and_width<unsigned long>(MPI_UNSIGNED_LONG);
  check_signs_and_width<float>(MPI_FLOAT);
  check_signs_and_width<float>(MPI_REAL);
  check_signs_and_width<double>(MPI_DOUBLE_PRECISION);
  check_signs_and_width<long double>(MPI_LONG_DOUBLE);
  MPI_Datatype by_precision = MPI_DATATYPE_NULL;
  MPI_Type_create_f90_real(15, 300, &by_precision);
  check_signs_and_width<double>(by_precision);
}

TEST(Reductions, ApplyEveryPredefinedOperator) {
  check(case_of<double>(MPI_DOUBLE, MPI_SUM, small, std::plus{}), {1, 37, 9001});
  check(case_of<double>(MPI_DOUBLE, MPI_PROD, small, std::multiplies{}));
  check(case_of<int>(MPI_INT, MPI_MAX, small, larger));
  check(case_of<int>(MPI_INT, MPI_BAND, small, std::bit_and{}));
  check(case_of<int>(MPI_INT, MPI_BOR, small, std::bit_or{}));
  check(case_of<std::uint8_t>(MPI_BYTE, MPI_BXOR, small, std::bit_xor{}));
  check(case_of<int>(MPI_INT, MPI_LAND, small, std::logical_and{}));
  check(case_of<bool>(MPI_C_BOOL, MPI_LOR, small, std::logical_or{}));
  check(case_of<int>(MPI_INT, MPI_LXOR, small, [](int a, int b) { return (a != 0) != (b != 0); }));

  using Complex = std::complex<double>;
  const auto complex = [](int rank, int i) { return Complex(small(rank, i), small(i, rank)); };
  check(case_of<Complex>(MPI_C_DOUBLE_COMPLEX, MPI_SUM, complex, std::plus{}));
  check(case_of<Complex>(MPI_DOUBLE_COMPLEX, MPI_PROD, complex, std::multiplies{}));
}

template <class Value, class Index = int>
struct Located {
  bool operator==(const Located&) const = default;
  Value value;
  Index index;
};

template <class Value, class Index = int>
void check_locating(MPI_Datatype type) {
  using Pair = Located<Value, Index>;
  // Indices fall with the rank, so that the left operand must lose its ties.
  const auto make = [](int rank, int i) {
    return Pair{static_cast<Value>(small(rank, i)), static_cast<Index>(100 - rank)};
  };
  check(case_of<Pair>(type, MPI_MINLOC, make,
                      [](Pair a, Pair b) { return a.value < b.value ? a : b; }));
  check(case_of<Pair>(type, MPI_MAXLOC, make,
                      [](Pair a, Pair b) { return a.value > b.value ? a : b; }));
}

TEST(Reductions, LocateExtremesAndGiveTiesToTheLowestIndex) {
  check_locating<double>(MPI_DOUBLE_INT);
  check_locating<short>(MPI_SHORT_INT);
  check_locating<long double>(MPI_LONG_DOUBLE_INT);
  check_locating<int>(MPI_2INT);
  check_locating<double, double>(MPI_2DOUBLE_PRECISION);
}

TEST(Reductions, LeaveAloneWhatAProgramKeepsInThePaddingOfAPair) {
  struct Record {
    double value;
    int index;
    int other;
  };
  for (const int count : {1, 2}) {
    std::array<Record, 2> records{
        {{1.0 * rank_in(), rank_in(), 100 + rank_in()}, {0, 0, -rank_in()}}};
    EXPECT_TAKEN(MPI_Allreduce(MPI_IN_PLACE, records.data(), count, MPI_DOUBLE_INT, MPI_MAXLOC,
                               MPI_COMM_WORLD));
    EXPECT_EQ(records[0].index, size_of() - 1);
    EXPECT_EQ(records[0].other, 100 + rank_in());
    EXPECT_EQ(records[1].other, -rank_in());
  }
}

TEST(Reductions, FindANaNWhereverItIs) {
  for (int holder = 0; holder < size_of(); ++holder) {
    Located<double> own{rank_in() == holder ? std::numeric_limits<double>::quiet_NaN() : 1,
                        rank_in()};
    EXPECT_TAKEN(MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD));
    EXPECT_TRUE(std::isnan(own.value));
    EXPECT_EQ(own.index, holder);
    long double wide = rank_in() == holder ? own.value : 1;
    EXPECT_TAKEN(MPI_Allreduce(MPI_IN_PLACE, &wide, 1, MPI_LONG_DOUBLE, MPI_MIN, MPI_COMM_WORLD));
    EXPECT_TRUE(std::isnan(wide));
  }
}

/// x ↦ a·x + b, whose composition does not commute.
struct Affine {
  bool operator==(const Affine&) const = default;
  unsigned a;
  unsigned b;
  unsigned unused;
};

Affine compose(Affine first, Affine then) {
  return {first.a * then.a, then.a * first.b + then.b, 0};
}

/// For any type that is a whole number of maps.
void compose_all(void* left, void* right, int* count, MPI_Datatype* type) {
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  const std::span results{static_cast<Affine*>(right), *count * (bytes / sizeof(Affine))};
  const auto* first = static_cast<const Affine*>(left);
  for (Affine& then : results) then = compose(*first++, then);
}

Affine some_map(int rank, int index) { return {2U * (rank + index) + 3, 5U * rank + index, 0}; }

TEST(Reductions, ApplyAUsersOperatorInRankOrder) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(compose_all, 0, &op);
  const Type map{MPI_Type_contiguous, 3, MPI_UNSIGNED};
  check(case_of<Affine>(map, op, some_map, compose), {1, 37, 5003});

  // One element is longer than a chunk of shared memory.
  using Many = std::array<Affine, 3000>;
  const Type many{MPI_Type_contiguous, 3000, map};
  const auto make = [](int rank, int index) {
    Many maps{};
    maps.fill(some_map(rank, index));
    return maps;
  };
  const auto compose_many = [](Many first, const Many& then) {
    first.fill(compose(first[0], then[0]));
    return first;
  };
  check(case_of<Many>(many, op, make, compose_many), {2});
  MPI_Op_free(&op);
}

TEST(Reductions, FollowARecycledOperatorHandle) {
  MPI_User_function* const keep_right = [](void*, void*, int*, MPI_Datatype*) {};
  MPI_User_function* const keep_left = [](void* left, void* right, int* count, MPI_Datatype*) {
    std::memcpy(right, left, *count * sizeof(int));
  };
  for (int turn = 0; turn < 6; ++turn) {
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(turn % 2 == 0 ? keep_left : keep_right, 0, &op);
    int kept = rank_in();
    EXPECT_TAKEN(MPI_Allreduce(MPI_IN_PLACE, &kept, 1, MPI_INT, op, MPI_COMM_WORLD));
    EXPECT_EQ(kept, turn % 2 == 0 ? 0 : size_of() - 1);
    MPI_Op_free(&op);
  }
}

TEST(Reductions, GiveTheSameBitsAtEveryLengthAndRoot) {
  const std::vector<double> in(70'000, 1 / (3.0 + rank_in()) * std::pow(-7, rank_in() % 5));
  std::vector<double> out(in.size());
  double single = 0;
  MPI_Allreduce(in.data(), &single, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (const int count : {700, 70'000}) {
    const int root = count % size_of();
    MPI_Reduce(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, root, MPI_COMM_WORLD);
    EXPECT_TRUE(rank_in() != root || out[count - 1] == single);
    MPI_Allreduce(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(out[count / 2], single);
  }
}

TEST(Reductions, IgnoreBuffersThatAreNotSignificant) {
  const int one = 1;
  int total = 0;
  int* const on_first = rank_in() == 0 ? &total : nullptr;
  EXPECT_TAKEN(MPI_Reduce(&one, on_first, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD));
  EXPECT_EQ(total, rank_in() == 0 ? size_of() : 0);
  int* const on_others = rank_in() == 0 ? nullptr : &total;
  EXPECT_TAKEN(MPI_Exscan(&one, on_others, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
  EXPECT_EQ(total, rank_in() == 0 ? size_of() : rank_in());
}

TEST(Reductions, PassOnATypeWithGaps) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(
      [](void* left, void* right, int*, MPI_Datatype*) {
        for (const int i : {0, 2}) static_cast<int*>(right)[i] += static_cast<int*>(left)[i];
      },
      1, &op);
  const Type strided{MPI_Type_vector, 2, 1, 2, MPI_INT};
  std::array values{1, rank_in(), 2};
  EXPECT_PASSED_ON(MPI_Allreduce(MPI_IN_PLACE, values.data(), 1, strided, op, MPI_COMM_WORLD));
  EXPECT_EQ(values, (std::array{size_of(), rank_in(), 2 * size_of()}));
  MPI_Op_free(&op);
}

}  // namespace
}  // namespace xorcube::test
