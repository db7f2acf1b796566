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

int highest_tag() {
  constexpr int guaranteed = 0x7fff;
  int* upper_bound = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&upper_bound), &found);
  return found != 0 ? *upper_bound : guaranteed;
}

Communicator Communicator::own(MPI_Comm handle) {
  MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN);
  return {handle, handle};
}

Communicator::Communicator(MPI_Comm handle, MPI_Comm carrier) : handle_{handle}, carrier_{carrier} {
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
  return own(copy);
}

Communicator Communicator::split(int colour, int key) const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(handle_, colour, key, &part), "MPI_Comm_split");
  return own(part);
}

Communicator Communicator::share_with(MPI_Comm members, int tag) const {
  Communicator shared{members, carrier_};
  const Address address{rank_, tag};
  shared.addresses_.resize(shared.size_);
  check_mpi(PMPI_Allgather(&address, 2, MPI_INT, shared.addresses_.data(), 2, MPI_INT, members),
            "MPI_Allgather");
  return shared;
}

void Communicator::abort(const std::string& reason) const {
  std::fprintf(stderr, "xorcube: rank %d: %s\n", rank_, reason.c_str());
  if (mpi_is_running()) MPI_Abort(carrier_, 1);
  std::abort();
}

Communicator::~Communicator() {
  if (handle_ == carrier_ && !tainted_ && mpi_is_running()) PMPI_Comm_free(&handle_);
}

}  // namespace xorcube
