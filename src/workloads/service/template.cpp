#include "workloads/service/template.h"

#include <algorithm>

#include "base/errors.h"
#include "base/files.h"
#include "base/json.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "servers/url.h"

namespace stockbench {

Template::Template(std::string_view text, Place place, const std::vector<std::string>& names) {
  for (size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
    const size_t close = text.find("}}", open);
    if (close == std::string_view::npos) throw InputError("in [service], a {{{{ is never closed by }}}}");
    const std::string name = trimmed(text.substr(open + 2, close - open - 2));
    tail_ += text.substr(0, open);
    text.remove_prefix(close + 2);
    if (name.starts_with("env:") && place != Place::sql) {
      tail_ += variable(name.substr(4), place, pieces_.empty() && tail_.empty());
      continue;
    }
    const auto known = std::ranges::find(names, lowered(name));
    if (known == names.end()) throw InputError("in [service], {}", unknown_name("placeholder", name, names));
    pieces_.push_back({std::exchange(tail_, ""), static_cast<size_t>(known - names.begin())});
  }
  tail_ += text;
}

std::string Template::variable(const std::string& name, Place place, bool starts_the_text) {
  const auto value = environment_variable(name);
  if (!value) throw InputError("[service] uses the environment variable {}, which is not set", name);
  std::string escaped = *value;
  if (place == Place::header && one_line(*value) != *value) {
    throw InputError("the environment variable {} holds a line break, which a header cannot", name);
  }
  // At the start of a URL it is the base of the URL, not a value in it.
  if (place == Place::form || (place == Place::url && !starts_the_text)) escaped = percent_encoded(*value);
  if (place == Place::xml) escaped = xml_escaped(*value);
  if (place == Place::json) {
    const std::string quoted = dumped(*value);
    escaped = quoted.substr(1, quoted.size() - 2);
  }
  secrets_.insert(secrets_.end(), {escaped, *value});
  return escaped;
}

std::string Template::fill(std::initializer_list<int64_t> values) const {
  std::string text;
  for (const Piece& piece : pieces_) text.append(piece.text).append(std::to_string(values.begin()[piece.name]));
  return text + tail_;
}

bool Template::uses(size_t name) const { return std::ranges::count(pieces_, name, &Piece::name) > 0; }

}  // namespace stockbench
