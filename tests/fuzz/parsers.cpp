// Every parser that the project wrote or wraps must take any bytes, and fail only with a plain error.
#include "base/csv.h"
#include "cli/passwords.h"
#include "explore/external/call_shape.h"
#include "explore/external/saved_schedule.h"
#include "explore/external/shown_call.h"
#include "output/writers.h"
#include "proxy/mysql_login.h"
#include "proxy/mysql_protocol.h"
#include "proxy/redis_protocol.h"
#include "results/compare.h"
#include "results/result_file.h"
#include "scenario/scenario.h"
#include "servers/sql_guard.h"
#include "servers/url.h"
#include "session/catalog.h"
#include "store/sql_text.h"
#include "workload/deadlock_cause.h"
#include "workloads/service/endpoint.h"

namespace stockbench {
namespace {

template <class Parse>
void tolerate_refusal(Parse parse) {
  try {
    parse();
  } catch (const Error&) {
    return;
  }
}

// The parts between the bytes 0x7f go to the client's and the server's side in turn.
void follow(WireProtocol& protocol, const std::string& text, bool needs_frames) {
  CallShapes shapes(MysqlSchema{});
  std::array<std::string, 2> unread;
  Call last;
  size_t side = 0;
  for (const std::string& part : split(text, '\x7f')) {
    unread[side] += needs_frames && !part.empty() ? mysql_frame(0, part) : part;
    side = 1 - side;
    while (const auto command = protocol.read_command(unread[0])) {
      unread[0].erase(0, command->size);
      last = command->call.value_or(last);
      shapes.parse(last);
      shown_call(last);
    }
    for (WireProtocol::ReplyPart reply; (reply = protocol.read_reply(unread[1], true)).size > 0;
         unread[1].erase(0, reply.size)) {
      if (reply.answer) shown_answer(last, *reply.answer, {});
    }
  }
}

void parse_as_traffic(const std::string& text) {
  tolerate_refusal([&] { MysqlGreeting{text}; });
  tolerate_refusal([&] {
    RedisProtocol protocol;
    follow(protocol, text, false);
  });
  tolerate_refusal([&] {
    PayloadReader reader(text);
    MysqlProtocol protocol({reader.integer(2) << 24}, 1);
    follow(protocol, std::string(reader.rest()), true);
  });
  tolerate_refusal([&] { SavedSchedule::from_json(Json::parse(text, nullptr, false)); });
}

void parse_every_way(const std::string& text) {
  tolerate_refusal([&] {
    if (const auto service = parse_scenario(text, {"fuzz.toml"}).service) const Endpoint endpoint(*service);
  });
  tolerate_refusal([&] {
    const Result result = parse_result(text, "fuzz.json", {traits_of_workload});
    const Summary summary(result);
    const Comparison comparison = compare(result, result, 5);
    summary_text(summary, Markup::plain);
    comparison_text(comparison, Markup::markdown);
    junit_xml(&summary, &comparison);
  });
  tolerate_refusal([&] { parse_mysql_url("mysql://" + text); });
  tolerate_refusal([&] { parse_redis_url("redis://" + text); });
  tolerate_refusal([&] { parse_sweep(settings_table()[text.size() % settings_table().size()], text); });
  tolerate_refusal([&] { Template(text, Template::Place::sql, {"id"}).fill([](const std::string&) { return "1"; }); });
  tolerate_refusal([&] { SqlDump::parse(text, "fuzz.sql"); });
  tolerate_refusal([&] { parse_csv(text, "fuzz.csv"); });
  RequestKeys(1, 1).request_of(text);
  tolerate_refusal([&] { bind_parameters(text, {"1"}); });
  tolerate_refusal([&] { SqlGuard().check_for_buyer(SqlStatement(text)); });
  tolerate_refusal([&] { parse_mysql_url("jdbc:mysql://" + text); });
  deadlock_cause(std::vector{text}, text, RunContext());
  without_passwords(text);
  parse_as_traffic(text);
}

}  // namespace
}  // namespace stockbench

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  stockbench::parse_every_way({data, size});
  return 0;
}
