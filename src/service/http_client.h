#pragma once

#include <memory>
#include <string>
#include <vector>

#include "scenario/service.h"

namespace stockbench {

struct HttpAnswer {
  enum class Fate { answered, not_sent, unanswered };

  Fate fate = Fate::answered;
  long status = 0;
  std::string body;  // or what went wrong
};

// One buyer's connections, kept alive. It verifies TLS, uses no proxy, follows no redirect and never sends twice.
class HttpClient {
 public:
  explicit HttpClient(const Service& service);

  HttpAnswer send(const std::string& url, const std::vector<std::string>& headers, const std::string& body);
  // Connects, with TLS if the URL asks for it, and sends nothing.
  HttpAnswer reach(const std::string& url);

 private:
  HttpAnswer perform(const std::string& url);

  std::unique_ptr<void, void (*)(void*)> handle_;
  bool has_body_;
};

}  // namespace stockbench
