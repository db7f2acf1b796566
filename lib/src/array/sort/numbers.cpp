// Sorts plain numbers as signed integer keys, with the vector kernels.
#include <array>
#include <cstdint>
#include <type_traits>

#include <xorcube/detail/sort_call.hpp>

#include "array/sort/float_ties.hpp"
#include "array/sort/job.hpp"
#include "kernels/sort.hpp"

namespace xorcube::detail {
namespace {

template <class Key>
class NumberOrdering final : public Ordering {
 public:
  explicit NumberOrdering(kernels::KeyCode code) : code_{code} {}

  Sizes sizes() const override { return {sizeof(Key), sizeof(Key), alignof(Key)}; }

  void encode(void* block, std::size_t count, std::size_t /*first*/) const override {
    if (code_ != kernels::KeyCode{}) kernels_.encode(block, count, code_);
  }

  void decode(void* block, std::size_t count) const override {
    if (code_ != kernels::KeyCode{}) kernels_.decode(block, count, code_);
  }

  void sort(void* keys, std::size_t count) const override {
    kernels::sort_keys(keys, count, sizeof(Key));
  }

  bool before(const void* key, const void* other) const noexcept override {
    return load<Key>(key) < load<Key>(other);
  }

  void merge(void* out, const void* a, std::size_t a_count, const void* b,
             std::size_t b_count) const noexcept override {
    kernels_.merge(out, a, a_count, b, b_count);
  }

 private:
  const kernels::SortKernels& kernels_ = kernels::sort_kernels(sizeof(Key));
  kernels::KeyCode code_;
};

template <class T, class Key = T>
void sort_as(Cube& cube, std::span<std::byte> data, Direction direction, Ties ties,
             Options options) {
  const bool descending = direction == Direction::descending;
  const bool stable = ties == Ties::keep_order;
  const std::uint32_t variant =
      4 * (static_cast<std::uint32_t>(number_of<T>) + 1) + 2 * stable + descending;
  const NumberOrdering<Key> ordering{kernels::key_code<T>(descending)};

  sorting::Job job{cube, data, ordering, variant, options};
  if constexpr (std::is_floating_point_v<T>) {
    if (stable) {
      const std::span numbers{reinterpret_cast<T*>(data.data()), data.size() / sizeof(T)};
      sorting::sort_keeping_ties(cube, job, numbers, descending);
      return job.finish();
    }
  }
  job.sort();
  job.finish();
}

}  // namespace

void sort_numbers(Cube& cube, std::span<std::byte> data, Number number, Direction direction,
                  Ties ties, Options options) {
  static constexpr std::array by_number{
      &sort_as<std::int8_t>,
      &sort_as<std::int16_t>,
      &sort_as<std::int32_t>,
      &sort_as<std::int64_t>,
      &sort_as<std::uint8_t, std::int8_t>,
      &sort_as<std::uint16_t, std::int16_t>,
      &sort_as<std::uint32_t, std::int32_t>,
      &sort_as<std::uint64_t, std::int64_t>,
      &sort_as<float, std::int32_t>,
      &sort_as<double, std::int64_t>,
  };
  static_assert(by_number.size() == number_count);
  by_number[static_cast<std::size_t>(number)](cube, data, direction, ties, options);
}

}  // namespace xorcube::detail
