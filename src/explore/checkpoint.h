#pragma once

#include "servers/servers.h"

namespace stockbench {

// The workspace as its set-up left it, to be put back before each schedule. It knows no table or key by name.
class Checkpoint {
 public:
  explicit Checkpoint(Servers& servers);

  // Deleted rows linger until they are purged and can change who blocks whom, chiefly in secondary indexes.
  enum class Restore {
    quick,     // rebuilds only the tables that have one
    thorough,  // rebuilds them all
  };
  void restore(Restore how);

 private:
  struct Table {
    std::string name;
    std::string insert;
    bool has_secondary_index;
  };

  Table saved(const std::string& name);

  Servers& servers_;
  std::vector<Table> tables_;
  std::vector<RedisCommand> keys_;
};

}  // namespace stockbench
