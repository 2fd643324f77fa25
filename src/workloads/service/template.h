#pragma once

#include <string>
#include <vector>

namespace stockbench {

// Text with {{name}} for a number and {{env:NAME}} for an environment variable.
class Template {
 public:
  // Where the text will stand, and so how a variable's value is escaped.
  enum class Place { url, header, json, form, xml, plain, sql };

  // `names` are the numbers that may appear. Throws InputError.
  Template(std::string_view text, Place place, const std::vector<std::string>& names);

  // One value for each of the names.
  std::string fill(std::initializer_list<int64_t> values) const;
  bool uses(size_t name) const;
  // Each variable's value, raw and as escaped.
  const std::vector<std::string>& secrets() const { return secrets_; }

 private:
  std::string variable(const std::string& name, Place place, bool starts_the_text);

  struct Piece {
    std::string text;
    size_t name;  // the number that follows the text
  };
  std::vector<Piece> pieces_;
  std::string tail_;
  std::vector<std::string> secrets_;
};

}  // namespace stockbench
