#include "kernels/combine.hpp"

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/combine.cpp"
#include <hwy/foreach_target.h>

#include "kernels/operators-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

template <Builtin Op, class D, class T>
HWY_INLINE void combine_vector(D d, T* out, const T* left, const T* right) {
  hn::StoreU(apply<Op>(d, hn::LoadU(d, left), hn::LoadU(d, right)), d, out);
}

template <Builtin Op, class T>
void combine(const void* /*op*/, void* out_bytes, const void* left_bytes, const void* right_bytes,
             std::size_t count) {
  auto* out = static_cast<T*>(out_bytes);
  const auto* left = static_cast<const T*>(left_bytes);
  const auto* right = static_cast<const T*>(right_bytes);
  const hn::ScalableTag<T> d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    combine_vector<Op>(d, out + i, left + i, right + i);
  }
  for (; i < count; ++i) combine_vector<Op>(hn::CappedTag<T, 1>{}, out + i, left + i, right + i);
}

struct Kernels {
  template <Builtin Op, class T>
  static constexpr detail::CombineLoop of = &combine<Op, T>;
};

}  // namespace

void fill_combine_table(CombineTable& table) {
  table = kernel_table<detail::CombineLoop, Kernels>();
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(fill_combine_table);

CombineTable resolve_combine_table() {
  CombineTable table;
  HWY_DYNAMIC_DISPATCH(fill_combine_table)(table);
  return table;
}

}  // namespace xorcube::kernels
#endif
