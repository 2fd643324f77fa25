#include "harness.h"

namespace stockbench {
namespace {

using Cli = InFolder;

TEST_F(Cli, BadInputExitsTwoAndNamesTheNearest) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"rnu", "did you mean 'run'"},
      {"run --thread=5", "did you mean '--threads'"},
      {"run --strategy=optimstic", "did you mean 'optimistic'"},
      {"run --scenario=ticket", "did you mean 'ticket-100'"},
      {"run --scenario=/dev/null", "is empty"},
      {"run --format=jsno", "did you mean 'json'"},
      {"run --threads=1000000", "1 to 100,000"},
      {"run --output=/dev/null/x", "output folder"},
      {"run --fault=restart-mysql", "only for a server that stockbench started"},
      {"compare missing.json missing.json", "cannot read missing.json"},
      {"explore --strategy=none --threads=50", "at most 4"},
  };
  for (const auto& [arguments, message] : mistakes) {
    const Ran ran = stockbench(arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
}

TEST_F(Cli, ALimitOfTheEnvironmentExitsThreeAndSaysHowToRaiseIt) {
  const std::pair<const char*, const char*> limits[] = {
      {"stockbench run --strategy=atomic --threads=400 --pool=400", "max_connections"},
      {"ulimit -n 64; stockbench run --strategy=atomic --pool=100", "ulimit -Hn"},
      {"stockbench run --strategy=atomic --mysql=mysql://root@/?socket=$PWD/none.sock", "cannot connect to MySQL"},
  };
  for (const auto& [script, message] : limits) {
    const Ran ran = shell_with_servers(script);
    EXPECT_EQ(ran.status, 3) << script;
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
}

TEST_F(Cli, TheExitStatusFollowsWhatTheCaseExpects) {
  const std::string forced = " --threads=2 --requests=2 --stock=2 --work=500ms";
  EXPECT_EQ(stockbench("run --strategy=none" + forced).status, 0);
  write("strict.toml", "[[case]]\nstrategy = 'none'\n");
  EXPECT_EQ(stockbench("run --scenario=strict.toml" + forced).status, 1);
  write("limited.toml", "[limits]\nlatency_p99_ms = { max = 100 }\n");
  EXPECT_EQ(stockbench("run --scenario=limited.toml --strategy=atomic" + forced).status, 1);
  EXPECT_EQ(stockbench("run --strategy=atomic --work=1h --timeout=100ms").status, 4);
}

TEST_F(Cli, SweepsAndRepeatsAreInterleavedAndSaved) {
  const Ran ran =
      stockbench("run --strategy=atomic --threads=1,2 --requests=10 --repeat=2 --format=json --output=here --show-sql");
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.out, read("here/result.json"));
  EXPECT_EQ(split(trimmed(read("here/runs.csv")), '\n').size(), 5U);
  EXPECT_EQ(ran.json()["runs"][1]["repeat"], 1);
  EXPECT_EQ(ran.json()["summary"][1]["label"], "atomic threads=2");
  EXPECT_EQ(ran.json()["environment"]["probes"].size(), 2U);
  EXPECT_THAT(ran.err, HasSubstr("UPDATE stock SET remain = remain - 1"));

  const Ran again =
      stockbench("run --strategy=atomic --threads=1,2 --requests=10 --baseline=here/result.json --format=json");
  EXPECT_EQ(again.json()["runs"].size(), 4U);
  EXPECT_EQ(again.status, 4) << "two repeats are too few";
  EXPECT_EQ(stockbench("run --baseline=here/result.json --output=here").status, 2);
}

TEST_F(Cli, CtrlCKeepsTheFinishedRuns) {
  const Ran ran = shell_with_servers(R"(
    stockbench run --strategy=atomic --requests=5 --threads=1 --work=0,1min --output=here &
    eventually '[ -f here/result.json ]'; kill -INT $!; wait $!)");
  EXPECT_EQ(ran.status, 130) << ran.err;
  EXPECT_EQ(Json::parse(read("here/result.json"))["runs"].size(), 1U);
}

TEST_F(Cli, TheDocsHoldTheSettingsTableAndEveryColumn) {
  const auto page = [](const char* name) { return read_file(fs::path(SOURCE_FOLDER) / "docs" / name, 1 << 20); };
  EXPECT_THAT(page("settings.md"), HasSubstr(shell("stockbench list settings").out));
  const Json run = stockbench("run --strategy=atomic --requests=2 --format=json").first_run();
  const std::string results = page("results.md");
  bool measured = false;
  for (const auto& column : run.items()) {
    measured |= column.key() == "verdict";
    if (measured && !column.key().starts_with("sale_latency")) {
      EXPECT_THAT(results, HasSubstr("`" + column.key() + "`"));
    }
  }
}

TEST_F(Cli, BashCompletesFlagsAndTheirWords) {
  const Ran ran = shell(R"sh(source <(stockbench completion bash)
    COMP_WORDS=(stockbench run --isol) COMP_CWORD=2; _stockbench; echo "${COMPREPLY[*]}"
    COMP_WORDS=(stockbench run --strategy = redis-s) COMP_CWORD=4; _stockbench; echo "${COMPREPLY[*]}")sh");
  EXPECT_EQ(ran.out, "--isolation\nredis-spin\n");
}

}  // namespace
}  // namespace stockbench
