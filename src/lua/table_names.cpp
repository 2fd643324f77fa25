#include "lua/table_names.h"

#include <algorithm>

#include "base/text.h"
#include "shop/deadlock_cause.h"
#include "store/sql_text.h"
#include "store/store_error.h"

namespace stockbench {
namespace {

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_name(const SqlToken& token) { return token.kind == SqlToken::Kind::word || token.text.starts_with('`'); }

std::string bare_name(const SqlToken& token) {
  return std::string(token.text.starts_with('`') ? token.text.substr(1, token.text.size() - 2) : token.text);
}

// Says, token by token, where a statement's grammar expects a table.
class TablePlaces {
 public:
  explicit TablePlaces(std::string verb) : verb_(std::move(verb)) {}

  bool is_table(const std::string& word) {
    const std::string before = std::exchange(previous_, word);
    if (expected_ && among(word, {"if", "not", "exists", "ignore", "low_priority", "into", "table"})) return false;
    const bool table = expected_ && word != "(";
    if (word == "(") outer_lists_.push_back(std::exchange(in_list_, false));
    if (word == ")" && !outer_lists_.empty()) {
      in_list_ = outer_lists_.back();
      outer_lists_.pop_back();
    }
    const bool opens_list = word == "from" || (word == "update" && !among(before, {"for", "key", "on"})) ||
                            (word == "table" && verb_ == "drop");
    const bool leads = before.empty() && among(word, {"insert", "replace", "truncate"});
    in_list_ =
        opens_list || (in_list_ && !among(word, {"where", "set", "group", "order", "having", "limit", "union", "for"}));
    expected_ = opens_list || leads || (in_list_ && word == ",") || among(word, {"join", "table", "references"}) ||
                (word == "on" && among(verb_, {"create", "drop"}) && !seen_table_);
    seen_table_ |= table;
    return table;
  }

 private:
  std::string verb_;
  std::string previous_;
  bool expected_ = false;
  bool in_list_ = false;
  bool seen_table_ = false;
  std::vector<bool> outer_lists_;
};

}  // namespace

std::string with_table_prefix(std::string_view statement, const std::string& prefix,
                              const std::vector<std::string>& tables) {
  const std::vector<SqlToken> tokens = sql_tokens(statement);
  const std::string verb = sql_verb(statement);
  const bool writes = among(verb, {"insert", "replace", "update", "delete", "create", "alter", "drop", "truncate"});
  if (verb == "with" && Footprint::of(statement).writes()) {
    throw StoreError(StoreError::Kind::statement, "a script's write cannot start with WITH; use a subquery");
  }
  const bool reads = among(verb, {"select", "with", "(", "do", "set", "savepoint", "release", "rollback"});
  const auto refuse = [](const std::string& why) { return StoreError(StoreError::Kind::statement, why); };
  if (!writes && !reads)
    throw refuse(fmt::format("a script cannot send '{}'; use begin(), commit() and rollback() for those", verb));

  std::string rewritten;
  const char* copied = statement.data();
  TablePlaces places(verb);
  bool names_a_table = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const SqlToken& token = tokens[at];
    const std::string word = lowered(token.text);
    if (verb == "set" && among(word, {"global", "persist", "persist_only"}))
      throw refuse("a script cannot change a global setting");
    const bool is_table = places.is_table(word) && is_name(token);
    const bool qualifies = is_name(token) && at + 1 < tokens.size() && tokens[at + 1].text == ".";
    if (!is_table && !qualifies) continue;
    const std::string table = prefix + bare_name(token);
    if (std::ranges::count(tables, table) > 0) {
      names_a_table |= is_table;
      if (!prefix.empty()) rewritten.append(copied, token.text.data()).append(sql_identifier(table));
      if (!prefix.empty()) copied = token.text.data() + token.text.size();
    } else if (is_table && writes && word != "dual") {
      throw refuse(word == "orders"
                       ? "there is no table 'orders' while the setting orders is off"
                       : fmt::format("'{}' is not one of this run's tables; a script creates its own in setup()",
                                     bare_name(token)));
    }
  }
  if (writes && !names_a_table) throw refuse("a script may change only this run's tables");
  return rewritten.append(copied, statement.data() + statement.size());
}

std::optional<std::string> table_created_by(std::string_view statement) {
  const std::vector<SqlToken> tokens = sql_tokens(statement);
  if (tokens.size() < 3 || sql_verb(statement) != "create" || lowered(tokens[1].text) != "table") return std::nullopt;
  const size_t name = lowered(tokens[2].text) == "if" ? 5 : 2;
  return name < tokens.size() && is_name(tokens[name]) ? std::optional(bare_name(tokens[name])) : std::nullopt;
}

}  // namespace stockbench
