#include "servers/redis_workspace.h"

#include <spdlog/spdlog.h>

#include "base/text.h"

namespace stockbench {
namespace {

constexpr std::string_view kMarkerKey = "_owner";

std::string marker_of(const std::string& prefix) { return prefix + std::string(kMarkerKey); }
std::string key_claim(const std::string& prefix) { return "created by stockbench as " + prefix; }

void for_each_page(RedisConnection& admin, const std::string& pattern,
                   const std::function<void(const std::vector<RedisReply>&)>& visit) {
  std::string cursor = "0";
  do {
    const RedisReply page = admin.run({"SCAN", cursor, "MATCH", pattern, "COUNT", "5000"});
    cursor = page.elements.at(0).text;
    visit(page.elements.at(1).elements);
  } while (cursor != "0");
}

void delete_all_but_marker(RedisConnection& admin, const std::string& prefix) {
  for_each_page(admin, prefix + "*", [&](const std::vector<RedisReply>& keys) {
    RedisCommand command = {"DEL"};
    for (const RedisReply& key : keys) {
      if (key.text != marker_of(prefix)) command.push_back(key.text);
    }
    if (command.size() > 1) admin.run(command);
  });
}

void release_prefix(RedisConnection& admin, const std::string& prefix) {
  delete_all_but_marker(admin, prefix);
  admin.run({"DEL", marker_of(prefix)});
}

}  // namespace

RedisWorkspace::RedisWorkspace(Address address, const std::string& name)
    : address_(std::move(address)), prefix_(name + ":") {
  reconnect();
}

RedisWorkspace::~RedisWorkspace() {
  if (admin_ && !admin_->broken() && succeeds([&] { release_prefix(*admin_, prefix_); })) return;
  if (address_.host.empty()) return;  // a private server's files go anyway
  spdlog::warn("could not remove {}* from Redis at {}; `stockbench clean --redis URL` will", prefix_, address_.where());
}

void RedisWorkspace::reconnect() {
  sign_of_life_.emplace(address_).run({"SUBSCRIBE", marker_of(prefix_)});
  admin_.emplace(address_).run({"SET", marker_of(prefix_), key_claim(prefix_)});
}

std::optional<std::string> RedisWorkspace::version() {
  std::string about;
  succeeds([&] { about = admin_->run({"INFO", "server"}).text; });  // an account may lack INFO
  constexpr std::string_view kLabel = "redis_version:";
  for (const std::string& line : split(about, '\n')) {
    if (line.starts_with(kLabel)) return trimmed(line.substr(kLabel.size()));
  }
  return std::nullopt;
}

std::vector<std::string> RedisWorkspace::keys() {
  std::vector<std::string> found;
  for_each_page(*admin_, prefix_ + "*", [&](const std::vector<RedisReply>& page) {
    for (const RedisReply& key : page) found.push_back(key.text);
  });
  std::erase(found, marker_of(prefix_));
  return found;
}

void RedisWorkspace::delete_keys() { delete_all_but_marker(*admin_, prefix_); }

std::vector<Leftover> RedisWorkspace::leftovers(RedisConnection& admin) {
  std::string pattern = "stockbench_";
  for (int digit = 0; digit < 12; ++digit) pattern += "[0-9a-f]";
  std::vector<Leftover> leftovers;
  for_each_page(admin, marker_of(pattern + ":"), [&](const std::vector<RedisReply>& markers) {
    for (const RedisReply& marker : markers) {
      const std::string prefix = marker.text.substr(0, marker.text.size() - kMarkerKey.size());
      // MGET, unlike GET, answers nil for a key of another type.
      if (admin.run({"MGET", marker.text}).elements.at(0).text != key_claim(prefix)) continue;
      if (admin.run({"PUBSUB", "NUMSUB", marker.text}).elements.at(1).integer > 0) continue;
      leftovers.push_back({"Redis keys " + prefix + "*", [&admin, prefix] { release_prefix(admin, prefix); }});
    }
  });
  return leftovers;
}

}  // namespace stockbench
