#include "proxy/forwarder.h"

#include <poll.h>

#include <array>

namespace stockbench {
namespace {

// A longer reply goes back in parts, and only its end can be held.
constexpr size_t kLongestHeldReply = 256 << 10;
// A side is not read while this much of what it sent waits for the other side.
constexpr size_t kMostBytesWaiting = 4 << 20;

// A failed write does not mark the peer as closed, because what it sent before it closed is still to be read.
void write_some(Peer& peer) {
  for (size_t count = 1; count > 0 && !peer.output.empty(); peer.output.drop(count)) {
    const bool is_open = !peer.has_closed && succeeds([&] { count = peer.stream.write_available(peer.output.view()); });
    if (!is_open) count = peer.output.size();
  }
}

void read_some(Peer& peer) {
  try {
    peer.has_closed = !peer.stream.read_available(peer.input.end());
    peer.last_input = Clock::now();
  } catch (const NetworkError&) {
    peer.has_closed = true;
  }
}

}  // namespace

Forwarder::Forwarder(Peer& service, Peer& server, WireProtocol& protocol, Traffic& traffic)
    : service_(service),
      server_(server),
      protocol_(protocol),
      traffic_(traffic),
      session_(traffic.number_for_session()) {}

Forwarder::~Forwarder() {
  for (const Entry& entry : queue_) {
    if (!entry.awaits_reply || !entry.exchange) continue;
    entry.exchange->answer = {.error = "the connection ended", .is_lost = true};
    entry.observer->answered(entry.exchange);
  }
}

void Forwarder::run() {
  while (true) {
    // The end of a reply can let the protocol read a command that has been there for a while.
    do {
      send_commands();
      read_replies();
      return_replies();
    } while (read_commands());
    write_some(server_);
    write_some(service_);
    if (has_finished()) return;
    wait_and_read();
  }
}

bool Forwarder::read_commands() {
  const size_t size_before = queue_.size();
  while (std::optional<WireProtocol::Command> command = protocol_.read_command(service_.input.view())) {
    Entry& entry = queue_.emplace_back(Entry{.reply = command->own_reply, .awaits_reply = command->call.has_value()});
    if (command->refused.empty()) {
      entry.command = service_.input.view().substr(0, command->size);
    } else {
      traffic_.note_failure(fmt::format("The proxy refused {}, which it cannot follow.", command->refused));
    }
    service_.input.drop(command->size);
    entry.observer = traffic_.observer();
    if (!command->call || !entry.observer) continue;
    command->call->session = session_;
    entry.exchange = std::make_shared<Exchange>(std::move(*command->call), service_.last_input, waker_);
    entry.observer->arrived(entry.exchange);
  }
  return queue_.size() > size_before;
}

void Forwarder::send_commands() {
  for (; sent_ < queue_.size(); ++sent_) {
    Entry& entry = queue_[sent_];
    if (entry.exchange) {
      entry.exchange->sent = Clock::now();
      if (entry.exchange->send_time() > entry.exchange->sent) return;
    }
    server_.output.end() += std::exchange(entry.command, {});
  }
}

Forwarder::Entry* Forwarder::oldest_open_entry() {
  while (answered_ < sent_ && !queue_[answered_].awaits_reply) ++answered_;
  return answered_ < sent_ ? &queue_[answered_] : nullptr;
}

void Forwarder::read_replies() {
  while (true) {
    Entry* open = oldest_open_entry();
    const bool wants_values = open != nullptr && open->exchange && open->observer->wants_values();
    WireProtocol::ReplyPart part = protocol_.read_reply(server_.input.view(), wants_values);
    if (part.size == 0) return;
    if (!part.is_unsolicited && open == nullptr) throw ProtocolError("a reply to no command");

    // What has come of the open reply goes before these bytes.
    std::string& before_open_reply = answered_ > 0 ? queue_[answered_ - 1].reply : service_.output.end();
    if (open != nullptr && (part.is_unsolicited || open->reply.size() > kLongestHeldReply))
      before_open_reply += std::exchange(open->reply, {});
    (part.is_unsolicited ? before_open_reply : open->reply) += server_.input.view().substr(0, part.size);
    server_.input.drop(part.size);
    if (!part.answer) continue;
    open->awaits_reply = false;
    if (!open->exchange) continue;
    open->exchange->answer = std::move(*part.answer);
    open->observer->answered(open->exchange);
  }
}

void Forwarder::return_replies() {
  for (; answered_ > 0; --answered_, --sent_) {
    const Entry& entry = queue_.front();
    if (entry.exchange && entry.exchange->reply_time() > Clock::now()) return;
    service_.output.end() += entry.reply;
    if (entry.exchange) entry.observer->returned(*entry.exchange);
    queue_.pop_front();
  }
}

// What one side sent before it closed still reaches the other.
bool Forwarder::has_finished() const {
  if (server_.has_closed && answered_ == 0 && service_.output.empty()) return true;
  const bool command_waits_for_reply = !service_.input.empty() && !queue_.empty();
  return service_.has_closed && sent_ == queue_.size() && server_.output.empty() && !command_waits_for_reply;
}

Time Forwarder::next_release() const {
  const Time of_command = sent_ < queue_.size() ? queue_[sent_].exchange->send_time() : kNever;
  return std::min(of_command, answered_ > 0 ? queue_.front().exchange->reply_time() : kNever);
}

void Forwarder::wait_and_read() {
  const std::array<Peer*, 2> peers = {&service_, &server_};
  std::array<pollfd, 3> watched = {{{-1, 0, 0}, {-1, 0, 0}, {waker_->descriptor(), POLLIN, 0}}};
  Time until = next_release();
  for (size_t side = 0; side < peers.size(); ++side) {
    const Peer& peer = *peers[side];
    const bool may_read = peers[1 - side]->output.size() < kMostBytesWaiting;
    const auto events = static_cast<short>((may_read ? POLLIN : 0) | (peer.output.empty() ? 0 : POLLOUT));
    if (peer.has_closed) continue;
    watched[side] = {peer.stream.descriptor(), events, 0};
    if (may_read && peer.stream.has_buffered_input()) until = Time();
  }
  const Nanos wait = std::max<Nanos>(until - Clock::now(), 0s);
  const timespec timeout{wait / 1s, (wait % 1s).count()};
  ppoll(watched.data(), watched.size(), until == kNever ? nullptr : &timeout, nullptr);

  if (watched.back().revents != 0) waker_->reset();
  for (size_t side = 0; side < peers.size(); ++side) {
    const bool has_buffered_input = (watched[side].events & POLLIN) != 0 && peers[side]->stream.has_buffered_input();
    if ((watched[side].revents & ~POLLOUT) != 0 || has_buffered_input) read_some(*peers[side]);
  }
}

}  // namespace stockbench
