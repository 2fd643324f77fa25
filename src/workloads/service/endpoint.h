#pragma once

#include "model/request.h"
#include "workloads/service/http_client.h"
#include "workloads/service/template.h"

namespace stockbench {

// A [service] table made ready: how to ask for a purchase, and what an answer means.
class Endpoint {
 public:
  // Throws InputError.
  explicit Endpoint(const Service& service);

  // The URLs are taken in turn.
  size_t url_index(RequestId id) const { return (id - 1) % urls_.size(); }
  HttpAnswer connect(HttpClient& client, size_t url, Nanos timeout) const;
  HttpAnswer ask(HttpClient& client, const Request& request, int64_t quantity) const;
  // An answer that fits no rule is `unknown` if it is a 5xx, and otherwise `failed_other`. Throws InputError if two
  // rules fit it equally well.
  Outcome meaning_of(const HttpAnswer& answer) const;
  // Throws EnvironmentError if a URL cannot be reached.
  void require_reachable() const;
  // One short line, with no secret in it even if the service echoes one.
  std::string safe_to_show(const std::string& text) const;

 private:
  const Service& service_;
  std::vector<Template> urls_;
  std::vector<Template> headers_;
  Template body_;
};

// The user's statements with their numbers filled in, once for each product if they name one. Throws InputError.
std::vector<std::string> service_statements(const std::vector<std::string>& statements, const Settings& settings);

}  // namespace stockbench
