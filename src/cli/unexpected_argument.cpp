#include "cli/unexpected_argument.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/suggestion.h"
#include "base/text.h"
#include "cli/passwords.h"

namespace stockbench {
namespace {

// What other tools, or a shop's own engineers, call a setting.
struct Synonym {
  std::string_view start;
  std::string_view flag;
};

constexpr std::array kSynonyms = std::to_array<Synonym>({
    {"--buyers", "--threads"},
    {"--clients", "--threads"},
    {"--concurrency", "--threads"},
    {"--connections", "--pool"},
    {"--inventory", "--stock"},
    {"--qps", "--rate"},
    {"--replica", "--commit-delay"},
    {"--rps", "--rate"},
    {"--seats", "--stock"},
    {"--tickets", "--stock"},
    {"--vus", "--threads"},
});

std::string why_unknown(const std::string& flag, const std::vector<std::string>& flags) {
  for (const Synonym& synonym : kSynonyms) {
    if (flag.starts_with(synonym.start) && std::ranges::contains(flags, synonym.flag))
      return fmt::format("{}; did you mean '{}'?", unknown_name("flag", flag, {}), synonym.flag);
  }
  return unknown_name("flag", flag, flags);
}

}  // namespace

std::string why_unexpected(const std::string& argument, const std::string& command,
                           const std::vector<std::string>& flags) {
  if (argument.starts_with("-p") || argument.starts_with("--password"))
    return "there is no flag for a password; put the login in the URL of --mysql or STOCKBENCH_MYSQL";
  if (argument.starts_with("--p99") || argument.starts_with("--latency") || argument.starts_with("--limit"))
    return fmt::format("a limit has no flag; {}", kHowToLimitLatency);
  if (argument.starts_with('-')) return why_unknown(argument.substr(0, argument.find('=')), flags);
  if (argument.ends_with(".toml")) return "give a scenario as --scenario=" + without_passwords(argument);
  return fmt::format("unexpected argument '{}'; see `stockbench {} --help`", without_passwords(argument), command);
}

}  // namespace stockbench
