#include "array/sort/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <ranges>
#include <vector>

#include <xorcube/detail/sort_call.hpp>
#include <xorcube/together.hpp>

namespace xorcube::sorting {
namespace {

/// Null if there is none of that name.
const Algorithm* find_algorithm(std::string_view name) {
  if (name.empty()) return &algorithms.front();
  const auto* found = std::ranges::find(algorithms, name, &Algorithm::name);
  return found == algorithms.end() ? nullptr : found;
}

/// What must be the same on all ranks, or their messages would not match.
struct Signature {
  std::size_t element_size;
  std::size_t key_size;
  std::uint32_t variant;

  bool operator==(const Signature&) const = default;
};

Layout agree_on_layout(Cube& cube, std::size_t count, Signature signature) {
  struct Entry {
    std::size_t count;
    Signature signature;
  };
  std::vector<Entry> entries(cube.size());
  cube.allgather(std::array{Entry{count, signature}}, entries);

  std::vector<std::size_t> counts(cube.size());
  for (int rank = 0; rank < cube.size(); ++rank) {
    if (entries[rank].signature != entries[0].signature) {
      throw Error{fmt::format(
          "sort: ranks 0 and {} differ in the element type, the order or stability", rank)};
    }
    counts[rank] = entries[rank].count;
  }
  return Layout{counts};
}

/// Records may ask for more alignment than a Scratch has.
KeySpan reserve_keys(Scratch& memory, std::size_t count, const detail::Ordering::Sizes& sizes) {
  std::size_t space = count * sizes.key + sizes.alignment;
  void* start = memory.reserve(space);
  std::align(sizes.alignment, count * sizes.key, start, space);
  return {static_cast<std::byte*>(start), count, sizes.key};
}

}  // namespace

Job::Job(Cube& cube, std::span<std::byte> data, const detail::Ordering& ordering,
         std::uint32_t variant, Options options)
    : cube_{cube},
      data_{data},
      ordering_{ordering},
      sizes_{ordering.sizes()},
      algorithm_{find_algorithm(options.algorithm)},
      given_{agree_on_layout(cube, data.size() / sizes_.element,
                             {sizes_.element, sizes_.key, variant})},
      packed_{Layout::packed(given_.total(), cube.size())},
      in_place_{given_ == packed_ && sizes_.key == sizes_.element} {
  fail_together(cube, [&] {
    if (algorithm_ == nullptr) {
      throw Error{
          fmt::format("sort has no algorithm \"{}\"; it has {}", options.algorithm,
                      fmt::join(algorithms | std::views::transform(&Algorithm::name), ", "))};
    }
    const std::size_t count = packed_.count(cube.rank());
    keys_ = in_place_ ? KeySpan{data.data(), count, sizes_.key}
                      : reserve_keys(copy_memory_, count, sizes_);
    if (cube.size() > 1) {
      scratch_ = reserve_keys(scratch_memory_, scratch_count(packed_.count(0), sizes_.key), sizes_);
    }
  });
  if (!in_place_) redistribute(cube, sizes_.element, given_, data.data(), packed_, elements());
}

void Job::sort() {
  ordering_.encode(keys_.data, keys_.count, packed_.begin(cube_.rank()));
  fail_together(cube_, [&] { ordering_.sort(keys_.data, keys_.count); });
  algorithm_->run({cube_, ordering_, packed_, keys_, scratch_});
  ordering_.decode(keys_.data, keys_.count);
}

void Job::finish() {
  if (!in_place_) redistribute(cube_, sizes_.element, packed_, elements(), given_, data_.data());
}

}  // namespace xorcube::sorting

namespace xorcube::detail {

void sort_by(Cube& cube, std::span<std::byte> data, const Ordering& ordering, Options options) {
  sorting::Job job{cube, data, ordering, 0, options};
  job.sort();
  job.finish();
}

}  // namespace xorcube::detail
