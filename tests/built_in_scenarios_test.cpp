#include "harness.h"

namespace stockbench {
namespace {

// The scenarios that would take minutes run with fewer requests, and are otherwise unchanged.
std::string flags_to_shorten(const std::string& scenario) {
  if (scenario == "ci") return "--repeat=1 --duration=200ms";
  if (scenario == "flash-sale") return "--requests=1000 --stock=25";
  if (scenario == "on-sale") return "--strategy=redis-counter --duration=1s --ramp=0 --threads=20";
  if (scenario == "coupon-10k") return "--requests=2000 --stock=2000";
  return "";
}

std::vector<std::string> scenario_names() {
  std::vector<std::string> names;
  for (const BuiltInScenario& scenario : built_in_scenarios()) names.emplace_back(scenario.name);
  return names;
}

class EachScenario : public InFolder, public testing::WithParamInterface<std::string> {
 protected:
  // On private servers, as a user runs it.
  Json summary(const std::string& flags) const {
    const Ran ran = shell(fmt::format("stockbench run --scenario={} --format=json {} {}", GetParam(),
                                      flags_to_shorten(GetParam()), flags));
    EXPECT_EQ(ran.status, 0) << ran.err << (ran.status == 1 ? dumped(ran.json()["summary"]) : "");
    return ran.json()["summary"];
  }
};

TEST_P(EachScenario, ShowsEachFailureAndEachFix) {
  // Load finds a race by chance, so a case that is there to fail gets more tries. A fix must hold every time.
  constexpr int kTries = 8;
  const Json cells = summary("");
  std::map<std::string, Json> by_case;
  for (const Json& cell : cells) {
    const std::string name = cell["case"];
    by_case[name] = cell;
    if (cell["expect"].is_null()) {
      EXPECT_EQ(cell["verdict"], "correct") << name;
      continue;
    }
    const auto load_found_nothing = [&] { return is_among(text_in(by_case[name], "verdict"), {"correct", "unsafe"}); };
    for (int tries = 1; tries < kTries && load_found_nothing(); ++tries) {
      for (const Json& again : summary("--search=off --strategy=" + text_in(cell, "strategy"))) {
        if (again["case"] == name) by_case[name] = again;
      }
    }
    EXPECT_THAT(text_in(cell, "expect"), HasSubstr(text_in(by_case[name], "verdict"))) << name;
  }

  // This one's failure is a queue for the lock. Its cause is counted: with a precheck, late buyers open no transaction.
  for (const std::string name : {"pessimistic-write", "redis-pubsub", "atomic"}) {
    if (GetParam() != "flash-sale") break;
    EXPECT_GT(by_case[name]["backlog_ms"], 500) << name << ": 1,000 turns of at least 1 ms, due within 0.5 s";
    EXPECT_LT(by_case[name + "-precheck"]["sql_statements"], by_case[name]["sql_statements"]) << name;
  }
}

using ScriptScenarios = InFolder;

TEST_F(ScriptScenarios, TheSearchFindsEachFailureAndClearsEachFix) {
  // With every stock and pause, the fix of hold-expiry takes half a minute.
  for (const char* flags :
       {"hold-expiry --stock=1 --max-pause=0", "client-retry", "double-cancel", "requires-new --stock=2 --users=2"}) {
    const Ran ran = stockbench(std::string("explore --format=json --scenario=") + flags);
    EXPECT_EQ(ran.status, 0) << flags << ran.err;
    const Json cases = ran.json()["cases"];
    EXPECT_EQ(ran.json()["verdict"], cases[0]["expect"]);
    for (const Json& one : cases)
      EXPECT_EQ(one["verdict"], one["expect"].is_null() ? "correct" : one["expect"]) << one["case"];
  }
}

TEST_F(ScriptScenarios, TheirFilesCanBeCopiedAndChanged) {
  const Ran listed = shell("stockbench list hold-expiry");
  for (const char* file : {"toml", "lua", "sql"})
    EXPECT_THAT(listed.out, HasSubstr(fmt::format("==> hold-expiry.{} <==", file)));
  const Ran copied = shell_with_servers(R"(stockbench list client-retry --output=mine
    sed -i /^expect/d mine/client-retry.toml
    stockbench explore --scenario=mine/client-retry.toml >/dev/null; echo $?
    stockbench list client-retry --output=mine; echo $?; grep -c expect mine/client-retry.toml)");
  EXPECT_EQ(copied.out, "1\n2\n0\n") << copied.err;
}

INSTANTIATE_TEST_SUITE_P(BuiltIn, EachScenario, testing::ValuesIn(scenario_names()));

}  // namespace
}  // namespace stockbench
