#include "runtime/fabric.hpp"

#include <unistd.h>

#include <exception>
#include <string>
#include <tuple>
#include <utility>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

Settings agree_on_settings(const Communicator& communicator,
                           const std::function<Settings()>& read_settings) {
  struct {
    bool failed;
    Transport transport;
    bool check;
    bool report;
    int text_bytes;
    double timeout;
  } header{};
  std::string text;  // the profile, or why there are no settings

  if (communicator.rank() == 0) {
    try {
      const Settings own = read_settings();
      if (own.profile != Profile{}) text = to_json(own.profile);
      header = {false, own.transport, own.check, own.report, 0, own.timeout};
    } catch (const std::exception& error) {
      header.failed = true;
      text = error.what();
    }
    header.text_bytes = static_cast<int>(text.size());
  }
  check_mpi(PMPI_Bcast(&header, sizeof header, MPI_BYTE, 0, communicator.handle()), "MPI_Bcast");
  text.resize(header.text_bytes);
  if (!text.empty()) {
    check_mpi(PMPI_Bcast(text.data(), header.text_bytes, MPI_BYTE, 0, communicator.handle()),
              "MPI_Bcast");
  }
  if (header.failed) throw Error{text};
  return {.profile = text.empty() ? Profile{} : parse_profile(text, "the profile in the settings"),
          .transport = header.transport,
          .check = header.check,
          .timeout = header.timeout,
          .report = header.report};
}

Fabric connect(Communicator communicator, Settings settings, const Site& here) {
  struct Introduction {
    Site site;
    std::uint64_t token;
  };
  Introduction own{here, 0};
  // Should this fail, two cubes may ask for one name at once, and the second then uses MPI.
  std::ignore = getentropy(&own.token, sizeof own.token);
  std::vector<Introduction> all(communicator.size());
  check_mpi(PMPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE,
                           communicator.handle()),
            "MPI_Allgather");

  std::vector<Site> sites;
  sites.reserve(all.size());
  for (const Introduction& introduction : all) sites.push_back(introduction.site);
  Placement placement{std::move(sites)};

  std::unique_ptr<SharedMemory> memory;
  if (settings.transport == Transport::shm && placement.nodes().count() < placement.size()) {
    const int first_on_node = placement.nodes().within(communicator.rank()).rank_of(0);
    memory = SharedMemory::attach(communicator, placement, all[first_on_node].token);
  }
  const bool crowded = placement.crowding() > 1;
  const bool reports = settings.report && communicator.rank() == 0;
  return {std::move(communicator),
          std::move(settings),
          here,
          std::move(placement),
          std::move(memory),
          crowded,
          reports};
}

}  // namespace

Fabric Fabric::join(Communicator communicator, const std::function<Settings()>& read_settings,
                    const Site& here) {
  Settings settings = agree_on_settings(communicator, read_settings);
  return connect(std::move(communicator), std::move(settings), here);
}

Fabric Fabric::for_part(Communicator members) const {
  Fabric part = connect(std::move(members), settings, here);
  part.crowded = crowded;
  part.reports = reports;
  return part;
}

Site site_of_this_rank() { return locate_here(std::hash<std::string>{}(processor_name())); }

}  // namespace xorcube
