#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "model/setting.h"
#include "scenario/toml_reading.h"

namespace stockbench {
namespace {

void read_rule(const toml::node& node, Service::Rule& rule) {
  const auto read_statuses = [&](const toml::node& list) {
    for (const toml::node* status : read_list(list)) {
      rule.statuses.push_back(to_integer(read_scalar(*status, "status")).value_or(0));
      if (rule.statuses.back() < 200 || rule.statuses.back() > 599) reject(*status, "status takes 200 to 599");
    }
  };
  const auto read_pointer = [&](const toml::node& text) {
    rule.pointer = read_text(text, "json");
    if (!succeeds([&] { return Json::json_pointer(rule.pointer); }))
      reject(text, "json takes a JSON pointer, such as \"/result\"");
  };
  const auto read_values = [&](const toml::node& list) {
    for (const toml::node* value : read_list(list)) {
      const std::string text = read_scalar(*value, "equals");
      rule.values.push_back(value->is_string() ? dumped(text) : text);
      if (!Json::accept(rule.values.back())) reject(*value, "equals takes values that JSON can hold");
    }
  };
  if (!node.is_table()) {
    read_statuses(node);
    return;
  }
  read_table(node, "an answer", {{"status", read_statuses}, {"json", read_pointer}, {"equals", read_values}});
  if (!rule.pointer.empty() && rule.values.empty()) reject(node, "json needs equals, the value to look for");
}

template <class Value>
bool share_a_value(const std::vector<Value>& left, const std::vector<Value>& right) {
  return std::ranges::find_first_of(left, right) != left.end();
}

// A rule that looks at the body beats one that does not, so only two rules of the same sort can conflict.
bool fit_the_same_answer(const Service::Rule& left, const Service::Rule& right) {
  if (!left.given() || !right.given() || left.values.empty() != right.values.empty()) return false;
  const bool same_status =
      left.statuses.empty() || right.statuses.empty() || share_a_value(left.statuses, right.statuses);
  const bool same_body =
      left.values.empty() || (left.pointer == right.pointer && share_a_value(left.values, right.values));
  return same_status && same_body;
}

void refuse_conflicting_rules(const toml::node& node, const Service& service) {
  const std::array rules = {std::pair("sold", &service.sold), std::pair("sold_out", &service.sold_out),
                            std::pair("refused", &service.refused)};
  for (size_t first = 0; first < rules.size(); ++first) {
    for (size_t second = first + 1; second < rules.size(); ++second) {
      if (!fit_the_same_answer(*rules[first].second, *rules[second].second)) continue;
      reject(node,
             fmt::format(
                 "one answer would fit both {} and {}; tell them apart with another status, or with json and equals",
                 rules[first].first, rules[second].first));
    }
  }
}

void read_headers(const toml::node& node, Service& service) {
  if (!node.is_table()) reject(node, "headers must be a table");
  for (const auto& [name, value] : *node.as_table()) {
    const auto& [key, text] = service.headers.emplace_back(name.str(), read_scalar(value, "a header"));
    if (one_line(key + text) != key + text || key.find_first_of(": ") != std::string::npos) {
      reject(value, "a header cannot hold a line break, nor its name a space or colon");
    }
  }
}

}  // namespace

Service read_service(const toml::node& node) {
  Service service;
  const auto text = [](std::string& target, const char* what) {
    return [&target, what](const toml::node& value) { target = read_text(value, what); };
  };
  const auto texts = [](std::vector<std::string>& target, const char* what) {
    return [&target, what](const toml::node& list) {
      for (const toml::node* value : read_list(list)) target.push_back(read_text(*value, what));
    };
  };
  const auto rule = [](Service::Rule& target) {
    return [&target](const toml::node& value) { read_rule(value, target); };
  };
  const auto read_timeout = [&](const toml::node& value) {
    const std::string given = read_scalar(value, "timeout");
    if (!succeeds(
            [&] { service.timeout = Nanos(static_cast<int64_t>(setting_of(SettingId::timeout).parse(given))); })) {
      reject(value, "timeout takes a duration with its unit, such as \"5s\"");
    }
  };
  read_table(node, "service",
             {{"url", texts(service.urls, "url")},
              {"method", text(service.method, "method")},
              {"headers", [&](const toml::node& value) { read_headers(value, service); }},
              {"body", text(service.body, "body")},
              {"ca_file", text(service.ca_file, "ca_file")},
              {"timeout", read_timeout},
              {"sold", rule(service.sold)},
              {"sold_out", rule(service.sold_out)},
              {"refused", rule(service.refused)},
              {"reset", texts(service.reset, "reset")},
              {"remaining", text(service.remaining, "remaining")},
              {"count_orders", text(service.count_orders, "count_orders")},
              {"list_buyers", text(service.list_buyers, "list_buyers")}});

  const std::pair<bool, const char*> required[] = {{!service.urls.empty(), "url"},
                                                   {service.sold.given(), "sold"},
                                                   {service.sold_out.given(), "sold_out"},
                                                   {!service.reset.empty(), "reset"},
                                                   {!service.remaining.empty(), "remaining"}};
  for (const auto& [given, key] : required) {
    if (!given) reject(node, fmt::format("[service] needs {}", key));
  }
  refuse_conflicting_rules(node, service);
  for (char& letter : service.method) letter = static_cast<char>(std::toupper(letter & 0xff));
  if (service.method.empty() ||
      !std::ranges::all_of(service.method, [](char letter) { return letter >= 'A' && letter <= 'Z'; })) {
    reject(node, "method must be one word, such as POST");
  }
  if (!service.ca_file.empty()) service.ca_file = fs::path(*node.source().path).parent_path() / service.ca_file;
  return service;
}

}  // namespace stockbench
