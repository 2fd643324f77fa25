#include "workloads/service/http_client.h"

#include <curl/curl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/certificates.h"

namespace stockbench {
namespace {

constexpr size_t kLongestBody = 1 << 20;

CURL* new_handle() {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = kStarted == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) throw std::bad_alloc();
  return handle;
}

size_t keep_body(char* piece, size_t /*one*/, size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  if (text.size() < kLongestBody) text.append(piece, size);
  return size;
}

// When a kept-alive connection dies unanswered, libcurl sends the request again by itself. That could buy twice.
int allow_one_send(void* sends, char* /*ip*/, char* /*local_ip*/, int /*port*/, int /*local_port*/) {
  return ++*static_cast<int*>(sends) == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

// libcurl never reuses a connection that was opened with CURLOPT_CONNECT_ONLY. Set at this point, when the connection
// is ready, the option ends the transfer before the request and leaves an ordinary connection (lib/multi.c).
int stop_before_request(void* handle, char* /*ip*/, char* /*local_ip*/, int /*port*/, int /*local_port*/) {
  return curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L) == CURLE_OK ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

void set_trusted_certificates(CURL* handle, const Service& service) {
  const bool may_use_tls =
      std::ranges::any_of(service.urls, [](const std::string& url) { return !url.starts_with("http://"); });
  const char* bundle = service.ca_file.empty() ? curl_version_info(CURLVERSION_NOW)->cainfo : service.ca_file.c_str();
  if (!may_use_tls || bundle == nullptr) return;
  const TrustedCertificates trusted = indexed_certificates(bundle);
  curl_easy_setopt(handle, CURLOPT_CAINFO, trusted.file.empty() ? nullptr : trusted.file.c_str());
  curl_easy_setopt(handle, CURLOPT_CAPATH, trusted.folder.empty() ? nullptr : trusted.folder.c_str());
}

}  // namespace

HttpClient::HttpClient(const Service& service)
    : service_(service),
      handle_(new_handle(), curl_easy_cleanup),
      has_body_(service.method != "GET" || !service.body.empty()) {
  CURL* handle = handle_.get();
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_PROXY, "");
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "stockbench");
  curl_easy_setopt(handle, CURLOPT_MAXCONNECTS, 1L);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_body);
  set_trusted_certificates(handle, service);
  set_up_for_requests();
}

void HttpClient::set_up_for_requests() {
  CURL* handle = handle_.get();
  curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 0L);
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, service_.method.c_str());
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, std::lround(std::ceil(in_millis(service_.timeout))));
  curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, allow_one_send);
  curl_easy_setopt(handle, CURLOPT_PREREQDATA, &sends_);
}

// libcurl takes a closed TLS connection to be alive while it has unread bytes, such as session tickets or the close
// notice. The request would then count as sent and not answered.
bool HttpClient::server_has_closed() const {
  constexpr Nanos kShortestIdleTimeout = 20ms;
  if (Clock::now() - last_used_ < kShortestIdleTimeout) return false;
  curl_socket_t socket = CURL_SOCKET_BAD;
  curl_easy_getinfo(handle_.get(), CURLINFO_ACTIVESOCKET, &socket);
  pollfd peer{socket, POLLRDHUP, 0};
  return socket != CURL_SOCKET_BAD && poll(&peer, 1, 0) > 0;
}

HttpAnswer HttpClient::perform(const std::string& url) {
  CURL* handle = handle_.get();
  HttpAnswer answer;
  sends_ = 0;
  std::array<char, CURL_ERROR_SIZE> complaint{};
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &answer.body);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, complaint.data());
  curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, server_has_closed() ? 1L : 0L);
  const CURLcode code = curl_easy_perform(handle);
  last_used_ = Clock::now();
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);
  if (code == CURLE_OK) {
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &answer.status);
    return answer;
  }
  answer.fate = sends_ == 0 ? HttpAnswer::Fate::not_sent : HttpAnswer::Fate::unanswered;
  answer.body = sends_ > 1             ? "the connection closed"
                : complaint[0] != '\0' ? complaint.data()
                                       : curl_easy_strerror(code);
  return answer;
}

HttpAnswer HttpClient::send(const std::string& url, const std::vector<std::string>& headers, const std::string& body) {
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> owner(list, curl_slist_free_all);
  for (const std::string& header : headers) curl_slist_append(list, header.c_str());
  curl_easy_setopt(handle_.get(), CURLOPT_HTTPHEADER, list);
  if (has_body_) {
    curl_easy_setopt(handle_.get(), CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
    curl_easy_setopt(handle_.get(), CURLOPT_POSTFIELDS, body.c_str());
  }
  return perform(url);
}

HttpAnswer HttpClient::connect(const std::string& url, Nanos timeout) {
  CURL* handle = handle_.get();
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, std::lround(std::ceil(in_millis(timeout))));
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, "OPTIONS");  // harmless, if another libcurl should send it after all
  curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, stop_before_request);
  curl_easy_setopt(handle, CURLOPT_PREREQDATA, handle);
  HttpAnswer answer = perform(url);
  set_up_for_requests();
  return answer;
}

}  // namespace stockbench
