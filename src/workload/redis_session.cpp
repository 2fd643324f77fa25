#include "workload/redis_session.h"

namespace stockbench {

RedisReply RedisSession::run_as(std::string_view text, const RedisCommand& command, Phase phase, Step::Order order) {
  const RedisPool::Lease connection = instance_.redis_pool().take(steps_);
  ActiveStep step(steps_, {.kind = Step::Kind::redis, .phase = phase, .text = text, .order = order, .args = command});
  Interceptor* search = instance_.interceptor();
  RedisReply reply = search != nullptr ? search->run_redis(steps_) : connection->run(command);
  if (step.is_watched()) step.set_result(reply.summary());
  attempt_.note_read();
  return reply;
}

RedisReply RedisSession::run(const RedisCommand& command, Phase phase) {
  return run_as(fmt::to_string(fmt::join(command, " ")), command, phase);
}

RedisReply RedisSession::eval(const RedisScript& script, const RedisCommand& keys, const RedisCommand& arguments,
                              Phase phase, Step::Order order) {
  RedisCommand command = {"EVAL", std::string(script.source), std::to_string(keys.size())};
  command.insert(command.end(), keys.begin(), keys.end());
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_as(fmt::format("EVAL <{}> {}", script.name, fmt::join(keys, " ")), command, phase, order);
}

}  // namespace stockbench
