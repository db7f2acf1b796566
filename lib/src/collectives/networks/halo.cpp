// Halo exchange. Messages go only along the axes, and as many blocks far as the halo reaches.
//
// Without corners, one round. With them, a round for each axis, from the last to the first, whose
// faces take in the halo cells that earlier rounds have filled. A rank in d dimensions thus has 2d
// peers, not 3^d − 1, and the rows that it sends are contiguous.
#include "collectives/networks/halo.hpp"

#include <algorithm>
#include <map>

#include "schedule/box.hpp"

namespace xorcube {
namespace {

/// A face with a few runs this long goes as it lies. Others are packed, one message for each peer.
constexpr std::size_t shortest_unpacked_bytes = 2048;
constexpr std::size_t most_unpacked_runs = 8;

/// What goes to, or comes from, each peer. Both ends list the same shapes in the same order.
using Faces = std::map<int, std::vector<Box>>;

class HaloWriter {
 public:
  HaloWriter(const HaloShape& shape, std::size_t element_size, Viewpoint viewpoint)
      : shape_{shape}, element_size_{element_size}, schedule_{std::move(viewpoint)} {
    for (int axis = 0; axis < shape.mesh.axes(); ++axis) {
      const std::size_t extent = extent_of(schedule_.rank(), axis);
      section_.push_back({shape.axes[axis].width, extent});
      padded_.push_back(extent + 2 * shape.axes[axis].width);
    }
  }

  Schedule write() && {
    for (int axis = shape_.mesh.axes(); axis-- > 0;) {
      // What goes one way arrives from the other, which matters where both sides are one peer.
      for (const int way : {-1, 1}) {
        list_sends(axis, way);
        list_receives(axis, -way);
      }
      if (shape_.corners) section_[axis] = filled_range(axis);
      if (shape_.corners || axis == 0) write_round();
    }
    return std::move(schedule_).finish();
  }

 private:
  std::size_t extent_of(int rank, int axis) const {
    return shape_.axes[axis].extent_at(shape_.mesh.coordinate(rank, axis));
  }

  /// Calls `visit(peer, gap)` for each block that is less than a halo's width away.
  template <class Visit>
  void walk(int axis, int way, Visit visit) const {
    if (shape_.axes[axis].starts.back() == 0) return;
    std::optional<int> peer = schedule_.rank();
    for (std::size_t gap = 0; gap < shape_.axes[axis].width; gap += extent_of(*peer, axis)) {
      peer = shape_.mesh.neighbour(*peer, axis, way);
      if (!peer) return;
      visit(*peer, gap);
    }
  }

  void list_sends(int axis, int way) {
    const Range own = section_[axis];
    walk(axis, way, [&](int peer, std::size_t gap) {
      const std::size_t count = std::min(own.count, shape_.axes[axis].width - gap);
      add_face(sends_, peer, axis, {way < 0 ? own.offset : own.end() - count, count});
    });
  }

  void list_receives(int axis, int way) {
    const Range own = section_[axis];
    walk(axis, way, [&](int peer, std::size_t gap) {
      const std::size_t count = std::min(extent_of(peer, axis), shape_.axes[axis].width - gap);
      add_face(receives_, peer, axis,
               {way < 0 ? own.offset - gap - count : own.end() + gap, count});
    });
  }

  void add_face(Faces& faces, int peer, int axis, Range layers) {
    std::vector<Range> ranges = section_;
    ranges[axis] = layers;
    Box face{schedule_.output(), padded_, ranges};
    if (face.count() != 0) faces[peer].push_back(std::move(face));
  }

  /// The padded indices along `axis` that stand for cells of the whole array.
  Range filled_range(int axis) const {
    const auto& [starts, width] = shape_.axes[axis];
    const Range padded{0, padded_[axis]};
    if (shape_.mesh.periodic(axis) && starts.back() != 0) return padded;
    const std::size_t start = starts[shape_.mesh.coordinate(schedule_.rank(), axis)];
    const std::size_t first = width - std::min(width, start);
    return padded.intersect({first, width + (starts.back() - start) - first});
  }

  /// Moves out of `faces` those that travel packed.
  std::vector<Box> take_packed(std::vector<Box>& faces) const {
    if (faces.size() == 1 && faces[0].runs() == 1) return {};
    const auto packed = std::ranges::stable_partition(faces, [&](const Box& face) {
      return face.runs() <= most_unpacked_runs &&
             face.run(0).count * element_size_ >= shortest_unpacked_bytes;
    });
    std::vector<Box> taken{packed.begin(), packed.end()};
    faces.erase(packed.begin(), packed.end());
    return taken;
  }

  /// A message, and the faces that lie packed in it.
  struct Parcel {
    int peer;
    Slice message;
    std::vector<Box> faces = {};
  };

  std::vector<Parcel> parcels_of(Faces faces) {
    std::vector<Parcel> parcels;
    for (auto& [peer, boxes] : faces) {
      if (std::vector<Box> packed = take_packed(boxes); !packed.empty()) {
        std::size_t count = 0;
        for (const Box& face : packed) count += face.count();
        parcels.push_back({peer, schedule_.scratch(count), std::move(packed)});
      }
      for (const Box& face : boxes) {
        for (std::size_t i = 0; i < face.runs(); ++i) parcels.push_back({peer, face.run(i)});
      }
    }
    return parcels;
  }

  /// Calls `visit(face, its packed form)`.
  template <class Visit>
  static void for_each_packed(const std::vector<Parcel>& parcels, Visit visit) {
    for (const Parcel& parcel : parcels) {
      std::size_t offset = 0;
      for (const Box& face : parcel.faces) {
        visit(face, face.packed_in(parcel.message.part({offset, face.count()})));
        offset += face.count();
      }
    }
  }

  void write_round() {
    const auto take_own = [&](Faces& faces) {
      auto own = faces.extract(schedule_.rank());
      return own ? std::move(own.mapped()) : std::vector<Box>{};
    };
    const std::vector<Box> own_sources = take_own(sends_);
    const std::vector<Box> own_targets = take_own(receives_);
    const std::vector<Parcel> outgoing = parcels_of(std::exchange(sends_, {}));
    const std::vector<Parcel> incoming = parcels_of(std::exchange(receives_, {}));

    std::vector<Step> packing;
    std::vector<Step> filling;
    for_each_packed(outgoing,
                    [&](const Box& face, const Box& packed) { face.list_copies(packed, packing); });
    for_each_packed(incoming,
                    [&](const Box& face, const Box& packed) { packed.list_copies(face, filling); });
    for (std::size_t i = 0; i < own_sources.size(); ++i) {
      own_sources[i].list_copies(own_targets[i], filling);
    }

    copy_in_order_of(&Step::left, packing);
    schedule_.next_round();
    for (const Parcel& parcel : outgoing) schedule_.send(parcel.peer, parcel.message);
    for (const Parcel& parcel : incoming) schedule_.receive(parcel.peer, parcel.message);
    copy_in_order_of(&Step::out, filling);
  }

  /// One pass through the block serves all faces, which share its pages and cache lines.
  void copy_in_order_of(Slice Step::*in_block, std::vector<Step>& copies) {
    std::ranges::sort(copies, {}, [&](const Step& copy) { return (copy.*in_block).offset; });
    for (const Step& copy : copies) schedule_.copy(copy.out, copy.left, copy.strides);
  }

  const HaloShape& shape_;
  std::size_t element_size_;
  Builder schedule_;
  std::vector<std::size_t> padded_;
  /// The indices on each axis that a face across another axis covers.
  std::vector<Range> section_;
  Faces sends_;
  Faces receives_;
};

}  // namespace

Schedule halo_schedule(const HaloShape& shape, std::size_t element_size, Viewpoint viewpoint) {
  return HaloWriter{shape, element_size, std::move(viewpoint)}.write();
}

}  // namespace xorcube
