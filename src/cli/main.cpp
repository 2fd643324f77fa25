#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstring>

#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/options.h"

namespace stockbench {
namespace {

// glibc keeps 2 KB of freed blocks for every thread, a sixth of a crowd's memory, and can be told not to only as a
// program starts. A user's own tunables are left alone.
void restart_without_thread_caches(char** words) {
  constexpr const char* kNoCaches = "glibc.malloc.tcache_count=0";
  const auto tunables = environment_variable("GLIBC_TUNABLES");
  if (!tunables && getauxval(AT_SECURE) == 0) {
    setenv("GLIBC_TUNABLES", kNoCaches, 1);
    std::error_code unknown;
    execv(fs::read_symlink("/proc/self/exe", unknown).c_str(), words);
  }
  if (!tunables || tunables == kNoCaches) unsetenv("GLIBC_TUNABLES");  // it is not for the servers
}

void log_to_standard_error() {
  const auto colour = environment_variable("NO_COLOR") ? spdlog::color_mode::never : spdlog::color_mode::automatic;
  spdlog::set_default_logger(spdlog::stderr_color_mt("stockbench", colour));
  spdlog::set_pattern("%^%l%$: %v");
}

std::string shell_quoted(const std::string& word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("-_=,./:@%+", letter) != nullptr;
  });
  return plain ? word : "'" + replaced(word, "'", "'\\''") + "'";
}

ExitStatus run_main(std::span<char*> words) {
  std::vector<std::string> arguments;
  std::string command_line = "stockbench";
  for (char* word : words) {
    std::string shown = arguments.emplace_back(word);
    // The process list shows these bytes, for this process and for each instance forked from it.
    const std::span<char> password = password_in({word, shown.size()});
    std::ranges::fill(password, '*');
    if (!password.empty()) shown.replace(static_cast<size_t>(password.data() - word), password.size(), "***");
    command_line += " " + shell_quoted(shown);
  }
  try {
    return dispatch(arguments, command_line);
  } catch (const std::exception& error) {
    std::string message = error.what();
    for (std::string& argument : arguments) {
      const std::span<char> password = password_in(argument);
      if (!password.empty()) message = replaced(message, std::string(password.data(), password.size()) + "@", "***@");
    }
    spdlog::error("{}", one_line(message));
    const auto* known = dynamic_cast<const Error*>(&error);
    return known != nullptr ? known->status() : ExitStatus::environment;
  }
}

}  // namespace
}  // namespace stockbench

int main(int count, char** words) {
  if (count > 1 && std::string_view(words[1]) == "run") stockbench::restart_without_thread_caches(words);
  stockbench::log_to_standard_error();
  return static_cast<int>(stockbench::run_main({words + 1, words + count}));
}
