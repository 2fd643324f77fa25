#pragma once

#include <deque>
#include <map>
#include <thread>

#include "step/semaphore.h"
#include "store/redis.h"

namespace stockbench {

// An instance's one Redis subscription, shared as in Redisson: the first waiter on a channel subscribes, the last
// to leave unsubscribes, and each message wakes one waiter.
class Subscriber {
 public:
  struct Channel {
    Event subscribed;
    Semaphore messages{0};
    int members = 0;
  };

  // A waiter's place on a channel.
  class Membership {
   public:
    // Returns once the server has confirmed the subscription. Throws StoreError.
    Membership(Subscriber& subscriber, StepContext& steps, std::string name);
    Membership(const Membership&) = delete;
    Membership& operator=(const Membership&) = delete;
    ~Membership();

    void wait_for_message(Nanos timeout);

   private:
    Subscriber& subscriber_;
    StepContext& steps_;
    std::string name_;
    std::shared_ptr<Channel> channel_;
  };

  explicit Subscriber(Address address);
  ~Subscriber();

 private:
  std::shared_ptr<Channel> join(StepContext& steps, const std::string& name);
  void leave(StepContext& steps, const std::string& name);
  void subscribe(const std::string& name, const std::shared_ptr<Channel>& channel);
  void listen();
  void dispatch(const RedisReply& reply);
  void reconnect();

  Address address_;
  std::mutex mutex_;
  RedisConnection connection_;
  std::map<std::string, std::shared_ptr<Channel>> channels_;
  std::deque<std::shared_ptr<Channel>> unconfirmed_;
  std::string refusal_;  // why the server will not let this account subscribe
  Event closing_;
  std::thread listener_;
};

}  // namespace stockbench
