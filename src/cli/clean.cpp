#include "base/text.h"
#include "cli/options.h"

namespace stockbench {

ExitStatus clean_command(const Options& options) {
  const ServerOptions given = options.servers();
  std::vector<Leftover> leftovers;
  for (const fs::path& folder : abandoned_folders()) {
    leftovers.push_back({"folder " + folder.string(), [folder] { fs::remove_all(folder); }});
  }
  std::optional<MysqlWorkspace> mysql;
  if (given.mysql) {
    mysql.emplace(*given.mysql, random_workspace_name());
    std::ranges::move(MysqlWorkspace::leftovers(mysql->admin(), given.mysql->database), std::back_inserter(leftovers));
  }
  std::optional<RedisConnection> redis;
  if (given.redis)
    std::ranges::move(RedisWorkspace::leftovers(redis.emplace(*given.redis)), std::back_inserter(leftovers));

  if (leftovers.empty()) {
    print_result("Nothing was left behind.\n");
    return ExitStatus::ok;
  }
  print_result("Left behind by runs that are no longer alive:\n");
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
