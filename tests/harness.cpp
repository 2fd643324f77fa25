#include "harness.h"

#include <csignal>

#include "results/record.h"

namespace stockbench {
namespace {

std::optional<Servers> shared_servers;

}  // namespace

Servers& test_servers() {
  const MysqldOptions mysqld{.options = {"innodb_flush_log_at_trx_commit=1"}, .connections = 200, .for_search = true};
  return shared_servers ? *shared_servers
                        : shared_servers.emplace(ServerOptions{.mysqld = mysqld, .needs_redis = true});
}

MysqlConnection& test_admin() { return test_servers().mysql().admin(); }

std::string test_mysql_url(const std::string& login, const std::string& database) {
  return fmt::format("mysql://{}@localhost/{}?socket={}", login, database, test_servers().mysql().server().socket);
}

Values values_of(const std::string& settings) {
  Values values;
  for (const std::string& pair : split(settings, ' ')) {
    if (pair.empty()) continue;
    const Setting& setting = setting_named(split(pair, '=').at(0));
    values[setting.name] = setting.parse(split(pair, '=').at(1));
  }
  return values;
}

Cell cell_of(const std::string& strategy, const std::string& settings) {
  const StrategyRef found = find_strategy(strategy, SOURCE_FOLDER);
  Cell cell{"test", found->name, found, resolve(values_of(settings), found->settings)};
  check_combination(cell.settings, values_of(settings));
  return cell;
}

Json race(const std::string& strategy, const std::string& settings) {
  const Cell cell = cell_of(strategy, "timeout=2min " + settings);
  return make_record(cell, 1, run_race(cell.settings, *cell.strategy, nullptr, test_servers()));
}

Exploration search(const std::string& strategy, const std::string& settings) {
  const StrategyRef found = find_strategy(strategy, SOURCE_FOLDER);
  return explore(*found, plan_searches(*found, values_of(settings)), test_servers());
}

int64_t count_in(const Json& run, std::string_view column) { return field(run, column).get<int64_t>(); }

std::string findings_of(const Json& run) { return dumped(run.at("evidence").at("findings")); }

std::string findings_of(const Audit& audit) {
  std::string text;
  for (const Finding& finding : audit.findings) text += finding.text + "\n";
  return text;
}

Ran InFolder::shell(const std::string& script) const {
  // `eventually COMMAND` waits for something that a background process is about to do.
  write(
      "script.sh",
      fmt::format("export TMPDIR=$PWD PATH='{}':$PATH SOURCE='{}'\nexec >out.txt 2>err.txt\n"
                  "eventually() {{ for _ in $(seq 1200); do eval \"$1\" && return; sleep 0.05; done; exit 99; }}\n{}\n",
                  fs::path(STOCKBENCH_PROGRAM).parent_path().string(), SOURCE_FOLDER, script));
  const int status = Child(Command{"/bin/bash", {"bash", "script.sh"}, folder() / "bash.log", folder()}).wait();
  return {status, read("out.txt"), read("err.txt")};
}

Ran InFolder::shell_with_servers(const std::string& script) const {
  return shell(fmt::format("export STOCKBENCH_MYSQL='{}' STOCKBENCH_REDIS='redis://?socket={}'\n{}", test_mysql_url(),
                           test_servers().redis().address().socket, script));
}

fs::path InFolder::write(const std::string& name, std::string_view content) const {
  write_atomically(folder() / name, content);
  return folder() / name;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace stockbench

int main(int count, char** words) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  std::signal(SIGPIPE, SIG_IGN);
  testing::InitGoogleMock(&count, words);
  const int status = RUN_ALL_TESTS();
  stockbench::shared_servers.reset();
  return status;
}
