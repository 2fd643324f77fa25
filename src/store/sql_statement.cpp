#include "store/sql_statement.h"

#include <algorithm>

namespace stockbench {

SqlStatement::SqlStatement(std::string_view text) {
  while (const auto token = take_token(text)) {
    tokens_.push_back(*token);
    names_.push_back(token->name());
  }
  for (size_t at = 1; keyword(0) == "with" && at < size(); ++at) {
    if (keyword(at - 1) == ")" && is_among(keyword(at), {"update", "delete"})) verb_ = at;
  }
}

bool SqlStatement::is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool SqlStatement::is_schema_object(std::string_view kind) {
  return is_among(kind, {"table", "tables", "view", "index", "trigger", "procedure", "function", "event", "sequence"});
}

std::string_view SqlStatement::keyword(size_t at) const {
  if (at >= size() || tokens_[at].kind == SqlToken::Kind::quoted) return {};
  return names_[at];
}

std::string_view SqlStatement::name(size_t at) const {
  if (at >= size() || tokens_[at].text.starts_with('\'')) return {};
  return names_[at];
}

std::string_view SqlStatement::text_from(size_t at) const {
  if (at >= size()) return {};
  return {tokens_[at].text.begin(), tokens_.back().text.end()};
}

size_t SqlStatement::find(std::string_view wanted, size_t from) const {
  while (from < size() && keyword(from) != wanted) ++from;
  return std::min(from, size());
}

std::string_view SqlStatement::object_kind() const {
  for (size_t at = 1; at < size(); ++at) {
    const bool is_part_of_definer = is_among(keyword(at - 1), {"=", "@"});  // DEFINER = user@host
    const bool is_server_object = is_among(
        keyword(at), {"database", "schema", "user", "role", "server", "tablespace", "instance", "logfile", "resource"});
    if (!is_part_of_definer && (is_server_object || is_schema_object(keyword(at)))) return keyword(at);
  }
  return {};
}

std::string_view SqlStatement::table() const {
  if (verb() == "update") return name(verb_ + 1);
  return name(find(inserts() ? "into" : "from", verb_) + 1);
}

std::string SqlStatement::row() const {
  const size_t equals = find("=", find("where"));
  if (equals + 1 >= size()) return "";
  return names_[equals - 1] + "=" + names_[equals + 1];
}

SqlStatement::LockMode SqlStatement::lock_mode() const {
  const std::string_view after_for = keyword(find("for") + 1);
  if (writes_rows() || after_for == "update") return LockMode::exclusive;
  const bool in_share_mode = keyword(find("lock") + 2) == "share";
  return after_for == "share" || in_share_mode ? LockMode::shared : LockMode::none;
}

std::string_view SqlStatement::named_lock() const {
  const size_t argument = find("get_lock") + 2;
  if (argument >= size() || tokens_[argument].kind != SqlToken::Kind::quoted) return {};
  return tokens_[argument].text;
}

bool SqlStatement::has_unqualified(std::string_view wanted) const {
  for (size_t at = 0; at < size(); ++at) {
    if (name(at) == wanted && keyword(at + 1) != "." && keyword(at - 1) != ".") return true;
  }
  return false;
}

// It goes by the nearest keyword to the left that starts a clause, and skips whatever is in closed parentheses.
bool SqlStatement::is_in_expression(size_t at) const {
  // CREATE INDEX has a table after its ON, and so has a comma after a join's condition.
  const bool on_starts_condition = !defines_object() && keyword(at - 1) != ",";
  int depth = 0;
  for (size_t after = at; after > 0; --after) {
    const std::string_view word = keyword(after - 1);
    if (word == ")") ++depth;
    if (word == "(" && depth > 0) --depth;
    const bool is_column_name = keyword(after - 2) == ".";
    if (depth > 0 || is_column_name) continue;
    if (is_among(word, {"select", "where", "set", "by", "having"})) return true;
    if (word == "on") return on_starts_condition;
    if (is_among(word, {"from", "join", "straight_join", "update", "into", "table", "using", "references", ";"})) break;
  }
  return false;
}

}  // namespace stockbench
