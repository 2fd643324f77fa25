#pragma once

#include <set>

#include "step/step.h"
#include "store/mysql.h"

namespace stockbench {

// Sends a buyer's statements, and adds `commit-delay` to each commit that wrote. A semi-synchronous source waits for
// its replica while the rows are locked and the changes are not visible. A wait directly before COMMIT has the same
// effect.
class DelayedCommits {
 public:
  enum class Place { in_transaction, alone };

  explicit DelayedCommits(StepContext& steps) : steps_(steps) {}

  // Only within an ActiveStep.
  SqlResult run(MysqlConnection& connection, const std::string& statement, ResultDetail detail, Place place);

 private:
  SqlResult write_alone(MysqlConnection& connection, const std::string& statement, ResultDetail detail);

  StepContext& steps_;
  std::set<const MysqlConnection*> have_written_;  // since their last BEGIN
};

}  // namespace stockbench
