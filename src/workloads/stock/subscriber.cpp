#include "workloads/stock/subscriber.h"

#include <poll.h>
#include <sys/socket.h>

namespace stockbench {

Subscriber::Membership::Membership(Subscriber& subscriber, StepContext& steps, std::string name)
    : subscriber_(subscriber), steps_(steps), name_(std::move(name)) {
  constexpr Nanos kSubscribeTimeout = 7500ms;  // Redisson's
  const ActiveStep step(
      steps, {Step::Kind::subscription, Phase::lock, "subscribe to the lock's releases", Step::Order::irrelevant});
  channel_ = subscriber.join(steps, name_);
  const Time start = Clock::now();
  // This waits for the server and not for another buyer, as the answer to a command does.
  if (channel_->subscribed.wait(start + kSubscribeTimeout)) return;
  subscriber.leave(steps, name_);
  const std::lock_guard lock(subscriber.mutex_);
  if (!subscriber.refusal_.empty()) throw StoreError(StoreError::Kind::denied, subscriber.refusal_);
  throw StoreError({Server::redis, start}, "Redis did not confirm a subscription");
}

Subscriber::Membership::~Membership() {
  std::optional<ActiveStep> step;
  // A search that is being abandoned refuses every step, but the channel must still be left.
  succeeds([&] {
    step.emplace(steps_, Step{Step::Kind::subscription, Phase::lock, "unsubscribe", Step::Order::irrelevant,
                              Step::Listing::routine});
  });
  subscriber_.leave(steps_, name_);
}

void Subscriber::Membership::wait_for_message(Nanos timeout) {
  const ActiveStep step(steps_, {Step::Kind::poll, Phase::lock, "wait for a release"});
  channel_->messages.acquire(steps_, timeout);
}

Subscriber::Subscriber(Address address)
    : address_(std::move(address)), connection_(address_), listener_([this] { listen(); }) {}

Subscriber::~Subscriber() {
  {
    const std::lock_guard lock(mutex_);
    closing_.raise();
    shutdown(connection_.descriptor(), SHUT_RDWR);
  }
  listener_.join();
}

void Subscriber::subscribe(const std::string& name, const std::shared_ptr<Channel>& channel) {
  unconfirmed_.push_back(channel);
  succeeds([&] { connection_.send({"SUBSCRIBE", name}); });  // the listener sees the loss too, and subscribes anew
}

std::shared_ptr<Subscriber::Channel> Subscriber::join(StepContext& steps, const std::string& name) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Channel>& channel = channels_[name];
  if (!channel) {
    channel = std::make_shared<Channel>();
    subscribe(name, channel);
    ++steps.counters().redis_commands;
  }
  ++channel->members;
  return channel;
}

void Subscriber::leave(StepContext& steps, const std::string& name) {
  const std::lock_guard lock(mutex_);
  Channel& channel = *channels_.at(name);
  --channel.members;
  if (channel.members > 0) return;
  channels_.erase(name);
  succeeds([&] { connection_.send({"UNSUBSCRIBE", name}); });
  ++steps.counters().redis_commands;
}

void Subscriber::dispatch(const RedisReply& reply) {
  if (reply.elements.size() < 2) return;
  const std::string& event = reply.elements[0].text;
  if (event == "subscribe" && !unconfirmed_.empty()) {
    Channel& channel = *unconfirmed_.front();
    if (channel.subscribed.raised()) channel.messages.release();  // reconnected: a message may have been missed
    channel.subscribed.raise();
    unconfirmed_.pop_front();
  } else if (const auto found = channels_.find(reply.elements[1].text);
             event == "message" && found != channels_.end()) {
    found->second->messages.release();
  }
}

void Subscriber::reconnect() {
  const auto replace = [&] {
    RedisConnection fresh(address_);
    const std::lock_guard lock(mutex_);
    connection_ = std::move(fresh);
    unconfirmed_.clear();
    for (const auto& [name, channel] : channels_) subscribe(name, channel);
  };
  while (!closing_.wait(Clock::now() + 20ms)) {
    if (succeeds(replace)) return;
  }
}

// Polls the socket, because a read that times out would poison the hiredis context.
void Subscriber::listen() {
  while (!closing_.raised()) {
    pollfd readable{connection_.descriptor(), POLLIN, 0};
    if (poll(&readable, 1, -1) <= 0) continue;
    std::unique_lock lock(mutex_);
    try {
      for (const RedisReply& reply : connection_.receive()) dispatch(reply);
    } catch (const StoreError& error) {
      if (error.kind() != StoreError::Kind::connection) refusal_ = error.what();
      lock.unlock();
      reconnect();
    }
  }
}

}  // namespace stockbench
