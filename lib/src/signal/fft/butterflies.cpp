// The signal as a matrix of one row for each rank. The columns are transformed by a butterfly in
// each dimension of the cube, from the highest down, and the rows within their ranks. A rank then
// holds every p-th frequency, from its own number with the bits reversed. The inverse retraces
// these steps.
//
// p is a power of two that divides the length. log2 p exchanges of a block, and an all-to-all for
// the natural order.
#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "signal/fft/method.hpp"
#include "signal/fft/ramp.hpp"

namespace xorcube::signal {
namespace {

template <class T>
class Butterflies final : public Method<T> {
 public:
  using Complex = std::complex<T>;

  Butterflies(const Task& task, const FftShape& local)
      : Butterflies{task, local, Roots{task.signal.total()}} {}

  void forward(const Complex* in, Complex* out) override;
  void inverse(const Complex* in, Complex* out) override;

  void rehearse() override {
    signal_.rehearse();
    for (int dimension = 0; dimension < dimensions_; ++dimension) exchange(row_.data(), dimension);
    if (!spectrum_) return;
    spectrum_->rehearse();
    all_to_all_(other_.data(), row_.data());
  }

  Frequencies scrambled() const override {
    return {lowest_frequency(), {1, length_}, static_cast<std::uint64_t>(ranks_.size)};
  }

 private:
  Butterflies(const Task& task, const FftShape& local, const Roots& roots);

  std::uint64_t lowest_frequency() const { return reverse_bits(ranks_.me, ranks_.size); }
  T sign(int dimension) const { return (ranks_.me >> dimension & 1) != 0 ? -1 : 1; }

  void exchange(const Complex* row, int dimension) const {
    ranks_.cube->exchange(std::span{row, length_}, std::span{other_.data(), length_}, dimension);
  }

  template <class Element>
  Element* row_of_signal(Element* block) const {
    Element* row = nullptr;
    signal_.for_each_strip(block, [&](Grid<Element> strip, Stretch) { row = strip.data; });
    return row;
  }

  /// Sends each rank its piece of every row, from `other_` to `row_`.
  void deal() const {
    all_to_all_(other_.data(), row_.data());
    const std::size_t own = ranks_.me * piece_;
    if (!all_to_all_.moves(ranks_.me)) std::copy_n(other_.data() + own, piece_, row_.data() + own);
  }

  /// Between the order of the ranks and that of their frequencies.
  void reverse_pieces(Complex* pieces) const {
    for (int rank = 0; rank < ranks_.size; ++rank) {
      const int image = reverse_bits(rank, ranks_.size);
      if (image <= rank) continue;
      std::swap_ranges(pieces + rank * piece_, pieces + (rank + 1) * piece_,
                       pieces + image * piece_);
    }
  }

  const FftKernels<T>& kernels_ = FftKernels<T>::best();
  Ranks ranks_;
  int dimensions_;
  std::size_t length_;  ///< of a row
  std::size_t piece_;   ///< of a row, that one rank gets in natural order
  RowView<Complex> signal_;
  std::optional<RowView<Complex>> spectrum_;
  AllToAll all_to_all_;
  Buffer<Complex> row_, other_;
  std::vector<Complex> factors_;  ///< that follow the butterfly in each dimension
  Ramp<T> twiddles_;              ///< likewise in dimension 0, whose factor is 1
  std::unique_ptr<Method<T>> row_fft_;
};

template <class T>
Butterflies<T>::Butterflies(const Task& task, const FftShape& local, const Roots& roots)
    : ranks_{task.ranks},
      dimensions_{floor_log2(ranks_.size)},
      length_{task.signal.total() / ranks_.size},
      piece_{ranks_.share(0, length_).count},
      signal_{ranks_, {static_cast<std::size_t>(ranks_.size), length_}, task.signal},
      all_to_all_{ranks_, piece_ * sizeof(Complex)},
      row_{piece_ * ranks_.size},
      other_{piece_ * ranks_.size},
      twiddles_{roots, lowest_frequency(), {0, length_}} {
  for (int bit = 1; bit <= ranks_.size; bit *= 2) {
    const std::uint64_t power = (ranks_.me & bit) != 0 ? ranks_.me % bit : 0;
    factors_.emplace_back(roots(power * (task.signal.total() / 2 / bit)));
  }
  if (task.spectrum) {
    spectrum_.emplace(ranks_, Extents{length_, static_cast<std::size_t>(ranks_.size)},
                      *task.spectrum);
  }
  const Layout whole{std::array{length_}};
  const Task row{{}, whole, whole, task.planning};
  row_fft_ = local.rows == 1 ? Methods<T>::gather(row) : Methods<T>::transpose(row, local);
}

template <class T>
void Butterflies<T>::forward(const Complex* in, Complex* out) {
  signal_.fetch(in);
  const Complex* row = row_of_signal(in);
  for (int dimension = dimensions_ - 1; dimension > 0; --dimension) {
    exchange(row, dimension);
    kernels_.butterfly(row_.data(), row, sign(dimension), other_.data(), length_,
                       {factors_[dimension]});
    row = row_.data();
  }
  exchange(row, 0);
  twiddles_.for_each_piece(Direction::forward, 1,
                           [&](std::size_t at, std::size_t count, Rotation<T> rotation) {
                             kernels_.butterfly(row_.data() + at, row + at, sign(0),
                                                other_.data() + at, count, rotation);
                           });

  row_fft_->forward(row_.data(), spectrum_ ? other_.data() : out);
  if (!spectrum_) return;

  deal();
  reverse_pieces(row_.data());
  spectrum_->for_each_strip(out, [&](Grid<Complex> strip, Stretch held) {
    kernels_.transpose(strip, {row_.data() + held.first, piece_}, {strip.pitch, held.count});
  });
  spectrum_->deliver(out);
}

template <class T>
void Butterflies<T>::inverse(const Complex* in, Complex* out) {
  if (spectrum_) {
    spectrum_->fetch(in);
    spectrum_->for_each_strip(in, [&](Grid<const Complex> strip, Stretch held) {
      kernels_.transpose({other_.data() + held.first, piece_}, strip, {held.count, strip.pitch});
    });
    reverse_pieces(other_.data());
    deal();
  }
  row_fft_->inverse(spectrum_ ? row_.data() : in, other_.data());

  twiddles_.for_each_piece(Direction::backward, 1.0 / ranks_.size,
                           [&](std::size_t at, std::size_t count, Rotation<T> rotation) {
                             kernels_.rotate(row_.data() + at, other_.data() + at, count, rotation);
                           });
  for (int dimension = 0; dimension < dimensions_; ++dimension) {
    exchange(row_.data(), dimension);
    kernels_.butterfly(dimension + 1 == dimensions_ ? row_of_signal(out) : row_.data(), row_.data(),
                       sign(dimension), other_.data(), length_,
                       {std::conj(factors_[dimension + 1])});
  }
  signal_.deliver(out);
}

}  // namespace

template <class T>
auto Methods<T>::butterflies(const Task& task, const FftShape& local) -> Pointer {
  return std::make_unique<Butterflies<T>>(task, local);
}

template auto Methods<float>::butterflies(const Task&, const FftShape&) -> Pointer;
template auto Methods<double>::butterflies(const Task&, const FftShape&) -> Pointer;

}  // namespace xorcube::signal
