// Where the elements of an array lie, and how they get from one such layout to another.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <xorcube/cube.hpp>

namespace xorcube {

/// Which indices of an array each rank holds.
class Layout {
 public:
  /// Blocks of the given sizes, starting at index `first`.
  explicit Layout(Counts counts, std::size_t first = 0);

  /// As many blocks of ⌈total / ranks⌉ as there are, then the remainder, then empty blocks.
  static Layout packed(std::size_t total, int ranks);

  /// Blocks whose sizes differ by at most one, the longer ones first.
  static Layout even(std::size_t total, int ranks);

  std::size_t begin(int rank) const { return starts_[rank]; }
  std::size_t end(int rank) const { return starts_[rank + 1]; }
  std::size_t count(int rank) const { return end(rank) - begin(rank); }
  std::size_t total() const { return starts_.back() - starts_.front(); }
  int owner(std::size_t index) const;

  /// For each rank that holds some of the indices in [begin, end), their place in that range.
  std::vector<Message> holders(std::size_t begin, std::size_t end) const;

  bool operator==(const Layout&) const = default;

 private:
  std::vector<std::size_t> starts_;
};

/// In bytes. Messages with one peer, which may be this rank, are in matching order.
struct Routes {
  std::vector<Message> sends;
  std::vector<Message> receives;
};

/// What `rank` sends and receives if each index of `from` moves up by `rotation`, around the end.
/// `rotation` is less than the total, or 0.
Routes find_routes(int rank, std::size_t element_size, const Layout& from, const Layout& to,
                   std::size_t rotation = 0);

/// Moves each element that both layouts hold from its place in `from` to its place in `to`.
void redistribute(Cube& cube, std::size_t element_size, const Layout& from, const void* in,
                  const Layout& to, void* out);

}  // namespace xorcube
