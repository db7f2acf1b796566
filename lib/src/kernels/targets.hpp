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

// Use this in place of HWY_NOINLINE. When GCC can see which registers a callee leaves alone, it
// omits the caller's vzeroupper, and then every switch between SSE and AVX code costs about 50 ns.
#if defined(__clang__)
#define XORCUBE_OUT_OF_LINE __attribute__((noinline))
#else
#define XORCUBE_OUT_OF_LINE __attribute__((noipa))
#endif
