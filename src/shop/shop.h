#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/text.h"
#include "model/requests.h"
#include "scenario/service.h"
#include "store/address.h"

namespace stockbench {

class SqlGuard;

// Where one run's things are. It does not change while buyers use it.
struct Shop {
  Settings settings;
  Address mysql;
  Address redis;
  std::string table_prefix;
  std::string name_prefix;
  std::string stock;  // the two tables that every strategy has
  std::string orders;
  std::multimap<std::string, std::string> foreign_keys;  // child table to parent
  std::shared_ptr<const Service> service;
  std::shared_ptr<const SqlGuard> sql_guard;  // for a script

  std::string table(std::string_view name) const { return table_prefix + std::string(name); }
  // A step as people should see it, without the random part of its names.
  std::string without_prefixes(std::string_view text) const {
    return replaced(replaced(text, name_prefix, ""), table_prefix, "");
  }
  // For Redis keys and named locks, both of which are server-wide.
  std::string key(std::string_view name) const { return name_prefix + std::string(name); }
  std::string key(std::string_view name, ProductId product) const { return key(name) + ":" + std::to_string(product); }
};

}  // namespace stockbench
