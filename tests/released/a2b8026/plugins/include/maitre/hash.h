// The hashes that stand for words in saved states. They never change.
#pragma once

#include <cstdint>
#include <string_view>

namespace maitre::sdk {

// SplitMix64's finaliser: each bit of the input affects each bit of the result.
constexpr uint64_t Scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Scrambled FNV-1a. `word.hash == Hash("brunch")` can be decided at compile time.
constexpr uint64_t Hash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return Scramble(hash);
}

// The hash of an ordered pair. Combine(seed, i) also serves as the i-th random number of a seed.
constexpr uint64_t Combine(uint64_t first, uint64_t second) {
  return Scramble(Scramble(first + 0x9e3779b97f4a7c15) ^ second);
}

}  // namespace maitre::sdk
