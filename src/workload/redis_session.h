#pragma once

#include "workload/attempt.h"

namespace stockbench {

struct RedisScript {
  std::string_view name;  // stands for the source where steps are shown
  std::string_view source;
};

// A buyer's Redis commands. Each is a step, on a connection borrowed for it. Failures throw StoreError.
class RedisSession {
 public:
  RedisSession(Instance& instance, StepContext& steps, Attempt& attempt)
      : instance_(instance), steps_(steps), attempt_(attempt) {}

  RedisReply run(const RedisCommand& command, Phase phase);
  RedisReply eval(const RedisScript& script, const RedisCommand& keys, const RedisCommand& arguments, Phase phase,
                  Step::Order order = Step::Order::matters);
  // `text` stands for the command where steps are shown.
  RedisReply run_as(std::string_view text, const RedisCommand& command, Phase phase,
                    Step::Order order = Step::Order::matters);

 private:
  Instance& instance_;
  StepContext& steps_;
  Attempt& attempt_;
};

}  // namespace stockbench
