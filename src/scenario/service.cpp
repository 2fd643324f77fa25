#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "model/setting.h"
#include "scenario/toml_reading.h"

namespace stockbench {
namespace {

void read_statuses(const toml::node& list, Service::Rule& rule) {
  for (const toml::node* status : read_list(list)) {
    rule.statuses.push_back(to_integer(read_scalar(*status, "status")).value_or(0));
    if (rule.statuses.back() < 200 || rule.statuses.back() > 599) reject(*status, "status takes 200 to 599");
  }
}

void read_rule(const toml::node& node, Service::Rule& rule) {
  const auto read_pointer = [&](const toml::node& text) {
    rule.pointer = read_text(text, "json");
    if (!succeeds([&] { return Json::json_pointer(rule.pointer.value()); }))
      reject(text, "json takes a JSON pointer, such as \"/result\"");
  };
  const auto read_equals = [&](const toml::node& list) {
    for (const toml::node* value : read_list(list)) {
      const std::string text = read_scalar(*value, "equals");
      rule.equals.push_back(value->is_string() ? dumped(text) : text);
      if (!Json::accept(rule.equals.back())) reject(*value, "equals takes values that JSON can hold");
    }
  };
  const auto read_contains = [&](const toml::node& list) {
    for (const toml::node* value : read_list(list)) {
      if (rule.contains.emplace_back(read_text(*value, "contains")).empty()) reject(*value, "contains needs some text");
    }
  };
  read_table(node, "an answer",
             {{"status", [&](const toml::node& list) { read_statuses(list, rule); }},
              {"header", [&](const toml::node& name) { rule.header = lowered(trimmed(read_text(name, "header"))); }},
              {"json", read_pointer},
              {"equals", read_equals},
              {"contains", read_contains}});
  if (rule.pointer && !rule.header.empty()) reject(node, "a rule looks at a header or at json, not at both");
  if (rule.pointer && !rule.reads_text()) reject(node, "json needs equals or contains, the value to look for");
  if (rule.statuses.empty() && !rule.reads_text()) reject(node, "a rule needs a status, a header, equals or contains");
}

// A status or a table, or a list of these.
void read_rules(const toml::node& node, Outcome outcome, Service& service) {
  for (const toml::node* element : read_list(node)) {
    Service::Rule& rule = service.rules.emplace_back(Service::Rule{outcome});
    element->is_table() ? read_rule(*element, rule) : read_statuses(*element, rule);
  }
}

template <class Value>
bool share_a_value(const std::vector<Value>& left, const std::vector<Value>& right) {
  return std::ranges::find_first_of(left, right) != left.end();
}

// A rule that looks at text beats one that does not, so only two rules of the same sort can conflict.
bool fit_the_same_answer(const Service::Rule& left, const Service::Rule& right) {
  if (left.outcome == right.outcome || left.reads_text() != right.reads_text()) return false;
  const bool same_status =
      left.statuses.empty() || right.statuses.empty() || share_a_value(left.statuses, right.statuses);
  const bool same_place = left.header == right.header && left.pointer.value_or("") == right.pointer.value_or("");
  const bool same_text = share_a_value(left.equals, right.equals) || share_a_value(left.contains, right.contains);
  return same_status && (!left.reads_text() || (same_place && same_text));
}

void check_rules(const toml::node& node, Service& service) {
  std::ranges::stable_sort(service.rules, {}, &Service::Rule::outcome);
  for (const Outcome required : {Outcome::sold, Outcome::sold_out}) {
    if (std::ranges::contains(service.rules, required, &Service::Rule::outcome)) continue;
    reject(node, fmt::format("[service] needs {}, or a script", name_of(required)));
  }
  for (auto first = service.rules.begin(); first != service.rules.end(); ++first) {
    for (auto second = first + 1; second != service.rules.end(); ++second) {
      if (!fit_the_same_answer(*first, *second)) continue;
      reject(
          node,
          fmt::format("one answer would fit both {} and {}; make them differ in the status, a header, json or contains",
                      name_of(first->outcome), name_of(second->outcome)));
    }
  }
}

int read_port(const toml::node& node, const char* what) {
  constexpr int64_t kLastPort = 65535;
  const std::string given = canonical_name(trimmed(read_scalar(node, what)));
  if (given == "auto") return ProxyPorts::kAnyFree;
  const int64_t port = to_integer(given).value_or(0);
  if (port < 1 || port > kLastPort) reject(node, fmt::format(R"({} takes a port, such as 3307, or "auto")", what));
  return static_cast<int>(port);
}

void read_headers(const toml::node& node, Service& service) {
  if (!node.is_table()) reject(node, "headers must be a table");
  for (const auto& [name, value] : *node.as_table()) {
    const auto& [key, text] = service.headers.emplace_back(name.str(), read_scalar(value, "a header"));
    if (!is_header(key, text)) {
      reject(value, "a header cannot hold a line break, nor its name a space or colon");
    }
  }
}

}  // namespace

bool is_header(std::string_view name, std::string_view value) {
  constexpr std::string_view kLineEnds("\r\n\0", 3);
  const bool is_one_line =
      name.find_first_of(kLineEnds) == std::string::npos && value.find_first_of(kLineEnds) == std::string::npos;
  return is_one_line && !name.empty() && name.find_first_of(": \t") == std::string::npos;
}

std::optional<std::string> http_method(std::string_view text) {
  std::string method(text);
  for (char& letter : method) letter = static_cast<char>(std::toupper(letter & 0xff));
  const bool is_word =
      !method.empty() && std::ranges::all_of(method, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
  return is_word ? std::optional(method) : std::nullopt;
}

Service read_service(const toml::node& node, const InputFile& scenario) {
  Service service;
  const auto text = [](std::string& target, const char* what) {
    return [&target, what](const toml::node& value) { target = read_text(value, what); };
  };
  const auto texts = [](std::vector<std::string>& target, const char* what) {
    return [&target, what](const toml::node& list) {
      for (const toml::node* value : read_list(list)) target.push_back(read_text(*value, what));
    };
  };
  const auto rules = [&](Outcome outcome) {
    return [&service, outcome](const toml::node& value) { read_rules(value, outcome, service); };
  };
  const auto refuse_command = [](const toml::node& value) {
    reject(
        value,
        "a scenario cannot hold a command; give it after --, as in: stockbench run --scenario=shop.toml -- npm start");
  };
  const auto refuse_misplaced = [](const toml::node& value) {
    reject(value, "schema and user_data belong at the top of the file, above [service]");
  };
  const auto duration = [](Nanos& target, const char* what) {
    return [&target, what](const toml::node& value) {
      const std::string given = read_scalar(value, what);
      const auto parse = [&] { target = Nanos(static_cast<int64_t>(setting_of(SettingId::timeout).parse(given))); };
      if (!succeeds(parse)) reject(value, fmt::format(R"({} takes a duration with its unit, such as "5s")", what));
    };
  };
  read_table(
      node, "service",
      {{"url", texts(service.urls, "url")},
       {"method", text(service.method, "method")},
       {"headers", [&](const toml::node& value) { read_headers(value, service); }},
       {"body", text(service.body, "body")},
       {"ca_file", text(service.ca_file, "ca_file")},
       {"timeout", duration(service.timeout, "timeout")},
       {"start_timeout", duration(service.start_timeout, "start_timeout")},
       {"script",
        [&](const toml::node& value) { service.script = scenario.beside(trimmed(read_text(value, "script"))); }},
       {"mysql_proxy", [&](const toml::node& value) { service.proxies.mysql = read_port(value, "mysql_proxy"); }},
       {"redis_proxy", [&](const toml::node& value) { service.proxies.redis = read_port(value, "redis_proxy"); }},
       {"command", refuse_command},
       {"schema", refuse_misplaced},
       {"user_data", refuse_misplaced},
       {"sold", rules(Outcome::sold)},
       {"sold_out", rules(Outcome::sold_out)},
       {"refused", rules(Outcome::refused)},
       {"reset", texts(service.reset, "reset")},
       {"remaining", text(service.remaining, "remaining")},
       {"count_orders", text(service.count_orders, "count_orders")},
       {"list_buyers", text(service.list_buyers, "list_buyers")}});

  if (service.urls.empty()) reject(node, "[service] needs url");
  if (!service.script) {
    check_rules(node, service);
  } else if (!service.rules.empty() || !service.body.empty() || service.method != Service().method) {
    reject(node, "with a script, leave out method, body, sold, sold_out and refused; the script replaces them");
  }
  const std::optional<std::string> method = http_method(service.method);
  if (!method) reject(node, "method must be one word, such as POST");
  service.method = *method;
  if (!service.ca_file.empty()) service.ca_file = scenario.beside(service.ca_file).path;
  return service;
}

}  // namespace stockbench
