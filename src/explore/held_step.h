#pragma once

#include "step/step.h"

namespace stockbench {

// A copy of a Step, with where its buyer is.
struct HeldStep {
  Step::Kind kind{};
  Step::Order order{};
  Step::Listing listing{};
  std::string text;
  int64_t connection = 0;
  std::vector<std::string> args;
  std::string shared;
  Nanos duration{0};

  ProgramPoint point;
  RequestId request = 0;
  int64_t attempt = 0;  // counted over all the buyer's requests
  int64_t number = 0;   // likewise

  bool is_sql() const { return kind == Step::Kind::sql; }
  bool is_redis() const { return kind == Step::Kind::redis; }
};

}  // namespace stockbench
