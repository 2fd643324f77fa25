#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "store/address.h"

namespace stockbench {

// By name without dashes in front: ssl-mode, ssl-ca, ssl-cert, ssl-key, socket.
using UrlOptions = std::map<std::string, std::string>;

// mysql://user:password@host:port/database?ssl-mode=REQUIRED. `overrides` beat the query.
// Both throw InputError, which never repeats the URL.
Address parse_mysql_url(std::string_view url, const UrlOptions& overrides = {});
// redis://user:password@host:port/number, or rediss:// for TLS.
Address parse_redis_url(std::string_view url);

// The password within an argument that holds a URL; empty if there is none.
std::span<char> password_in(std::span<char> argument);
std::string percent_encoded(std::string_view text);

}  // namespace stockbench
