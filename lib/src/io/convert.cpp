#include "convert.hpp"

#include <algorithm>
#include <concepts>
#include <cstdint>

namespace xorcube::io {
namespace {

template <class To, class From>
To converted(From value) {
  if constexpr (std::same_as<From, To>) {
    return value;
  } else if constexpr (std::same_as<From, Half>) {
    return value.value();
  } else if constexpr (std::same_as<To, Half>) {
    return Half::nearest(static_cast<std::common_type_t<From, float>>(value));
  } else if constexpr (Complex<To> && !Complex<From>) {
    return static_cast<typename To::value_type>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class Word, class Function>
void replace_each(std::byte* data, std::size_t count, Function function) {
  auto* words = reinterpret_cast<Word*>(data);
  std::transform(words, words + count, words, function);
}

}  // namespace

void convert(Type from, const std::byte* in, Type to, std::byte* out, std::size_t count) {
  visit(from, [&]<class From>(From) {
    visit(to, [&]<class To>(To) {
      if constexpr (converts(type_of<From>, type_of<To>)) {
        const auto* source = reinterpret_cast<const From*>(in);
        std::transform(source, source + count, reinterpret_cast<To*>(out),
                       [](From value) { return converted<To>(value); });
      }
    });
  });
}

void make_native(Type type, bool swapped, std::byte* data, std::size_t count) {
  if (kind_of(type) == 'c') {
    make_native(part_of(type), swapped, data, 2 * count);
  } else if (type == Type::boolean) {
    // NumPy takes any byte but 0 as true; C++ allows only 1.
    replace_each<std::uint8_t>(data, count, [](auto byte) { return byte != 0; });
  } else if (swapped && size_of(type) == 2) {
    replace_each<std::uint16_t>(data, count, [](auto word) { return __builtin_bswap16(word); });
  } else if (swapped && size_of(type) == 4) {
    replace_each<std::uint32_t>(data, count, [](auto word) { return __builtin_bswap32(word); });
  } else if (swapped && size_of(type) == 8) {
    replace_each<std::uint64_t>(data, count, [](auto word) { return __builtin_bswap64(word); });
  }
}

}  // namespace xorcube::io
