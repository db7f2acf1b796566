#include "signal/fft/batch_fft.hpp"

#include "model/fft_cost.hpp"

namespace xorcube::signal {

template <class T>
BatchFft<T>::BatchFft(std::size_t length, std::size_t total, std::size_t batch, Side signal,
                      Side spectrum, Planning planning)
    : length_{length},
      batch_{batch},
      group_{std::min({per_line<Complex>, batch, total})},
      ways_{Way{signal, spectrum}, Way{spectrum, signal}} {
  if (total == 0) return;
  const std::size_t pitch = skewed_pitch<Complex>(length);
  if (length > fft_tuning::longest_strided) buffer_ = Buffer<Complex>{(group_ + 1) * pitch};

  for (const Direction direction : {Direction::forward, Direction::backward}) {
    Way& way = ways_[static_cast<int>(direction)];
    if (buffer_.size() != 0) {
      way.one = {{{length}}, {}, buffer_.data() + pitch, buffer_.data(), direction, planning};
      continue;
    }
    const auto stride = [](const Side& side, Along along) {
      return side.along == along ? side.grid.pitch : 1;
    };
    const auto plan = [&](std::size_t count) {
      return LocalFft<T>{
          {{length, stride(way.from, Along::columns), stride(way.to, Along::columns)}},
          {count, stride(way.from, Along::rows), stride(way.to, Along::rows)},
          way.from.grid.data,
          way.to.grid.data,
          direction,
          planning};
    };
    if (total >= batch) way.whole_batch = plan(batch);
    if (total % batch != 0) way.last_batch = plan(total % batch);
  }
}

template <class T>
void BatchFft<T>::operator()(Direction direction, const Complex* in, Complex* out,
                             std::size_t count) const {
  const Way& way = ways_[static_cast<int>(direction)];
  if (count == 0) return;
  if (buffer_.size() != 0) return run_through_buffer(way, in, out, count);
  (count == batch_ ? way.whole_batch : way.last_batch)(in, out);
}

/// Each transform goes from one row of the buffer to the row before, which has just been read.
template <class T>
void BatchFft<T>::run_through_buffer(const Way& way, const Complex* in, Complex* out,
                                     std::size_t count) const {
  const Grid<const Complex> from{in, way.from.grid.pitch};
  const Grid<Complex> to{out, way.to.grid.pitch};
  const Grid<Complex> results{buffer_.data(), skewed_pitch<Complex>(length_)};
  const Grid<Complex> operands = results.from(1, 0);
  const bool gathers = way.from.along == Along::columns;
  const bool scatters = way.to.along == Along::columns;

  for (std::size_t first = 0; first < count; first += group_) {
    const std::size_t group = std::min(group_, count - first);
    if (gathers) kernels_.transpose(operands, from.from(0, first), {length_, group});
    for (std::size_t i = 0; i < group; ++i) {
      if (!gathers) kernels_.copy(operands.from(i, 0), from.from(first + i, 0), {1, length_});
      way.one(operands.from(i, 0).data,
              scatters ? results.from(i, 0).data : to.from(first + i, 0).data);
    }
    if (scatters) kernels_.transpose(to.from(0, first), results, {group, length_});
  }
}

template class BatchFft<float>;
template class BatchFft<double>;

}  // namespace xorcube::signal
