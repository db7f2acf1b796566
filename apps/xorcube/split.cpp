#include <algorithm>
#include <cstdint>
#include <limits>

#include <xorcube/partition.hpp>
#include <xorcube/reduce.hpp>

#include "selection.hpp"

namespace xorcube::cli {
namespace {

/// Classes may be any integers. Those that span more than one digit take one stable pass for each,
/// from the lowest.
class Classes {
 public:
  Classes(Cube& cube, const io::Reader& labels) : cube_{cube}, keys_{cube, labels.share().count} {
    if (io::kind_of(labels.type()) == 'u') {
      labels.read(labels.share().first, keys_);
    } else {
      labels.read(labels.share().first,
                  std::span{reinterpret_cast<std::int64_t*>(keys_.data()), keys_.size()});
      for (std::uint64_t& key : keys_) key ^= std::uint64_t{1} << 63;
    }
    const auto least = reduce(cube, keys_, std::numeric_limits<std::uint64_t>::max(), min);
    for (std::uint64_t& key : keys_) key -= least;
    greatest_ = reduce(cube, keys_, std::uint64_t{0}, max);
  }

  template <class T>
  void group(io::Block<T>& block, OriginalIndices indices) {
    io::Block<Digit> digits{cube_, keys_.size()};
    for (bool first = true;; first = false) {
      const std::size_t buckets = std::min<std::uint64_t>(greatest_, greatest_digit) + 1;
      for (std::size_t i = 0; i < keys_.size(); ++i) {
        digits[i] = static_cast<Digit>(keys_[i]);
        keys_[i] >>= digit_bits;
      }
      classify(cube_, block, digits, buckets, block, {first ? indices : std::nullopt});
      if (indices && !first) classify(cube_, *indices, digits, buckets, *indices);
      greatest_ >>= digit_bits;
      if (greatest_ == 0) return;
      classify(cube_, keys_, digits, buckets, keys_);
    }
  }

 private:
  using Digit = std::uint16_t;
  static constexpr int digit_bits = std::numeric_limits<Digit>::digits;
  static constexpr Digit greatest_digit = std::numeric_limits<Digit>::max();

  Cube& cube_;
  io::Block<std::uint64_t> keys_;  // from 0 up, less the digits already used
  std::uint64_t greatest_ = 0;
};

void run(Cube& cube, const Arguments& arguments) {
  const io::Reader input = open(cube, arguments, "IN");
  const io::Reader labels = open_labels(cube, arguments, "classes", input);
  Origins origins{cube, arguments, input.share().count};
  io::visit(input.type(), [&]<class T>(T) {
    io::Block<T> block = input.read<T>();
    if (labels.type() == io::Type::boolean) {
      split(cube, block, labels.read<bool>(), block, {origins.room()});
    } else {
      Classes{cube, labels}.group(block, origins.room());
    }
    deliver_with_indices(cube, arguments, origins.first(block.size()),
                         [&] { deliver(cube, arguments, block, {}); });
  });
}

const Registration registration{{
    .name = "split",
    .summary = "An array grouped by class, in a stable order",
    .operands = {"IN"},
    .options = {{"classes", "FILE",
                 "integers, the least first, or booleans, true first (required)"},
                origins_option,
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube split masses.npy --classes species.npy -o grouped.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
