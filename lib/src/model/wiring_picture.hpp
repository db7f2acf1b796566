#pragma once

#include <xorcube/explain.hpp>

#include "model/wiring.hpp"

namespace xorcube {

/// The network twice: with the bytes that the diagram's messages put on its links, and as it is
/// embedded in a hypercube.
plot::Svg draw(const Wiring& wiring, const Diagram& diagram, double width);

}  // namespace xorcube
