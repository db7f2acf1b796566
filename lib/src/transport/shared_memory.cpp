#include "transport/shared_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

namespace xorcube {
namespace {

constexpr std::size_t process_limit = std::size_t{16} << 20;
std::atomic<std::size_t> owned_by_process{0};

bool on_all_ranks(const Communicator& communicator, bool condition) {
  int all = condition ? 1 : 0;
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, communicator.handle()),
            "MPI_Allreduce");
  return all != 0;
}

/// An open shared-memory object, whose name its creator removes.
class NamedObject {
 public:
  explicit NamedObject(std::string name) : name_{std::move(name)} {}
  NamedObject(const NamedObject&) = delete;
  NamedObject& operator=(const NamedObject&) = delete;
  ~NamedObject() {
    if (file_ >= 0) close(file_);
    if (created_) shm_unlink(name_.c_str());
  }

  bool create(std::size_t bytes) {
    file_ = shm_open(name_.c_str(), O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    created_ = file_ >= 0;
    return created_ && ftruncate(file_, static_cast<off_t>(bytes)) == 0;
  }
  /// Negative on failure.
  int open() { return created_ ? file_ : file_ = shm_open(name_.c_str(), O_RDWR, 0); }

 private:
  std::string name_;
  int file_ = -1;
  bool created_ = false;
};

}  // namespace

std::unique_ptr<SharedMemory> SharedMemory::attach(const Communicator& communicator,
                                                   const Placement& placement,
                                                   std::uint64_t token) {
  const Team node = placement.nodes().within(communicator.rank());
  const shm::Layout layout{node.size};
  const bool alone = node.size == 1;
  auto memory = std::make_unique<SharedMemory>();
  memory->owned_bytes_ = alone ? 0 : layout.region_bytes();
  const bool affordable = (owned_by_process += memory->owned_bytes_) <= process_limit;

  NamedObject object{fmt::format("/xorcube-{:016x}", token)};
  const bool creates = !alone && node.me == 0;
  if (!on_all_ranks(communicator,
                    affordable && (!creates || object.create(layout.segment_bytes()))) ||
      !on_all_ranks(communicator, alone || memory->map(object.open(), layout, node.me))) {
    return nullptr;
  }

  memory->peers_.resize(communicator.size());
  if (alone) return memory;
  std::vector<int> ranks(node.size);
  for (int member = 0; member < node.size; ++member) ranks[member] = node.rank_of(member);
  memory->endpoint_ =
      std::make_unique<shm::Endpoint>(memory->segment_.data(), layout, ranks, node.me);
  for (int member = 0; member < node.size; ++member) {
    memory->peers_[ranks[member]] = &memory->endpoint_->peer(member);
  }
  return memory;
}

bool SharedMemory::map(int file, const shm::Layout& layout, int me) {
  // Claiming the pages now turns a full /dev/shm into an error instead of a later SIGBUS, and puts
  // each region in its owner's NUMA domain.
  const auto region = static_cast<off_t>(layout.region_bytes());
  if (file < 0 || posix_fallocate(file, me * region, region) != 0) return false;
  void* address =
      mmap(nullptr, layout.segment_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (address == MAP_FAILED) return false;
  segment_ = {static_cast<std::byte*>(address), layout.segment_bytes()};
  return true;
}

SharedMemory::~SharedMemory() {
  if (!segment_.empty()) munmap(segment_.data(), segment_.size());
  owned_by_process -= owned_bytes_;
}

}  // namespace xorcube
