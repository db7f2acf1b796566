#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <vector>

#include "preload/witness.hpp"

namespace xorcube::test {
namespace {

constexpr int gap = -1;

/// One of several ways to describe a block of `length` ints, which is even.
class Description {
 public:
  static constexpr int kinds = 7;

  Description(int kind, int length) : places_(length), extent_{length} {
    std::iota(places_.begin(), places_.end(), 0);
    const auto place_by = [&](auto place) {
      std::ranges::transform(places_, places_.begin(), place);
    };
    const int half = length / 2;
    constexpr MPI_Aint word = sizeof(int);
    if (kind == 0) {
      count = length;
      return;
    }
    if (kind == 1) {
      made_ = std::make_unique<Type>(MPI_Type_contiguous, length, MPI_INT);
    } else if (kind == 2) {
      made_ = std::make_unique<Type>(MPI_Type_vector, length, 1, 3, MPI_INT);
      place_by([](int i) { return 3 * i; });
      extent_ = 3 * length - 2;
    } else if (kind == 3) {
      made_ = std::make_unique<Type>(MPI_Type_create_resized, MPI_INT, 0, 2 * word);
      place_by([](int i) { return 2 * i; });
      count = length;
      extent_ = 2 * length;
    } else if (kind == 4) {
      // This and the next have no gaps, but are out of order.
      const std::array lengths{half, half};
      const std::array<MPI_Aint, 2> offsets{half * word, 0};
      const std::array<MPI_Datatype, 2> types{MPI_INT, MPI_INT};
      made_ = std::make_unique<Type>(MPI_Type_create_struct, 2, lengths.data(), offsets.data(),
                                     types.data());
      place_by([&](int i) { return (i + half) % length; });
    } else if (kind == 5) {
      const Type spread{MPI_Type_create_resized, MPI_INT, 0, 2 * word};
      const Type transposed{MPI_Type_create_hvector, 2, half, word, spread};
      made_ = std::make_unique<Type>(MPI_Type_create_resized, transposed, 0, length * word);
      place_by([&](int i) { return i % half * 2 + i / half; });
    } else {
      const std::array offset{1};
      made_ =
          std::make_unique<Type>(MPI_Type_create_indexed_block, 1, length, offset.data(), MPI_INT);
      place_by([](int i) { return i + 1; });
    }
    type = *made_;
  }

  /// `value(block, index)` in its place, and `gap` everywhere else.
  template <class Value>
  std::vector<int> lay_out(int blocks, Value value) const {
    std::vector<int> memory(blocks * extent_ + 1, gap);
    for (int block = 0; block < blocks; ++block) {
      for (int i = 0; i < std::ssize(places_); ++i)
        memory[block * extent_ + places_[i]] = value(block, i);
    }
    return memory;
  }

  MPI_Datatype type = MPI_INT;
  int count = 1;

 private:
  std::unique_ptr<Type> made_;
  std::vector<int> places_;
  int extent_;
};

int value_of(int from, int to, int index) { return (index * 16 + from) * 16 + to; }

void check_moves(const Description& sent, const Description& received, bool in_place, int root) {
  const int rank = rank_in();
  const int size = size_of();
  MPI_Comm world = MPI_COMM_WORLD;
  const auto blank = [](int, int) { return 0; };

  const auto news = [&](int, int i) { return value_of(root, 0, i); };
  std::vector<int> out = rank == root ? received.lay_out(1, news) : received.lay_out(1, blank);
  EXPECT_TAKEN(MPI_Bcast(out.data(), received.count, received.type, root, world));
  EXPECT_TRUE(out == received.lay_out(1, news));

  // In place, the arguments that describe the input are not looked at.
  const int in_count = in_place ? -1 : sent.count;
  MPI_Datatype in_type = in_place ? MPI_DATATYPE_NULL : sent.type;
  std::vector<int> in = sent.lay_out(1, [&](int, int i) { return value_of(rank, 0, i); });
  out = received.lay_out(
      size, [&](int from, int i) { return in_place && from == rank ? value_of(rank, 0, i) : 0; });
  EXPECT_TAKEN(MPI_Allgather(in_place ? MPI_IN_PLACE : in.data(), in_count, in_type, out.data(),
                             received.count, received.type, world));
  EXPECT_TRUE(out == received.lay_out(size, [](int from, int i) { return value_of(from, 0, i); }));

  const auto outgoing = [&](int to, int i) { return value_of(rank, to, i); };
  in = sent.lay_out(size, outgoing);
  out = in_place ? received.lay_out(size, outgoing) : received.lay_out(size, blank);
  EXPECT_TAKEN(MPI_Alltoall(in_place ? MPI_IN_PLACE : in.data(), in_count, in_type, out.data(),
                            received.count, received.type, world));
  EXPECT_TRUE(out ==
              received.lay_out(size, [&](int from, int i) { return value_of(from, rank, i); }));
}

// Types come and go here, so their handles are recycled too.
TEST(Moves, TakeAnyMixOfDatatypesWithOneSignature) {
  EXPECT_TRUE(rc::check([] {
    const auto any = [](int limit) { return *rc::gen::resize(100, rc::gen::inRange(0, limit)); };
    const int length = 2 + 2 * any(any(3) == 0 ? 3000 : 20);
    const int first_kind = any(Description::kinds);
    const int step = any(Description::kinds);
    const Description sent{(first_kind + rank_in()) % Description::kinds, length};
    const Description received{(any(Description::kinds) + step * rank_in()) % Description::kinds,
                               length};
    check_moves(sent, received, any(2) == 0, any(size_of()));
  }));
}

TEST(Moves, BroadcastManyIntsIntoOneStridedType) {
  const Description own{rank_in() == 0 ? 0 : 2, 100'000};
  const auto counting = [](int, int i) { return i; };
  std::vector<int> data = own.lay_out(1, [](int, int i) { return rank_in() == 0 ? i : 0; });
  EXPECT_TAKEN(MPI_Bcast(data.data(), own.count, own.type, 0, MPI_COMM_WORLD));
  EXPECT_TRUE(data == own.lay_out(1, counting));
}

TEST(Moves, TakeAbsoluteAddressesFromBottom) {
  // The compiler cannot know that the call reaches these.
  volatile double real = rank_in() == 0 ? 2.5 : 0;
  volatile char letter = rank_in() == 0 ? 'x' : ' ';
  std::array<MPI_Aint, 2> addresses{};
  MPI_Get_address(const_cast<double*>(&real), addresses.data());
  MPI_Get_address(const_cast<char*>(&letter), &addresses[1]);
  const std::array lengths{1, 1};
  const std::array<MPI_Datatype, 2> types{MPI_DOUBLE, MPI_CHAR};
  const Type both{MPI_Type_create_struct, 2, lengths.data(), addresses.data(), types.data()};
  EXPECT_TAKEN(MPI_Bcast(MPI_BOTTOM, 1, both, 0, MPI_COMM_WORLD));
  EXPECT_TRUE(real == 2.5 && letter == 'x');
}

TEST(Moves, PassOnEmptyCallsHoweverTheyAreEmpty) {
  const Type nothing{MPI_Type_contiguous, 0, MPI_INT};
  int unused = 0;
  const bool is_odd = rank_in() % 2 != 0;
  EXPECT_PASSED_ON(
      MPI_Bcast(&unused, is_odd ? 0 : 5, is_odd ? MPI_INT : nothing, 0, MPI_COMM_SELF));
  EXPECT_PASSED_ON(MPI_Bcast(nullptr, 0, MPI_INT, 0, MPI_COMM_WORLD));
  EXPECT_PASSED_ON(MPI_Allgather(nullptr, 0, MPI_INT, nullptr, 0, MPI_INT, MPI_COMM_WORLD));
}

#ifdef OPEN_MPI
// The standard forbids these two, but Open MPI runs them, and they differ from rank to rank.

TEST(Moves, GatherFromWithinTheOutput) {
  std::vector<int> all(size_of(), gap);
  all[rank_in()] = rank_in();
  EXPECT_TAKEN(MPI_Allgather(&all[rank_in()], 1, MPI_INT, all.data(), 1, MPI_INT, MPI_COMM_WORLD));
  for (int rank = 0; rank < size_of(); ++rank) EXPECT_EQ(all[rank], rank);
}

TEST(Moves, GatherAShortLastBlock) {
  const std::array own{rank_in(), rank_in()};
  std::vector<int> all(2 * size_of(), gap);
  const int count = rank_in() == size_of() - 1 ? 1 : 2;
  EXPECT_TAKEN(MPI_Allgather(own.data(), count, MPI_INT, all.data(), 2, MPI_INT, MPI_COMM_WORLD));
  for (int i = 0; i < std::ssize(all); ++i)
    EXPECT_EQ(all[i], i + 1 < std::ssize(all) ? i / 2 : gap);
}
#endif

}  // namespace
}  // namespace xorcube::test
