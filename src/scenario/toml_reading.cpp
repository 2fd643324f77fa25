#include "scenario/toml_reading.h"

#include <set>

#include "base/suggestion.h"
#include "base/text.h"

namespace stockbench {

std::string origin_of(const toml::node& node) {
  return fmt::format("{}:{}", node.source().path ? *node.source().path : "", node.source().begin.line);
}

void reject(const toml::node& node, std::string_view why) { throw InputError("{}: {}", origin_of(node), why); }

std::string read_text(const toml::node& node, std::string_view what) {
  if (!node.is_string()) reject(node, fmt::format("{} must be text in quotes", what));
  return node.as_string()->get();
}

std::vector<const toml::node*> read_list(const toml::node& node) {
  if (!node.is_array()) return {&node};
  std::vector<const toml::node*> elements;
  for (const toml::node& element : *node.as_array()) elements.push_back(&element);
  return elements;
}

std::string read_scalar(const toml::node& node, std::string_view what) {
  if (node.is_integer()) return fmt::to_string(node.as_integer()->get());
  if (node.is_floating_point()) return fmt::to_string(node.as_floating_point()->get());
  if (node.is_boolean()) return fmt::to_string(node.as_boolean()->get());
  if (!node.is_string()) reject(node, fmt::format("{} must be a number, or text in quotes", what));
  return node.as_string()->get();
}

void read_table(const toml::node& node, std::string_view what, const KeyReaders& readers) {
  if (!node.is_table()) reject(node, fmt::format("{} must be a table", what));
  std::set<std::string> seen;
  for (const auto& [spelled, value] : *node.as_table()) {
    const std::string key = replaced(canonical_name(spelled.str()), "-", "_");
    if (!seen.insert(key).second) reject(value, fmt::format("{} is given twice", key));
    if (readers.contains(key)) {
      readers.at(key)(value);
      continue;
    }
    std::vector<std::string> known;
    for (const auto& [name, reader] : readers) known.push_back(name);
    reject(value, unknown_name("key", spelled.str(), known));
  }
}

}  // namespace stockbench
