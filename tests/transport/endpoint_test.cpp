// The shared-memory protocol, with threads in place of ranks.
#include "transport/endpoint.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "support/error_message.hpp"

namespace xorcube::shm {
namespace {

class Node {
 public:
  explicit Node(Layout layout) : memory_(layout.segment_bytes() / sizeof(Slot)) {
    std::vector<int> ranks(layout.ranks);
    std::iota(ranks.begin(), ranks.end(), 0);
    endpoints.reserve(ranks.size());
    for (const int rank : ranks) {
      endpoints.emplace_back(reinterpret_cast<std::byte*>(memory_.data()), layout, ranks, rank);
    }
  }

  std::vector<Endpoint> endpoints;

 private:
  std::vector<Slot> memory_;
};

std::vector<std::byte> message_for(int sender, Stamp number) {
  constexpr std::size_t element_size = 3;
  std::minstd_rand random{number + 1};
  random.discard(2);
  const std::size_t longest = std::size_t{1} << random() % 13;
  std::vector<std::byte> message(random() % longest * element_size);
  for (std::byte& byte : message) byte = static_cast<std::byte>(random() + sender);
  return message;
}

TEST(Endpoint, DeliversWholeElementsInOrderThroughATinyPool) {
  constexpr int ranks = 3;
  Node node{{.ranks = ranks, .chunk_bytes = 1024, .pool_bytes = 4096}};
  const auto run = [&](int rank) {
    Endpoint& endpoint = node.endpoints[rank];
    for (Stamp number = 0; number < 1500; ++number) {
      const int distance = 1 + static_cast<int>(number % 2);
      Peer& to = endpoint.peer((rank + distance) % ranks);
      Peer& from = endpoint.peer((rank + ranks - distance) % ranks);
      const std::vector<std::byte> outgoing = message_for(rank, number);
      std::vector<std::byte> arrived;
      std::size_t done = 0;
      for (bool sent = false, received = false; !sent || !received; std::this_thread::yield()) {
        while (!sent && endpoint.push(to, number, outgoing, done, 3, number % 3 != 0))
          sent = done == outgoing.size();
        const Slot* slot = received ? nullptr : endpoint.peek(from, number, outgoing.size());
        if (slot == nullptr) continue;
        const auto piece = endpoint.contents(*slot);
        EXPECT_EQ(piece.size() % 3, 0U);
        arrived.insert(arrived.end(), piece.begin(), piece.end());
        endpoint.pop(from, outgoing.size());
        received = arrived.size() == outgoing.size();
      }
      EXPECT_TRUE(arrived == message_for(from.rank, number));
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) threads.emplace_back(run, rank);
}

TEST(Endpoint, AShuttleBelongsToItsLatestReceiver) {
  Node node{{2}};
  Endpoint& giver = node.endpoints[0];
  Endpoint& taker = node.endpoints[1];
  const std::vector first(300, std::byte{1});
  const std::vector second(500, std::byte{2});
  for (int i = 0; i <= Layout::shuttles; ++i) {
    EXPECT_EQ(giver.has_shuttle(), i < Layout::shuttles);
    std::size_t done = 0;
    ASSERT_TRUE(giver.push(giver.peer(1), 7, first, done, 1, true));
  }

  const Slot& arrived = *taker.peek(taker.peer(0), 7, first.size());
  const std::byte* const shuttle = taker.contents(arrived).data();
  const auto refill = [&](std::span<std::byte> contents, std::span<const std::byte> next) {
    EXPECT_TRUE(std::ranges::equal(contents, first));
    std::ranges::copy(next, contents.data());
  };
  std::size_t done = 0;
  ASSERT_TRUE(taker.pass_on(taker.peer(0), arrived, refill, taker.peer(0), 7, second, done, 1));

  const auto answer = giver.contents(*giver.peek(giver.peer(1), 7, second.size()));
  EXPECT_EQ(answer.data(), shuttle);
  EXPECT_TRUE(std::ranges::equal(answer, second));
  giver.pop(giver.peer(1), second.size());
  EXPECT_TRUE(giver.has_shuttle());
}

// Or it would fail when that peer, with its part done, destroyed its cube.
TEST(Endpoint, ARankThatSentByShuttleNoLongerWaitsForItsPool) {
  Node node{{.ranks = 3, .chunk_bytes = 1024, .pool_bytes = 4096}};
  Endpoint& sender = node.endpoints[0];
  const std::vector message(1000, std::byte{1});
  const auto push = [&](int from, int to, bool is_answered) {
    std::size_t done = 0;
    Endpoint& endpoint = node.endpoints[from];
    return endpoint.push(endpoint.peer(to), 7, message, done, 1, is_answered);
  };
  while (push(0, 2, false)) {
  }
  EXPECT_EQ(sender.holder_of_pool(), &sender.peer(2));
  ASSERT_TRUE(push(0, 1, true));
  EXPECT_EQ(sender.holder_of_pool(), nullptr);

  ASSERT_FALSE(push(0, 1, false));
  ASSERT_TRUE(push(1, 0, true));
  Peer& partner = sender.peer(1);
  const auto refill = [](std::span<std::byte>, std::span<const std::byte>) {};
  std::size_t done = 0;
  ASSERT_TRUE(sender.pass_on(partner, *sender.peek(partner, 7, message.size()), refill, partner, 7,
                             message, done, 1));
  EXPECT_EQ(sender.holder_of_pool(), nullptr);
}

TEST(Endpoint, AFullMailboxWaitsForCredit) {
  const Layout layout{2};
  Node node{layout};
  std::size_t done = 0;
  const auto push = [&] {
    return node.endpoints[0].push(node.endpoints[0].peer(1), 7, {}, done, 1);
  };
  for (std::uint32_t i = 0; i < layout.slots(); ++i) ASSERT_TRUE(push());
  EXPECT_FALSE(push());

  Peer& from = node.endpoints[1].peer(0);
  EXPECT_TRUE(test::fails_with("another call", [&] { node.endpoints[1].peek(from, 8, 0); }));
  EXPECT_TRUE(test::fails_with("expected 4 bytes", [&] { node.endpoints[1].peek(from, 7, 4); }));
  for (std::uint32_t i = 0; i < layout.slots() / 4; ++i) node.endpoints[1].pop(from, 0);
  EXPECT_TRUE(push());
}

TEST(Layout, ARankOwnsAtMostOneMebibyte) {
  for (int ranks = 2; ranks <= 256; ++ranks) EXPECT_LE(Layout{ranks}.region_bytes(), 1U << 20);
}

}  // namespace
}  // namespace xorcube::shm
