// Keys become 64-bit integers in the order wanted, several for a long string. A stable sort by
// each, the last first, gives the indices, and only then do the records move, once.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <numeric>
#include <ranges>

#include <xorcube/io/records.hpp>
#include <xorcube/sort.hpp>
#include <xorcube/take.hpp>

namespace xorcube::io {
namespace {

/// Up to 8 bytes of a key, or one number.
struct Word {
  const Field& field;
  std::size_t offset;
  std::size_t size;
};

std::vector<Word> words_of(std::span<const Field> keys) {
  std::vector<Word> words;
  for (const Field& field : keys) {
    const bool comparable =
        field.type ? field.kind != 'c'
                   : std::string_view{"SUMm"}.find(field.kind) != std::string_view::npos;
    if (!comparable) {
      throw Error{fmt::format(
          "cannot sort by the field {:?}: keys are real numbers, dates or strings", field.name)};
    }
    const std::size_t end = field.offset + field.size * field.count;
    const std::size_t step = field.type ? field.size : 8;
    for (std::size_t offset = field.offset; offset < end; offset += step) {
      words.push_back({field, offset, std::min(step, end - offset)});
    }
  }
  return words;
}

template <class T>
T native(const std::byte* stored, bool swapped) {
  std::array<std::byte, sizeof(T)> bytes;
  std::memcpy(bytes.data(), stored, sizeof(T));
  if (swapped) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

/// The first letter is the most significant. Shorter strings are padded with zeros.
template <class Letter>
std::uint64_t letters(const std::byte* stored, const Word& word) {
  std::uint64_t packed = 0;
  for (std::size_t at = 0; at < word.size; at += sizeof(Letter)) {
    packed = packed << (8 * sizeof(Letter)) | native<Letter>(stored + at, word.field.swapped);
  }
  return packed;
}

void extract(const Word& word, std::span<const std::byte> records, std::size_t record_size,
             bool descending, std::span<std::int64_t> keys) {
  const bool swapped = word.field.swapped;
  const auto each = [&](auto value_at) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = detail::radix_key(value_at(&records[i * record_size + word.offset]), descending);
    }
  };
  if (word.field.type) {
    visit(*word.field.type, [&]<class T>(T) {
      if constexpr (std::is_same_v<T, Half>) {
        each([=](const std::byte* at) { return native<Half>(at, swapped).value(); });
      } else if constexpr (std::is_same_v<T, bool>) {
        each([](const std::byte* at) { return *at != std::byte{0}; });
      } else if constexpr (!Complex<T>) {
        each([=](const std::byte* at) { return native<T>(at, swapped); });
      }
    });
  } else if (word.field.kind == 'S') {
    each([&](const std::byte* at) { return letters<std::uint8_t>(at, word); });
  } else if (word.field.kind == 'U') {
    each([&](const std::byte* at) { return letters<std::uint32_t>(at, word); });
  } else {
    // NaT is the lowest integer, so one step down wraps it round to the end.
    each([=](const std::byte* at) {
      return static_cast<std::int64_t>(native<std::uint64_t>(at, swapped) - !descending);
    });
  }
}

}  // namespace

Block<std::uint64_t> sort_records(Cube& cube, const RecordFormat& format,
                                  std::span<std::byte> records, std::span<const Field> keys,
                                  bool descending, Options options) {
  const std::vector<Word> words = words_of(keys);
  const std::size_t count = records.size() / format.size;
  Block<std::uint64_t> indices{cube, count};
  std::iota(indices.begin(), indices.end(), cube.exscan(count, std::size_t{0}, std::plus{}));

  for (const Word& word : words | std::views::reverse) {
    Block<std::int64_t> key{cube, count};
    extract(word, records, format.size, descending, key);
    if (&word == &words.back()) {
      sort_with_indices(cube, key, indices, {}, {}, options);
    } else {
      Block<std::uint64_t> order{cube, count};
      take(cube, key, indices, key);
      sort_with_indices(cube, key, order, {}, {}, options);
      take(cube, indices, order, indices);
    }
  }
  take_bytes(cube, format.size, records, indices, records);
  return indices;
}

}  // namespace xorcube::io
