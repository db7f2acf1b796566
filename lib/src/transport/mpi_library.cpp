#include <xorcube/mpi_library.hpp>

#include <mpi.h>

#include <algorithm>
#include <array>

namespace xorcube {

std::string mpi_library_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  // The name and number come first, perhaps set out in columns; pages of build options may follow.
  std::string name{text.data()};
  name.resize(
      std::min({name.size(), name.find_first_of(",\n"), name.find(" for "), name.find(". ")}));
  std::ranges::replace(name, '\t', ' ');
  name.erase(
      std::unique(name.begin(), name.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      name.end());
  return name;
}

}  // namespace xorcube
