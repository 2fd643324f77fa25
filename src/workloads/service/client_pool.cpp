#include "workloads/service/client_pool.h"

#include <atomic>
#include <thread>

namespace stockbench {
namespace {

// Enough to hide a long round trip, and few enough for a short listen queue.
constexpr int kConnectsAtOnce = 4;
constexpr Nanos kLongestConnect = 2s;

}  // namespace

void ClientPool::open(int64_t count) {
  std::atomic<int64_t> left{count};
  std::atomic<bool> failed{false};
  const auto open_some = [&] {
    while (!failed && left-- > 0) {
      auto client = std::make_unique<HttpClient>(service_);
      if (endpoint_.connect(*client, url_, kLongestConnect).fate != HttpAnswer::Fate::answered) failed = true;
      const std::lock_guard lock(mutex_);
      idle_.push_back(std::move(client));
    }
  };
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < kConnectsAtOnce; ++thread) threads.emplace_back(open_some);
  threads.clear();
  if (failed) idle_.clear();
}

std::unique_ptr<HttpClient> ClientPool::take() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return std::make_unique<HttpClient>(service_);
  std::unique_ptr<HttpClient> client = std::move(idle_.front());
  idle_.pop_front();
  return client;
}

HttpAnswer ClientPool::ask(const Request& request, int64_t quantity) {
  std::unique_ptr<HttpClient> client = take();
  HttpAnswer answer = endpoint_.ask(*client, request, quantity);
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(client));
  return answer;
}

}  // namespace stockbench
