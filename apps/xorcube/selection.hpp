// What the subcommands that select or group elements share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <xorcube/partition.hpp>

#include "arrays.hpp"

namespace xorcube::cli {

inline constexpr Option origins_option{"indices", "FILE",
                                       "also write where in IN each element of the result was"};

/// Opens the file of an option, which has one boolean or integer for each element of `input`.
/// --column applies to it too, unless it has that many as it stands.
io::Reader open_labels(Cube& cube, const Arguments& arguments, std::string_view option,
                       const io::Reader& input);

/// This rank's share of such a file. An integer is true unless it is 0.
io::Block<bool> read_flags(Cube& cube, const io::Reader& labels);

/// Room for the original indices, if --indices asks for them.
class Origins {
 public:
  Origins(Cube& cube, const Arguments& arguments, std::size_t count);

  OriginalIndices room() { return wanted_ ? OriginalIndices{indices_} : std::nullopt; }
  std::span<const std::uint64_t> first(std::size_t count) const {
    return {indices_.data(), wanted_ ? count : 0};
  }

 private:
  bool wanted_;
  io::Block<std::uint64_t> indices_;
};

}  // namespace xorcube::cli
