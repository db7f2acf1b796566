#pragma once

#include <mpi.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace xorcube {

/// Throws an Error with MPI's own text.
[[noreturn]] void throw_mpi_error(int code, const char* call);

inline void check_mpi(int code, const char* call) {
  if (code != MPI_SUCCESS) throw_mpi_error(code, call);
}

bool mpi_is_running();
std::string processor_name();
int highest_tag();

/// Where a rank's messages go, on a communicator that several cubes share.
struct Address {
  int rank;
  int tag;
};

/// The ranks of a cube, with a communicator for their messages whose errors return. What the
/// preload intercepts is called by its PMPI name.
class Communicator {
 public:
  static Communicator duplicate(MPI_Comm original);
  Communicator split(int colour, int key) const;
  /// Collective over `members`, which are some of this one's ranks. It makes no communicator: in
  /// Open MPI that waits for any other that is being made, which may be waiting for this call.
  /// Messages for this rank bear `tag`, which nothing else on this communicator may use.
  Communicator share_with(MPI_Comm members, int tag) const;

  Communicator(Communicator&& other) noexcept
      : handle_{std::exchange(other.handle_, MPI_COMM_NULL)},
        carrier_{other.carrier_},
        addresses_{std::move(other.addresses_)},
        rank_{other.rank_},
        size_{other.size_},
        tainted_{other.tainted_} {}
  ~Communicator();

  /// For collective calls. If shared, it is the program's, and serves only to set the cube up.
  MPI_Comm handle() const { return handle_; }
  /// For messages, with every rank's address on it if it is shared.
  MPI_Comm carrier() const { return carrier_; }
  std::span<const Address> addresses() const { return addresses_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Messages may still be on their way. It is then never freed, lest MPI give its context, and
  /// those messages, to a communicator of the program's.
  void taint() { tainted_ = true; }

  /// Prints `reason` and ends the job, for where an exception cannot be thrown safely.
  [[noreturn]] void abort(const std::string& reason) const;

 private:
  Communicator(MPI_Comm handle, MPI_Comm carrier);
  static Communicator own(MPI_Comm handle);

  MPI_Comm handle_;
  MPI_Comm carrier_;
  std::vector<Address> addresses_;
  int rank_ = 0;
  int size_ = 0;
  bool tainted_ = false;
};

}  // namespace xorcube
