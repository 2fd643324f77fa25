#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "explore/search.h"
#include "session/session.h"

namespace stockbench {

using testing::HasSubstr;
using testing::Not;

// One private MySQL and Redis for the whole suite.
Servers& test_servers();
MysqlConnection& test_admin();
// For an account, as in "root" or "user:password".
std::string test_mysql_url(const std::string& login = "root", const std::string& database = "");

// Settings are written "threads=2 stock=1". A strategy may be a script, by its path from the source folder.
Values values_of(const std::string& settings);
Cell cell_of(const std::string& strategy, const std::string& settings);
Json race(const std::string& strategy, const std::string& settings = "");
Exploration search(const std::string& strategy, const std::string& settings = "");

int64_t count_in(const Json& run, std::string_view column);
std::string findings_of(const Json& run);
std::string findings_of(const Audit& audit);

struct Ran {
  int status;
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
  Json first_run() const { return json()["runs"][0]; }
};

// A test with a folder of its own, which is also TMPDIR.
class InFolder : public testing::Test {
 protected:
  // A bash script, with `stockbench` on the PATH and no server named.
  Ran shell(const std::string& script) const;
  // The same, with the suite's servers in STOCKBENCH_MYSQL and STOCKBENCH_REDIS.
  Ran shell_with_servers(const std::string& script) const;
  Ran stockbench(const std::string& arguments) const { return shell_with_servers("stockbench " + arguments); }

  fs::path write(const std::string& name, std::string_view content) const;
  std::string read(const std::string& name) const { return read_file(folder() / name, 1 << 26); }
  const fs::path& folder() const { return scratch_.path(); }

 private:
  ScratchFolder scratch_;
};

// The message of the error that the action throws.
std::string error_of(const std::function<void()>& action);

}  // namespace stockbench
