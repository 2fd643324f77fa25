#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stockbench {

// A string literal that means the same under every sql_mode.
std::string sql_literal(std::string_view text);
std::string sql_identifier(std::string_view name);

struct SqlToken {
  enum class Kind { word, quoted, symbol };
  Kind kind;
  std::string_view text;

  // In lower case, and without its quotes.
  std::string name() const;
};

// Leaves out space and comments. The tokens point into the statement.
std::vector<SqlToken> sql_tokens(std::string_view statement);
// Its first word, in lower case.
std::string sql_verb(std::string_view statement);
// The literal in GET_LOCK('name', ...); empty for any other statement.
std::string_view named_lock_in(std::string_view statement);
// Puts the literals in place of each `?`, as Connector/J does by default. Throws StoreError if the counts differ.
std::string bind_parameters(std::string_view statement, const std::vector<std::string>& literals);

}  // namespace stockbench
