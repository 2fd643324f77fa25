#pragma once

#include "servers/servers.h"

namespace stockbench {

// The workspace as its set-up left it, to be put back before each schedule. It knows no table or key by name.
class Checkpoint {
 public:
  explicit Checkpoint(Servers& servers);

  // Deleted rows linger until they are purged and can change who blocks whom, chiefly in secondary indexes.
  // Tables that have one are always rebuilt; `thorough` rebuilds the others too.
  void restore(bool thorough);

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
