#pragma once

#include <mpi.h>

#include <string>
#include <utility>

namespace xorcube {

/// Throws an Error with MPI's own text.
[[noreturn]] void throw_mpi_error(int code, const char* call);

inline void check_mpi(int code, const char* call) {
  if (code != MPI_SUCCESS) throw_mpi_error(code, call);
}

bool mpi_is_running();
std::string processor_name();

/// A communicator that xorcube owns, and whose errors return. What the preload intercepts is called
/// on it by its PMPI name.
class Communicator {
 public:
  static Communicator duplicate(MPI_Comm original);
  Communicator split(int colour, int key) const;

  Communicator(Communicator&& other) noexcept
      : handle_{std::exchange(other.handle_, MPI_COMM_NULL)},
        rank_{other.rank_},
        size_{other.size_},
        tainted_{other.tainted_} {}
  ~Communicator();

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Messages may still be on their way. It is then never freed, lest MPI give its context, and
  /// those messages, to a communicator of the program's.
  void taint() { tainted_ = true; }

  /// Prints `reason` and ends the job, for where an exception cannot be thrown safely.
  [[noreturn]] void abort(const std::string& reason) const;

 private:
  explicit Communicator(MPI_Comm handle);

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 0;
  bool tainted_ = false;
};

}  // namespace xorcube
