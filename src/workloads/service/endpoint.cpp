#include "workloads/service/endpoint.h"

#include <algorithm>

#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"

namespace stockbench {
namespace {

Template request_template(std::string_view text, Template::Place place) {
  return {text, place, {"id", "user", "product", "quantity"}};
}

const std::pair<std::string, std::string>* content_type_header(const Service& service) {
  const auto found =
      std::ranges::find(service.headers, "content-type", [](const auto& header) { return lowered(header.first); });
  return found == service.headers.end() ? nullptr : &*found;
}

std::string content_type(const Service& service) {
  if (const auto* header = content_type_header(service)) return lowered(header->second);
  const std::string body = trimmed(service.body);
  return body.starts_with('{') || body.starts_with('[') ? "application/json" : "application/x-www-form-urlencoded";
}

Template::Place place_of_body(const Service& service) {
  const auto is = [type = content_type(service)](const char* kind) { return type.find(kind) != std::string::npos; };
  using Place = Template::Place;
  if (is("json")) return Place::json;
  if (is("urlencoded")) return Place::form;
  return is("xml") ? Place::xml : Place::plain;
}

// How closely the rule fits: 0 for not at all, and more for a JSON value than for a status.
int fit(const Service::Rule& rule, const HttpAnswer& answer, const Json& body) {
  if (!rule.given() || (!rule.statuses.empty() && std::ranges::count(rule.statuses, answer.status) == 0)) return 0;
  if (rule.values.empty()) return 1;
  const Json::json_pointer pointer(rule.pointer);
  if (body.is_discarded() || !body.contains(pointer)) return 0;
  return std::ranges::any_of(rule.values,
                             [&](const std::string& value) { return body.at(pointer) == Json::parse(value); })
             ? 2
             : 0;
}

}  // namespace

Endpoint::Endpoint(const Service& service)
    : service_(service), body_(request_template(service.body, place_of_body(service))) {
  for (const std::string& url : service.urls) {
    const std::string start =
        lowered(urls_.emplace_back(request_template(url, Template::Place::url)).fill({1, 1, 1, 1}));
    if (!start.starts_with("http://") && !start.starts_with("https://")) {
      throw InputError("in [service], a url must start with http:// or https://");
    }
  }
  for (const auto& [name, value] : service.headers) {
    headers_.push_back(request_template(fmt::format("{}: {}", name, value), Template::Place::header));
  }
  if (content_type_header(service) == nullptr) {
    headers_.push_back(request_template("Content-Type: " + content_type(service), Template::Place::header));
  }
}

HttpAnswer Endpoint::ask(HttpClient& client, const Request& request, int64_t quantity) const {
  const auto filled = [&](const Template& text) {
    return text.fill({request.id, request.user, request.items[0], quantity});
  };
  std::vector<std::string> headers;
  std::ranges::transform(headers_, std::back_inserter(headers), filled);
  return client.send(filled(urls_[url_index(request.id)]), headers, filled(body_));
}

HttpAnswer Endpoint::connect(HttpClient& client, size_t url, Nanos timeout) const {
  return client.connect(urls_[url].fill({1, 1, 1, 1}), timeout);
}

Outcome Endpoint::meaning_of(const HttpAnswer& answer) const {
  if (answer.fate != HttpAnswer::Fate::answered) {
    return answer.fate == HttpAnswer::Fate::not_sent ? Outcome::failed_connection : Outcome::unknown;
  }
  const bool reads_json =
      !service_.sold.values.empty() || !service_.sold_out.values.empty() || !service_.refused.values.empty();
  const Json body = reads_json ? Json::parse(answer.body, nullptr, false) : Json();
  std::array fits = {std::pair(fit(service_.sold, answer, body), Outcome::sold),
                     std::pair(fit(service_.sold_out, answer, body), Outcome::sold_out),
                     std::pair(fit(service_.refused, answer, body), Outcome::refused)};
  std::ranges::sort(fits, std::greater());
  // A 5xx can come from a gateway that gave up waiting, or from a service that failed after its commit.
  if (fits[0].first == 0) return answer.status >= 500 ? Outcome::unknown : Outcome::failed_other;
  if (fits[1].first == fits[0].first) {
    throw InputError("in [service], an answer with status {} fits both {} and {}; tell them apart with json and equals",
                     answer.status, name_of(fits[1].second), name_of(fits[0].second));
  }
  return fits[0].second;
}

void Endpoint::require_reachable() const {
  for (size_t url = 0; url < urls_.size(); ++url) {
    HttpClient client(service_);
    const HttpAnswer answer = connect(client, url, service_.timeout);
    if (answer.fate != HttpAnswer::Fate::answered)
      throw EnvironmentError("cannot reach the service: {}", safe_to_show(answer.body));
  }
}

std::string Endpoint::safe_to_show(const std::string& text) const {
  std::string safe = text;
  const auto hide = [&](const Template& source) {
    for (const std::string& secret : source.secrets()) safe = replaced(safe, secret, "***");
  };
  std::ranges::for_each(urls_, hide);
  std::ranges::for_each(headers_, hide);
  hide(body_);
  return shortened(trimmed(one_line(safe)), 160);
}

std::vector<std::string> service_statements(const std::vector<std::string>& statements, const Settings& settings) {
  std::vector<std::string> filled;
  for (const std::string& statement : statements) {
    const Template text(statement, Template::Place::sql, {"product", "stock"});
    for (int64_t product = 1; product <= (text.uses(0) ? settings.products : 1); ++product) {
      filled.push_back(text.fill({product, settings.stock}));
    }
  }
  return filled;
}

}  // namespace stockbench
