#include "transport/communicator.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include <xorcube/error.hpp>

namespace xorcube {

void throw_mpi_error(int code, const char* call) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error{fmt::format("{} failed: {}", call, text.data())};
}

bool mpi_is_running() {
  int initialised = 0;
  int finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  return initialised != 0 && finalised == 0;
}

std::string processor_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> name{};
  int length = 0;
  check_mpi(MPI_Get_processor_name(name.data(), &length), "MPI_Get_processor_name");
  return name.data();
}

Communicator::Communicator(MPI_Comm handle) : handle_{handle} {
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator Communicator::duplicate(MPI_Comm original) {
  if (!mpi_is_running()) throw Error{"a Cube can be made only between MPI_Init and MPI_Finalize"};
  if (original == MPI_COMM_NULL) throw Error{"a Cube cannot be made on MPI_COMM_NULL"};
  int is_inter = 0;
  check_mpi(MPI_Comm_test_inter(original, &is_inter), "MPI_Comm_test_inter");
  if (is_inter != 0) throw Error{"a Cube cannot be made on an inter-communicator"};

  // MPI_Comm_dup would run the copy callbacks of the program's attributes.
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_group(original, &group);
  const int code = MPI_Comm_create(original, group, &copy);
  MPI_Group_free(&group);
  check_mpi(code, "MPI_Comm_create");
  return Communicator{copy};
}

Communicator Communicator::split(int colour, int key) const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(handle_, colour, key, &part), "MPI_Comm_split");
  return Communicator{part};
}

void Communicator::abort(const std::string& reason) const {
  std::fprintf(stderr, "xorcube: rank %d: %s\n", rank_, reason.c_str());
  if (mpi_is_running()) MPI_Abort(handle_, 1);
  std::abort();
}

Communicator::~Communicator() {
  if (handle_ != MPI_COMM_NULL && !tainted_ && mpi_is_running()) PMPI_Comm_free(&handle_);
}

}  // namespace xorcube
