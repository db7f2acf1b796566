// Each rank takes a band of whole rows, which a ray crosses in one stretch. The horizon is a
// max-scan with one segment per ray: forward over the ranks for the rays that run down, and
// backward for those that run up. Only one number per ray passes between ranks.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include <xorcube/together.hpp>

#include "array/block_scanner.hpp"
#include "array/sight/rays.hpp"
#include "array/sweep.hpp"
#include "runtime/scratch.hpp"

namespace xorcube::sight {
namespace {

/// A rank's rows.
struct Band {
  std::int64_t first_row;
  std::int64_t end_row;
  double* heights = nullptr;
  std::uint8_t* visible = nullptr;
};

/// Its summary is the horizon of every ray.
class RaySweep final : public array::Sweep {
 public:
  RaySweep(const Terrain& terrain, const Band& band, bool upward)
      : terrain_(terrain),
        band_(band),
        rays_(rays_of(terrain, upward)),
        near_(upward ? terrain.observer().row - band.end_row + 1
                     : band.first_row - terrain.observer().row),
        far_(near_ + band.end_row - band.first_row) {}

  std::size_t summary_size() const override { return rays_.size() * sizeof(double); }

  bool summarise(void* summary) override {
    for (std::size_t i = 0; i < rays_.size(); ++i) {
      double horizon = no_horizon;
      rays_[i].trace(near_, far_, [&](Cell cell) { horizon = std::max(horizon, steepness(cell)); });
      detail::store_at(summary, i, horizon);
    }
    return true;
  }

  void append(void* left, const void* right) const override {
    detail::combine_loop<double, Max>(&max, left, left, right, rays_.size());
  }

  void apply(const void* before) override {
    constexpr std::size_t batch_length = 4096;
    for (std::size_t first = 0, end = 0; first < rays_.size(); first = end) {
      horizon_.clear();
      heads_.clear();
      for (; end < rays_.size() && horizon_.size() < batch_length; ++end) {
        add_segment(rays_[end],
                    before != nullptr ? detail::load_at<double>(before, end) : no_horizon);
      }
      double state = no_horizon;
      scanner_.scan(&state,
                    {detail::input_block(horizon_), horizon_.data(), heads_.data(), nullptr});
      judge(std::span{rays_}.subspan(first, end - first));
    }
  }

 private:
  std::size_t offset_of(Cell cell) const {
    const Cell at = terrain_.observer();
    return (at.row + cell.row - band_.first_row) * terrain_.extent().column + at.column +
           cell.column;
  }

  double steepness(Cell cell) const {
    return terrain_.steepness(band_.heights[offset_of(cell)], cell);
  }

  /// A segment opens with the horizon that its ray brings into the band.
  void add_segment(const Ray& ray, double incoming) {
    horizon_.push_back(incoming);
    heads_.push_back(1);
    ray.trace(near_, far_, [&](Cell cell) { horizon_.push_back(steepness(cell)); });
    heads_.resize(horizon_.size());
  }

  void judge(std::span<const Ray> batch) const {
    const double* horizon = horizon_.data();
    for (const Ray& ray : batch) {
      ++horizon;
      ray.trace(near_, far_, [&](Cell cell) {
        const std::size_t offset = offset_of(cell);
        if (terrain_.shows(band_.heights[offset], cell, *horizon++) &&
            nearest_ray(terrain_, cell) == ray.end()) {
          band_.visible[offset] = 1;
        }
      });
    }
  }

  const Terrain& terrain_;
  Band band_;
  std::vector<Ray> rays_;
  std::int64_t near_;  // the band's distances from the observer's row
  std::int64_t far_;
  array::BlockScanner scanner_{detail::block_loops<double, double>(max)};
  std::vector<double> horizon_;
  std::vector<std::uint8_t> heads_;
};

/// The rays' total length grows as the square of the longer side, whatever the shorter.
void require_no_strip(Cell extent) {
  constexpr std::int64_t any_shape_up_to = 1 << 16;
  constexpr std::int64_t greatest_ratio = 1 << 10;
  const auto [shorter, longer] = std::minmax(extent.row, extent.column);
  if (longer <= any_shape_up_to || longer <= greatest_ratio * shorter) return;
  throw Error{fmt::format(
      "line_of_sight: a map of {} by {} is too narrow; past {} cells, one side may be at most {} "
      "times the other",
      extent.row, extent.column, any_shape_up_to, greatest_ratio)};
}

}  // namespace

void look_over_map(Cube& cube, const Terrain& terrain, std::uint8_t* visible) {
  require_no_strip(terrain.extent());
  const Layout rows = Layout::even(terrain.extent().row, cube.size());
  std::vector<std::size_t> counts(cube.size());
  for (int rank = 0; rank < cube.size(); ++rank) {
    counts[rank] = rows.count(rank) * terrain.extent().column;
  }
  const Layout bands{counts};
  const std::size_t given_count = terrain.layout().count(cube.rank());
  const std::size_t count = bands.count(cube.rank());

  Band band{static_cast<std::int64_t>(rows.begin(cube.rank())),
            static_cast<std::int64_t>(rows.end(cube.rank()))};
  std::array<Scratch, 3> scratch;
  double* given = nullptr;
  fail_together(cube, [&] {
    given = reinterpret_cast<double*>(scratch[0].reserve(given_count * sizeof(double)));
    band.heights = reinterpret_cast<double*>(scratch[1].reserve(count * sizeof(double)));
    band.visible = reinterpret_cast<std::uint8_t*>(scratch[2].reserve(count));
  });
  terrain.read(0, {given, given_count});
  redistribute(cube, sizeof(double), terrain.layout(), given, bands, band.heights);

  std::fill_n(band.visible, count, 0);
  const auto [row, column] = terrain.observer();
  if (band.first_row <= row && row < band.end_row) {
    band.visible[(row - band.first_row) * terrain.extent().column + column] = 1;
  }
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    RaySweep sweep{terrain, band, direction == Direction::backward};
    array::run_sweep(cube, sweep, "line_of_sight", std::nullopt, direction);
  }
  redistribute(cube, 1, bands, band.visible, terrain.layout(), visible);
}

}  // namespace xorcube::sight
