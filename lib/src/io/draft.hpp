#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include <xorcube/cube.hpp>

#include "file.hpp"

namespace xorcube::io {

/// Makes a file of `size` bytes that starts with rank 0's `header`; each rank's `write_part` fills
/// its part of the rest. The work goes into a draft beside `path`, which takes that name only once
/// every rank has succeeded, and is removed otherwise. Collective.
void write_atomically(Cube& cube, const std::filesystem::path& path, std::uint64_t size,
                      std::string_view header, bool flush_before_replacing,
                      const std::function<void(File&)>& write_part,
                      const std::function<void()>& before_renaming = {});

}  // namespace xorcube::io
