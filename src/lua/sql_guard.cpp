#include "lua/sql_guard.h"

#include <algorithm>

#include "base/text.h"
#include "servers/mysql_claim.h"
#include "store/sql_text.h"

namespace stockbench {
namespace {

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

// A statement's tokens. A position outside it gives an empty token.
class TokenList {
 public:
  explicit TokenList(std::string_view statement) : tokens_(sql_tokens(statement)) {}

  size_t size() const { return tokens_.size(); }
  // A word or symbol in lower case; empty for a quoted token.
  std::string keyword(size_t at) const { return at < size() && !is_quoted(at) ? tokens_[at].name() : ""; }
  // The same, and a quoted name without its quotes.
  std::string name(size_t at) const {
    return at < size() && !tokens_[at].text.starts_with('\'') ? tokens_[at].name() : "";
  }
  // The `shop` of `shop.stock`, but not the `stock` of `shop.stock.id` or the `session` of `@@session.autocommit`.
  bool is_first_qualifier(size_t at) const { return keyword(at + 1) == "." && !among(keyword(at - 1), {".", "@"}); }

  // For MariaDB's SET STATEMENT ... FOR, which wraps another statement.
  std::string_view text_after(std::string_view wanted) const {
    for (size_t at = 0; at + 1 < size(); ++at) {
      if (keyword(at) == wanted) return {tokens_[at + 1].text.begin(), tokens_.back().text.end()};
    }
    return {};
  }

  bool has_unqualified(const std::string& wanted) const {
    for (size_t at = 0; at < size(); ++at) {
      if (name(at) == wanted && keyword(at + 1) != "." && keyword(at - 1) != ".") return true;
    }
    return false;
  }

  // Whether only a value can stand here, and no table. It goes by the nearest keyword to the left that starts a clause.
  bool is_in_expression(size_t at) const {
    const bool on_is_condition = !among(keyword(0), {"create", "alter", "drop"}) && keyword(at - 1) != ",";
    int depth = 0;
    while (at-- > 0) {
      const std::string word = keyword(at);
      if (word == ")") ++depth;
      if (word == "(" && depth > 0) --depth;
      if (depth > 0 || keyword(at - 1) == ".") continue;
      if (among(word, {"select", "where", "set", "by", "having"})) return true;
      if (word == "on") return on_is_condition;
      if (among(word, {"from", "join", "straight_join", "update", "into", "table", "using", "references", ";"})) break;
    }
    return false;
  }

  // What a CREATE, ALTER or DROP is about: "table" for CREATE OR REPLACE TEMPORARY TABLE.
  std::string object_kind() const {
    for (size_t at = 1; at < size(); ++at) {
      if (keyword(at - 1) == "=" || keyword(at - 1) == "@") continue;  // DEFINER = user@host
      if (is_schema_object(keyword(at)) || is_server_object(keyword(at))) return keyword(at);
    }
    return "";
  }

  static bool is_schema_object(std::string_view kind) {
    return among(kind, {"table", "tables", "view", "index", "trigger", "procedure", "function", "event", "sequence"});
  }
  static bool is_server_object(std::string_view kind) {
    return among(kind,
                 {"database", "schema", "user", "role", "server", "tablespace", "instance", "logfile", "resource"});
  }

 private:
  bool is_quoted(size_t at) const { return tokens_[at].kind == SqlToken::Kind::quoted; }

  std::vector<SqlToken> tokens_;
};

bool only_reads(std::string_view verb) { return among(verb, {"select", "(", "show", "explain"}); }

void check_verb(const TokenList& tokens) {
  const std::string verb = tokens.keyword(0);
  if (among(verb, {"begin", "start", "commit"})) {
    throw InputError("a script cannot send '{}'; use begin(), commit() and rollback()", verb);
  }
  if (among(verb, {"create", "alter", "drop", "rename"})) {
    const std::string kind = tokens.object_kind();
    if (TokenList::is_schema_object(kind)) return;
    throw InputError("a script cannot send '{} {}': it works only inside this run's own schema", verb,
                     kind.empty() ? tokens.keyword(1) : kind);
  }
  const bool changes_rows = among(verb, {"insert", "replace", "update", "delete", "truncate", "with", "call"});
  const bool is_for_session = among(verb, {"do", "set", "savepoint", "release", "rollback"});
  if (only_reads(verb) || changes_rows || is_for_session || verb == "analyze") return;
  throw InputError("a script cannot send '{}'; it can read and change rows, and define objects in its own schema",
                   verb);
}

// These are looked for anywhere, because they can also stand in the body of a procedure.
void check_server_wide_effects(const TokenList& tokens) {
  const std::string verb = tokens.keyword(0);
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string word = tokens.keyword(at);
    const std::string next = tokens.keyword(at + 1);
    const bool is_assigned = word == "set" || (verb == "set" && word == ",");
    const size_t scope = next == "@" && tokens.keyword(at + 2) == "@" ? at + 3 : at + 1;
    const bool is_column = tokens.keyword(scope + 1) == "=";
    if (is_assigned && !is_column && among(tokens.keyword(scope), {"global", "persist", "persist_only"})) {
      throw InputError("a script cannot change a global setting");
    }
    if (at == 0 && word == "set" && among(next, {"password", "default", "role"})) {
      throw InputError("a script cannot send 'set {}'", next);
    }
    if (among(word, {"create", "alter", "drop"}) && among(next, {"database", "schema"})) {
      throw InputError("a script cannot send '{} {}': it works only inside this run's own schema", word, next);
    }
    const bool builds_sql =
        (word == "prepare" && tokens.keyword(at + 2) == "from") || (word == "execute" && next == "immediate");
    if (builds_sql) throw InputError("a script cannot build SQL on the server; build the text in Lua");
    if (word == "into" && among(next, {"outfile", "dumpfile"}))
      throw InputError("a script cannot write a file on the server");
  }
}

}  // namespace

SqlGuard::SqlGuard(MysqlConnection& admin, const std::string& own_schema, std::string_view source) {
  const std::string text = lowered(source);
  const SqlResult databases = admin.run("SELECT schema_name FROM information_schema.schemata");
  for (size_t row = 0; row < databases.rows(); ++row) {
    const std::string name = lowered(databases.text(row));
    if (name == lowered(own_schema) || name == "information_schema") continue;
    std::optional<Names>& objects = other_databases_[name];
    if (text.find(name) == std::string::npos) continue;
    if (!objects) objects.emplace();
    for (const SchemaObject& object : list_objects(admin, databases.text(row))) objects->insert(lowered(object.name));
  }
}

// `orders.id` is ambiguous if the server also has a database called `orders`. It is taken for a table's column if the
// statement also says `orders` alone, and either no table can stand there or that database has no object called `id`.
void SqlGuard::check_for_set_up(std::string_view statement) const {
  const TokenList tokens(statement);
  check_verb(tokens);
  if (tokens.keyword(0) == "set" && tokens.keyword(1) == "statement") check_verb(TokenList(tokens.text_after("for")));
  check_server_wide_effects(tokens);
  for (size_t at = 0; at < tokens.size(); ++at) {
    const auto database = other_databases_.find(tokens.name(at));
    if (database == other_databases_.end() || !tokens.is_first_qualifier(at)) continue;
    const auto& [name, objects] = *database;
    if (among(name, {"performance_schema", "sys"}) && only_reads(tokens.keyword(0))) continue;
    const std::string before = tokens.keyword(at - 1);
    const bool names_new_object =
        TokenList::is_schema_object(before) || among(before, {"exists", "to", "rename", "as"});
    const bool names_its_object = !objects || objects->contains(tokens.name(at + 2));
    const bool must_be_column = tokens.is_in_expression(at) && !among(tokens.keyword(at + 3), {"(", "."});
    if (tokens.has_unqualified(name) && !names_new_object && (must_be_column || !names_its_object)) continue;
    throw InputError(
        "'{0}.{1}' is in the database '{0}', outside this run's own schema; write the name without '{0}.', and create "
        "the table in setup()",
        name, tokens.name(at + 2));
  }
}

void SqlGuard::check_for_buyer(std::string_view statement) const {
  check_for_set_up(statement);
  const TokenList tokens(statement);
  const bool creates =
      tokens.keyword(0) == "create" && tokens.keyword(1) != "temporary" && tokens.object_kind() != "index";
  const bool renames =
      tokens.keyword(0) == "rename" || (tokens.keyword(0) == "alter" && tokens.has_unqualified("rename"));
  if (creates || renames) throw InputError("a script can create or rename tables, views and routines only in setup()");
}

}  // namespace stockbench
