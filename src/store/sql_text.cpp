#include "store/sql_text.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "store/store_error.h"

namespace stockbench {
namespace {

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80; }

size_t length_through(std::string_view text, std::string_view closer, size_t from) {
  const size_t found = text.find(closer, from);
  return found == std::string_view::npos ? text.size() : found + closer.size();
}

size_t quoted_length(std::string_view text) {
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\\' && text[0] != '`') ++at;
  }
  return text.size();
}

size_t ignorable_length(std::string_view text) {
  if (std::isspace(static_cast<unsigned char>(text[0])) != 0) return 1;
  // The server runs what is inside a version comment, as in /*!80016 ... */, so only its two ends are left out.
  if (text.starts_with("/*!") || text.starts_with("/*M!")) {
    return std::min(text.find_first_not_of("0123456789", text.find('!') + 1), text.size());
  }
  if (text.starts_with("*/") && !text.starts_with("*/*")) return 2;
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  const bool dashes = text.starts_with("--") && (text.size() == 2 || static_cast<unsigned char>(text[2]) <= ' ');
  return dashes || text[0] == '#' ? length_through(text, "\n", 1) : 0;
}

std::optional<SqlToken> take_token(std::string_view& rest) {
  while (!rest.empty() && ignorable_length(rest) > 0) rest.remove_prefix(ignorable_length(rest));
  if (rest.empty()) return std::nullopt;
  SqlToken token{SqlToken::Kind::symbol, rest.substr(0, 1)};
  if (rest[0] == '\'' || rest[0] == '"' || rest[0] == '`') {
    token = {SqlToken::Kind::quoted, rest.substr(0, quoted_length(rest))};
  } else if (is_word_letter(static_cast<unsigned char>(rest[0]))) {
    token = {SqlToken::Kind::word, {rest.begin(), std::ranges::find_if_not(rest, is_word_letter)}};
  }
  rest.remove_prefix(token.text.size());
  return token;
}

}  // namespace

std::string sql_literal(std::string_view text) {
  // What a backslash means depends on NO_BACKSLASH_ESCAPES; hexadecimal does not.
  if (text.find_first_of(std::string_view("\\\0", 2)) == std::string_view::npos) {
    return "'" + replaced(text, "'", "''") + "'";
  }
  std::string literal = "_utf8mb4 X'";
  for (const char letter : text) literal += fmt::format("{:02x}", static_cast<unsigned char>(letter));
  return literal + "'";
}

std::string sql_identifier(std::string_view name) { return "`" + replaced(name, "`", "``") + "`"; }

std::vector<SqlToken> sql_tokens(std::string_view statement) {
  std::vector<SqlToken> tokens;
  while (const auto token = take_token(statement)) tokens.push_back(*token);
  return tokens;
}

std::string SqlToken::name() const {
  if (kind != Kind::quoted || text.size() < 2) return lowered(text);
  const std::string quote(1, text.front());
  return lowered(replaced(text.substr(1, text.size() - 2), quote + quote, quote));
}

std::string sql_verb(std::string_view statement) {
  const auto token = take_token(statement);
  return token ? lowered(token->text) : "";
}

std::string_view named_lock_in(std::string_view statement) {
  const std::vector<SqlToken> tokens = sql_tokens(statement);
  for (size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (lowered(tokens[at].text) == "get_lock" && tokens[at + 2].kind == SqlToken::Kind::quoted)
      return tokens[at + 2].text;
  }
  return {};
}

std::string bind_parameters(std::string_view statement, const std::vector<std::string>& literals) {
  std::string bound;
  size_t marks = 0;
  const char* copied = statement.data();
  for (std::string_view rest = statement; const auto token = take_token(rest);) {
    if (token->text != "?" || ++marks > literals.size()) continue;
    bound.append(copied, token->text.data()).append(literals[marks - 1]);
    copied = token->text.data() + 1;
  }
  if (marks != literals.size()) {
    throw StoreError(StoreError::Kind::statement, fmt::format("the statement has {} but was given {}",
                                                              counted(static_cast<int64_t>(marks), "? mark"),
                                                              counted(static_cast<int64_t>(literals.size()), "value")));
  }
  return bound.append(copied, statement.data() + statement.size());
}

}  // namespace stockbench
