#pragma once

/// Marks what the shared libraries export; everything else is hidden.
#define XORCUBE_API [[gnu::visibility("default")]]
