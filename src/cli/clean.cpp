#include "base/text.h"
#include "cli/options.h"
#include "store/mysql_tls.h"

namespace stockbench {

ExitStatus clean_command(const Options& options) {
  const ServerOptions given = options.servers();
  std::vector<Leftover> leftovers;
  for (const fs::path& folder : abandoned_folders()) {
    leftovers.push_back({"folder " + folder.string(), [folder] { fs::remove_all(folder); }});
  }
  // One connection to each server, so the proof and the removal cannot happen on different ones.
  std::optional<MysqlConnection> mysql;
  if (given.mysql) {
    mysql.emplace(with_tls_settled(*given.mysql), 15s);
    std::ranges::move(MysqlClaim::leftovers(*mysql), std::back_inserter(leftovers));
  }
  std::optional<RedisConnection> redis;
  if (given.redis) {
    redis.emplace(*given.redis);
    std::ranges::move(RedisWorkspace::leftovers(*redis, given.redis->where()), std::back_inserter(leftovers));
  }

  if (leftovers.empty()) {
    print_result("Nothing was left behind.\n");
    return ExitStatus::ok;
  }
  const auto is_unproved = [](const Leftover& leftover) { return !leftover.remove; };
  if (std::ranges::any_of(leftovers, is_unproved)) {
    print_result(
        "Not removed, because this server cannot tell whether their run has ended. Run `clean` on the server\nthat the "
        "run used. If that server is gone, drop them by hand.\n");
    for (const Leftover& leftover : leftovers) {
      if (is_unproved(leftover)) print_result("  " + one_line(leftover.description) + "\n");
    }
    std::erase_if(leftovers, is_unproved);
    if (leftovers.empty()) return ExitStatus::ok;
  }
  print_result("Left behind by runs that have ended:\n");
  for (const Leftover& leftover : leftovers) print_result("  " + one_line(leftover.description) + "\n");
  if (!options.confirm("Remove them?")) {
    print_result("Nothing was removed; --yes removes them.\n");
    return ExitStatus::ok;
  }
  for (const Leftover& leftover : leftovers) leftover.remove();
  print_result("Removed.\n");
  return ExitStatus::ok;
}

}  // namespace stockbench
