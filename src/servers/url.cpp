#include "servers/url.h"

#include <arpa/inet.h>
#include <uriparser/Uri.h>

#include <algorithm>
#include <memory>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"

namespace stockbench {
namespace {

std::string percent_decoded(std::string text) {
  text.resize(static_cast<size_t>(uriUnescapeInPlaceA(text.data()) - text.data()));
  return text;
}

std::string part_of(const UriTextRangeA& range) {
  return range.first == nullptr ? "" : percent_decoded({range.first, range.afterLast});
}

bool is_percent_encoded(const std::string& password) {
  if (password.find_first_of("@/") != std::string::npos) return false;
  const auto is_hex = [&](size_t at) { return at < password.size() && std::isxdigit(password[at] & 0xff) != 0; };
  for (size_t at = 0; at < password.size(); ++at) {
    if (password[at] == '%' && !(is_hex(at + 1) && is_hex(at + 2))) return false;
  }
  return true;
}

// Passwords are pasted as they are at least as often as they are encoded, so the login is cut off at the last @
// before the URL parser sees it.
std::string take_login(std::string url, Address& address) {
  const size_t start = url.find("://") + 3;
  const size_t end = url.rfind('@');
  if (end == std::string::npos || end < start) return url;
  const std::string login = url.substr(start, end - start);
  const size_t colon = login.find(':');
  address.user = percent_decoded(login.substr(0, colon));
  address.password = colon == std::string::npos ? "" : login.substr(colon + 1);
  if (is_percent_encoded(address.password)) address.password = percent_decoded(address.password);
  return url.erase(start, end + 1 - start);
}

bool is_local(const Address& address) {
  in_addr number{};
  const bool loopback = inet_pton(AF_INET, address.host.c_str(), &number) == 1 && ntohl(number.s_addr) >> 24 == 127;
  return loopback || !address.socket.empty() || address.host == "localhost" || address.host == "::1";
}

void apply_option(const std::string& name, const std::string& value, Address& address) {
  const std::map<std::string, std::string*> paths = {{"socket", &address.socket},
                                                     {"ssl-ca", &address.tls_ca},
                                                     {"ssl-cert", &address.tls_cert},
                                                     {"ssl-key", &address.tls_key}};
  if (paths.contains(name)) {
    std::error_code ignored;
    if (name != "socket" && !fs::exists(value, ignored)) throw InputError("{}: there is no file {}", name, value);
    *paths.at(name) = value;
  } else if (name == "ssl-mode") {
    const std::vector<std::string> modes = {"DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"};
    const auto mode = std::ranges::find(modes, canonical_name(value), canonical_name);
    if (mode == modes.end()) throw InputError("{}", unknown_name("ssl-mode", value, modes));
    address.tls = static_cast<TlsMode>(mode - modes.begin());
  } else {
    throw InputError("{}", unknown_name("URL option", name, {"socket", "ssl-mode", "ssl-ca", "ssl-cert", "ssl-key"}));
  }
}

Address parse_url(std::string_view given, std::string_view scheme, int default_port, UrlOptions& options) {
  const auto malformed = [&] {
    return InputError("the {0} URL is malformed; write it as {0}://user:password@host:{1}/database", scheme,
                      default_port);
  };
  if (!lowered(trimmed(given)).starts_with(fmt::format("{}://", scheme))) throw malformed();
  Address address;
  const std::string url = take_login(trimmed(given), address);
  UriUriA parts;
  if (uriParseSingleUriExA(&parts, url.data(), url.data() + url.size(), nullptr) != URI_SUCCESS) throw malformed();
  const std::unique_ptr<UriUriA, void (*)(UriUriA*)> owner(&parts, uriFreeUriMembersA);

  address.host = part_of(parts.hostText).empty() ? "localhost" : lowered(part_of(parts.hostText));
  const auto port = part_of(parts.portText).empty() ? default_port : to_integer(part_of(parts.portText));
  if (!port || *port < 1 || *port > 65535 || parts.fragment.first != nullptr) throw malformed();
  address.port = static_cast<int>(*port);
  if (parts.pathHead != nullptr) address.database = part_of(parts.pathHead->text);
  if (parts.pathHead != parts.pathTail && !part_of(parts.pathTail->text).empty()) throw malformed();
  if (parts.query.first == parts.query.afterLast) return address;
  for (const std::string& pair : split({parts.query.first, parts.query.afterLast}, '&')) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) throw malformed();
    options.emplace(canonical_name(pair.substr(0, equals)), percent_decoded(pair.substr(equals + 1)));
  }
  return address;
}

}  // namespace

Address parse_mysql_url(std::string_view url, const UrlOptions& overrides) {
  UrlOptions options = overrides;
  Address address = parse_url(url, "mysql", 3306, options);
  for (const auto& [name, value] : options) apply_option(name, value, address);
  if (!options.contains("ssl-mode")) {
    address.tls = !is_local(address)        ? TlsMode::verify_identity
                  : !address.tls_ca.empty() ? TlsMode::verify_ca
                  : address.socket.empty()  ? TlsMode::preferred
                                            : TlsMode::disabled;
  }
  if (address.tls == TlsMode::verify_ca && address.tls_ca.empty()) {
    throw InputError("ssl-mode VERIFY_CA needs ssl-ca, the certificate to verify against");
  }
  return address;
}

Address parse_redis_url(std::string_view url) {
  const bool tls = lowered(trimmed(url)).starts_with("rediss:");
  UrlOptions options;
  Address address = parse_url(url, tls ? "rediss" : "redis", 6379, options);
  if (tls) address.tls = TlsMode::verify_identity;
  for (const auto& [name, value] : options) apply_option(name, value, address);
  if (address.password.empty())
    std::swap(address.user, address.password);  // redis://secret@host, as redis-cli reads it
  if (!address.database.empty() && !to_integer(address.database)) {
    throw InputError("the database in a Redis URL is a number, as in redis://host:6379/2");
  }
  return address;
}

std::span<char> password_in(std::span<char> argument) {
  const std::string_view text(argument.data(), argument.size());
  const size_t scheme = text.find("://");
  const size_t end = text.rfind('@');
  if (end == std::string_view::npos || scheme > end) return {};
  const size_t colon = text.find(':', scheme + 3);
  const bool redis = lowered(text.substr(0, scheme)).find("redis") != std::string::npos;
  const size_t start = colon < end ? colon + 1 : redis ? scheme + 3 : end;
  return argument.subspan(start, end - start);
}

std::string percent_encoded(std::string_view text) {
  std::string encoded(3 * text.size() + 1, '\0');
  const char* end = uriEscapeExA(text.data(), text.data() + text.size(), encoded.data(), URI_FALSE, URI_FALSE);
  encoded.resize(static_cast<size_t>(end - encoded.data()));
  return encoded;
}

}  // namespace stockbench
