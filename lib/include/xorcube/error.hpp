#pragma once

#include <stdexcept>

#include <xorcube/detail/api.hpp>

namespace xorcube {

/// The one exception type that xorcube throws. Its message names the cause.
class XORCUBE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace xorcube
