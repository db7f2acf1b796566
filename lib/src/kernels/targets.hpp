// Include before any Highway header: the instruction sets that kernels are compiled for.
#pragma once

// Without this, Highway 1.0.3 refuses -march=native on recent processors.
#if defined(__AVX512VBMI2__) && !defined(HWY_WANT_AVX3_DL)
#define HWY_WANT_AVX3_DL
#endif

// Processors that stop at SSSE3 take the portable target, which saves a fifth of the build.
// Vectors of unknown size cannot be members of a struct, so Arm takes NEON.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif
