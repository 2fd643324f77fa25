#pragma once

#include <map>
#include <string>

#include "base/secrets.h"
#include "base/text.h"
#include "model/request_key.h"
#include "store/address.h"
#include "workload/needs.h"

namespace stockbench {

// One run's settings, and where its data is. It does not change while buyers use it.
struct RunContext {
  Settings settings;
  Needs needs;
  Address mysql;
  Address redis;
  std::string table_prefix;
  std::string name_prefix;
  std::multimap<std::string, std::string> foreign_keys;  // child table to parent
  RequestKeys request_keys{0, 0};

  std::string table(std::string_view name) const { return table_prefix + std::string(name); }
  // For Redis keys and named locks, both of which are server-wide.
  std::string key(std::string_view name) const { return name_prefix + std::string(name); }
  std::string key(std::string_view name, ProductId product) const { return key(name) + ":" + std::to_string(product); }
  std::string without_prefixes(std::string_view text) const {
    return replaced(replaced(text, name_prefix, ""), table_prefix, "");
  }
  // A step as people should see it, without secrets and without the random part of its names.
  std::string shown(std::string_view text) const { return without_prefixes(without_secrets(text)); }
};

}  // namespace stockbench
