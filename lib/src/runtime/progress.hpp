// The cubes of this process that have calls pending. A wait on any cube advances them all, so that
// ranks which wait for different requests first do not deadlock.
#pragma once

namespace xorcube {

class Engine;

namespace progress {

void enlist(Engine& engine);
/// When this returns, no other thread is advancing `engine` or will.
void delist(Engine& engine);

bool others_are_pending(const Engine& engine);
/// Advances the other enlisted engines, except those that a thread is using.
void advance_others(const Engine& engine);

}  // namespace progress
}  // namespace xorcube
