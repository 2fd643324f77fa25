#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/convert.hpp>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cwchar>

namespace stockbench {
namespace {

struct Prefix {
  size_t bytes = 0;
  size_t width = 0;
};

Prefix longest_prefix(std::string_view text, size_t width) {
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kUtf8);
  Prefix prefix;
  while (prefix.bytes < text.size()) {
    wchar_t letter = L'?';
    std::mbstate_t state{};
    const size_t length = std::mbrtowc(&letter, text.data() + prefix.bytes, text.size() - prefix.bytes, &state);
    const auto columns = static_cast<size_t>(std::max(wcwidth(letter), 0));
    if (prefix.width + columns > width) break;
    prefix.bytes += length >= 1 && length <= 4 ? length : 1;
    prefix.width += columns;
  }
  uselocale(previous);
  return prefix;
}

}  // namespace

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

bool equals_in_any_case(std::string_view left, std::string_view right) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(kSpace) - first + 1));
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  return boost::replace_all_copy(std::string(text), from, to);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

std::string canonical_name(std::string_view name) { return replaced(lowered(trimmed(name)), "_", "-"); }

std::string one_line(std::string_view text) {
  std::wstring letters = boost::nowide::widen(text.data(), text.size());  // bytes that are not UTF-8 become U+FFFD
  for (wchar_t& letter : letters) {
    const bool is_control = letter < 0x20 || (letter >= 0x7f && letter <= 0x9f);
    const bool is_outside_xml = letter == 0xfffe || letter == 0xffff;
    if (is_control || is_outside_xml) letter = L' ';
  }
  return boost::nowide::narrow(letters);
}

size_t length_of_valid_utf8(std::string_view text) {
  namespace utf = boost::nowide::utf;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const start = next;
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
    if (letter == utf::illegal || letter == utf::incomplete || letter == 0)
      return static_cast<size_t>(start - text.begin());
  }
  return text.size();
}

std::string hexadecimal(std::string_view bytes) {
  std::string digits;
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(digits));
  return digits;
}

std::string xml_escaped(std::string_view text) {
  std::string result = replaced(one_line(text), "&", "&amp;");
  return replaced(replaced(replaced(replaced(result, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;"), "'", "&#39;");
}

std::optional<int64_t> to_integer(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string with_commas(int64_t number) {
  const auto magnitude = static_cast<uint64_t>(number);
  return fmt::format("{}{}", number < 0 ? "-" : "", fmt::group_digits(number < 0 ? -magnitude : magnitude));
}

std::string counted(int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string rounded(double number) {
  const double size = std::abs(number);
  if (size >= 99.95 || size == 0) return with_commas(std::llround(number));
  if (size >= 9.995) return fmt::format("{:.1f}", number);
  return fmt::format("{:.{}f}", number, size >= 0.1 ? 2 : 3);
}

std::string percent_text(double share) {
  if (share == 0 || share == 1) return share == 0 ? "0%" : "100%";
  return share < 0.001 ? "<0.1%" : fmt::format("{:.1f}%", std::min(100 * share, 99.9));
}

std::string duration_text(Nanos span) {
  const std::pair<Nanos, const char*> units[] = {{1h, "h"}, {1min, "min"}, {1s, "s"}, {1ms, "ms"}};
  if (span == 0s) return "0";
  for (const auto& [unit, name] : units) {
    if (span % unit == 0s) return fmt::format("{}{}", span / unit, name);
  }
  return fmt::format("{}us", in_nanos(span) / 1e3);
}

size_t display_width(std::string_view text) { return longest_prefix(text, SIZE_MAX).width; }

std::string shortened(std::string_view text, size_t width) {
  if (longest_prefix(text, width).bytes == text.size()) return std::string(text);
  return std::string(text.substr(0, longest_prefix(text, width - 1).bytes)) + "…";
}

std::string wrapped(std::string_view text, size_t width, std::string_view indent) {
  std::string result;
  size_t column = 0;
  for (const std::string& word : split(text, ' ')) {
    const size_t length = display_width(word);
    if (column > 0 && column + 1 + length > width) {
      result.append("\n").append(indent);
      column = indent.size();
    } else if (column > 0) {
      result += ' ';
      ++column;
    }
    result += word;
    column += length;
  }
  return result;
}

}  // namespace stockbench
