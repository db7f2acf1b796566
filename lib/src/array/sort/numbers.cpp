#include "array/sort/numbers.hpp"

#include <array>
#include <limits>
#include <type_traits>

#include "array/sort/float_ties.hpp"
#include "array/sort/job.hpp"
#include "kernels/sort.hpp"

namespace xorcube::sorting {
namespace {

using detail::NumberOrder;
using detail::Ordering;
using detail::SortDirection;

struct Itself {
  std::int64_t operator()(std::int64_t key) const { return key; }
};

template <class Key>
class NumberOrdering : public detail::KeyOrdering<Key, Itself> {
 public:
  explicit NumberOrdering(kernels::KeyCode code)
      : detail::KeyOrdering<Key, Itself>{{}}, code_{code} {}

  bool is_vectorised() const override { return true; }

  void encode(void* elements, std::size_t count) const override {
    if (code_ != kernels::KeyCode{}) kernels_.encode(elements, count, code_);
  }

  void decode(void* keys, std::size_t count) const override {
    if (code_ != kernels::KeyCode{}) kernels_.decode(keys, count, code_);
  }

  void sort(void* keys, std::size_t count, void* /*room*/) const override {
    kernels::sort_keys(keys, count, sizeof(Key));
  }

  std::size_t room_to_sort(std::size_t /*count*/) const override { return 0; }

  void merge(void* out, const void* a, std::size_t a_count, const void* b,
             std::size_t b_count) const noexcept override {
    kernels_.merge(out, a, a_count, b, b_count);
  }

  detail::Sifted sift(const void* elements, std::size_t count, const void* low, const void* high,
                      void* out) const override {
    return kernels_.sift(elements, count, code_, detail::load<Key>(low), detail::load<Key>(high),
                         out);
  }

  const void* extreme_key(bool highest) const override {
    static constexpr std::array keys{std::numeric_limits<Key>::min(),
                                     std::numeric_limits<Key>::max()};
    return &keys[highest];
  }

 private:
  const kernels::SortKernels& kernels_ = kernels::sort_kernels(sizeof(Key));
  kernels::KeyCode code_;
};

/// Keys of 8 bytes take the radix sort, on processors where that is faster.
class WideNumberOrdering final : public NumberOrdering<std::int64_t> {
 public:
  using NumberOrdering::NumberOrdering;

  void sort(void* keys, std::size_t count, void* room) const override {
    if (!radix_.beat_vqsort) return NumberOrdering::sort(keys, count, room);
    detail::radix_sort(*this, keys, count, width, room);
  }

  std::size_t room_to_sort(std::size_t count) const override {
    return radix_.beat_vqsort ? detail::room_to_radix_sort(count, width) : 0;
  }

  detail::KeyRange range(const void* keys, std::size_t count) const override {
    return radix_.range(typed(keys), count);
  }

  void digits(const void* keys, std::size_t count, detail::Digit digit,
              std::uint16_t* out) const override {
    radix_.digits(typed(keys), count, digit, out);
  }

  void insert(void* keys, std::size_t count) const override {
    radix_.insert(static_cast<std::int64_t*>(keys), count);
  }

 private:
  const kernels::RadixKernels& radix_ = kernels::sort_table().radix;
};

template <class T, class Key = T>
const Ordering& ordering_as(SortDirection direction) {
  using ForWidth = std::conditional_t<sizeof(Key) == 8, WideNumberOrdering, NumberOrdering<Key>>;
  static const ForWidth ascending{kernels::key_code<T>(false)};
  static const ForWidth descending{kernels::key_code<T>(true)};
  return direction == SortDirection::ascending ? ascending : descending;
}

/// Returns false, having done nothing, if no ties differ.
template <class Float>
bool sort_floats_stably(Cube& cube, const SortPlan& plan, std::span<std::byte> data,
                        NumberOrder order) {
  const bool descending = order.direction == SortDirection::descending;
  const std::span numbers{reinterpret_cast<Float*>(data.data()), data.size() / sizeof(Float)};
  const auto ties = find_ties<Float>(cube, numbers, descending, plan.given.total());
  if (!ties) return false;

  // An algorithm with a whole block of scratch leaves no memory for many ties. If it is stable, it
  // can take the numbers as records instead.
  if (plan.algorithm.stable && !plan.algorithm.network &&
      static_cast<double>(ties->most_on_a_rank) > plan.load.largest_block / 16) {
    std::identity key;
    const detail::KeyOrdering<Float, detail::RadixKeyOf<Float, std::identity>> ordering{
        {key, descending}};
    carry_out(cube, plan, data, ordering);
  } else {
    Job job{cube, plan, data, ordering_of(order)};
    sort_keeping_ties(cube, job, numbers, *ties);
    job.finish();
  }
  return true;
}

}  // namespace

const Ordering& ordering_of(NumberOrder order) {
  static constexpr std::array by_number{
      &ordering_as<std::int8_t>,
      &ordering_as<std::int16_t>,
      &ordering_as<std::int32_t>,
      &ordering_as<std::int64_t>,
      &ordering_as<std::uint8_t, std::int8_t>,
      &ordering_as<std::uint16_t, std::int16_t>,
      &ordering_as<std::uint32_t, std::int32_t>,
      &ordering_as<std::uint64_t, std::int64_t>,
      &ordering_as<float, std::int32_t>,
      &ordering_as<double, std::int64_t>,
  };
  static_assert(by_number.size() == detail::number_count);
  return by_number[static_cast<std::size_t>(order.number)](order.direction);
}

}  // namespace xorcube::sorting

void xorcube::detail::sort_by(Cube& cube, std::span<std::byte> data, NumberOrder order, Ties ties,
                              Options options) {
  using namespace sorting;
  const bool stable = ties == Ties::keep_order;
  const Ordering& ordering = ordering_of(order);
  const SortPlan plan =
      plan_sort(cube, data.size() / ordering.width, ordering, stable, variant_of(order), options);
  if (stable && (order.number == Number::f32 || order.number == Number::f64)) {
    const auto sort_floats =
        order.number == Number::f32 ? sort_floats_stably<float> : sort_floats_stably<double>;
    if (sort_floats(cube, plan, data, order)) return;
  }
  carry_out(cube, plan, data, ordering);
}
