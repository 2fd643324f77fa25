#pragma once

#include <cstdint>

namespace stockbench {

// SplitMix64. A draw depends only on the seed and the stream, so any request can be made again by itself, and
// the same on every standard library.
class Random {
 public:
  Random(uint64_t seed, uint64_t stream) : state_(scramble(scramble(seed) + stream)) {}

  uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }
  int64_t below(int64_t bound) { return static_cast<int64_t>(next() % static_cast<uint64_t>(bound)); }
  // In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace stockbench
