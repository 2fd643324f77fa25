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

// One connection, kept alive. It verifies TLS, uses no proxy, follows no redirect and never sends twice.
class HttpClient {
 public:
  explicit HttpClient(const Service& service);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  HttpAnswer send(const std::string& url, const std::vector<std::string>& headers, const std::string& body);
  // Connects, with TLS if the URL asks for it, and sends nothing. `send` then uses that connection.
  HttpAnswer connect(const std::string& url, Nanos timeout);

 private:
  void set_up_for_requests();
  bool server_has_closed() const;
  HttpAnswer perform(const std::string& url);

  const Service& service_;
  std::unique_ptr<void, void (*)(void*)> handle_;
  bool has_body_;
  int sends_ = 0;
  Time last_used_;
};

}  // namespace stockbench
