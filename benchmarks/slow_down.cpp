// Preloaded by scripts/check-gate: makes one strategy really slower without touching any setting, by pausing for
// SLOW_DOWN_US before each statement that holds SLOW_DOWN_SQL is sent.
#include <dlfcn.h>

#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

extern "C" long send(int socket, const void* data, size_t size, int flags) {
  static const auto kRealSend = reinterpret_cast<decltype(&send)>(dlsym(RTLD_NEXT, "send"));
  static const std::string_view kStatement = std::getenv("SLOW_DOWN_SQL");
  static const std::chrono::microseconds kPause(std::strtol(std::getenv("SLOW_DOWN_US"), nullptr, 10));
  if (std::string_view(static_cast<const char*>(data), size).find(kStatement) != std::string_view::npos) {
    std::this_thread::sleep_for(kPause);
  }
  return kRealSend(socket, data, size, flags);
}
