#include "preload/datatypes.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace xorcube::preload {
namespace {

using Cache = HandleCache<MPI_Datatype, const Datatype>;

/// Descriptions are kept here, and the attribute only tells when a derived type goes: a library may
/// refuse attributes on its predefined types.
struct Registry {
  std::mutex mutex;
  std::unordered_map<MPI_Datatype, Datatype> known;
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm quiet = MPI_COMM_NULL;
};

/// Never destroyed, since a program may finalise MPI while it exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

int forget(MPI_Datatype handle, int /*key*/, void* /*attribute*/, void* /*state*/) {
  const std::scoped_lock lock{registry().mutex};
  registry().known.erase(handle);
  Cache::forget();
  return MPI_SUCCESS;
}

struct Bounds {
  explicit Bounds(MPI_Datatype type) {
    PMPI_Type_size_x(type, &size);
    PMPI_Type_get_extent_x(type, &lower, &extent);
    PMPI_Type_get_true_extent_x(type, &true_lower, &true_extent);
  }

  bool has_gaps_within() const { return true_lower != 0 || true_extent != size; }
  bool is_dense() const { return !has_gaps_within() && lower == 0 && extent == size; }

  MPI_Count size = 0;
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  MPI_Count true_lower = 0;
  MPI_Count true_extent = 0;
};

/// Which constructor made a type, and how many arguments of each kind it had.
struct Envelope {
  explicit Envelope(MPI_Datatype type) {
#if MPI_VERSION >= 4
    PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
#else
    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
#endif
  }

  bool is_predefined() const { return types == 0 && combiner != MPI_COMBINER_STRUCT; }

  using Count = std::conditional_t<MPI_VERSION >= 4, MPI_Count, int>;
  Count integers = 0;
  Count addresses = 0;
  Count large_counts = 0;
  Count types = 0;
  int combiner = MPI_COMBINER_NAMED;
};

/// The arguments themselves.
struct Contents {
  Contents(MPI_Datatype type, const Envelope& envelope)
      : integers(envelope.integers), addresses(envelope.addresses), types(envelope.types) {
    PMPI_Type_get_contents(type, static_cast<int>(integers.size()),
                           static_cast<int>(addresses.size()), static_cast<int>(types.size()),
                           integers.data(), addresses.data(), types.data());
  }
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  ~Contents() {
    for (MPI_Datatype& type : types) {
      if (!Envelope{type}.is_predefined()) PMPI_Type_free(&type);
    }
  }

  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Datatype> types;
};

/// Having no gaps is not enough: a type can reorder its data, as a transposing one does. A wrong
/// "no" only costs a copy, so the rarer constructors get one.
bool is_packed(MPI_Datatype type) {
  if (Bounds{type}.has_gaps_within()) return false;
  const Envelope envelope{type};
  if (envelope.is_predefined()) return true;
  if (envelope.large_counts != 0) return false;

  const int combiner = envelope.combiner;
  const bool wraps = combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED;
  const bool repeats = combiner == MPI_COMBINER_CONTIGUOUS || combiner == MPI_COMBINER_VECTOR ||
                       combiner == MPI_COMBINER_HVECTOR;
  if (!wraps && !repeats && combiner != MPI_COMBINER_STRUCT) return false;

  const Contents contents{type, envelope};
  if (wraps) return is_packed(contents.types[0]);
  const auto repeats_packed = [](MPI_Datatype part) {
    return Bounds{part}.is_dense() && is_packed(part);
  };
  if (!std::ranges::all_of(contents.types, repeats_packed)) return false;
  if (repeats) return true;

  MPI_Count end = 0;
  for (std::size_t member = 0; member < contents.types.size(); ++member) {
    if (contents.addresses[member] != end) return false;
    end += contents.integers[1 + member] * Bounds{contents.types[member]}.size;
  }
  return true;
}

/// The types that Fortran asks for by precision and range are reduced like its default ones.
MPI_Datatype named_kin_of(MPI_Datatype type) {
  switch (Envelope{type}.combiner) {
    case MPI_COMBINER_F90_INTEGER: return MPI_INTEGER;
    case MPI_COMBINER_F90_REAL: return MPI_REAL;
    case MPI_COMBINER_F90_COMPLEX: return MPI_COMPLEX;
    default: return type;
  }
}

/// MPI tells whether a type is committed only by refusing to use it.
bool is_committed(MPI_Datatype type) {
  std::byte from{};
  std::byte to{};
  int position = 0;
  return PMPI_Pack(&from, 0, type, &to, 1, &position, registry().quiet) == MPI_SUCCESS;
}

}  // namespace

void open_datatypes() {
  PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget, &registry().key, nullptr);
  PMPI_Comm_split(MPI_COMM_SELF, 0, 0, &registry().quiet);
  PMPI_Comm_set_errhandler(registry().quiet, MPI_ERRORS_RETURN);
}

void close_datatypes() {
  PMPI_Type_free_keyval(&registry().key);
  PMPI_Comm_free(&registry().quiet);
}

MPI_Comm quiet_communicator() { return registry().quiet; }

const Datatype* look_up_datatype(MPI_Datatype handle) {
  auto& [mutex, known, key, quiet] = registry();
  if (is_null(handle, MPI_DATATYPE_NULL)) return nullptr;
  {
    const std::scoped_lock lock{mutex};
    if (const auto found = known.find(handle); found != known.end()) return &found->second;
  }
  // No lock is held across MPI calls, since MPI may hold its own when it calls `forget`.
  if (!is_committed(handle)) return nullptr;
  const Bounds bounds{handle};
  const auto size = static_cast<std::size_t>(bounds.size);
  const Datatype description{handle,
                             size,
                             static_cast<MPI_Aint>(bounds.extent),
                             bounds.is_dense(),
                             is_packed(handle),
                             methods_for(named_kin_of(handle), size, bounds.is_dense())};
  std::unique_lock lock{mutex};
  const auto [entry, is_new] = known.emplace(handle, description);
  const Datatype* const kept = &entry->second;
  lock.unlock();
  if (is_new && !Envelope{handle}.is_predefined()) PMPI_Type_set_attr(handle, key, nullptr);
  return kept;
}

}  // namespace xorcube::preload
