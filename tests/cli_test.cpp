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

TEST_F(Cli, SuggestsOnlyWhatIsClose) {
  for (const char* arguments : {"run --warehouse=north", "run --strategy=buy.sql", "run --scenario=black-friday"}) {
    const Ran ran = stockbench(arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_THAT(ran.err, Not(HasSubstr("did you mean"))) << arguments;
  }
  EXPECT_THAT(stockbench("run --strategy=Redisson").err, HasSubstr("did you mean 'redis-pubsub'"));
  EXPECT_THAT(stockbench("run --replica-delay=2ms").err, HasSubstr("did you mean '--commit-delay'"));
  EXPECT_THAT(stockbench("run --tickets=100").err, HasSubstr("did you mean '--stock'"));
  EXPECT_THAT(stockbench("report --tickets=100").err, Not(HasSubstr("--stock"))) << "it has no such flag";
  EXPECT_THAT(stockbench("run --budget=300ms").err, HasSubstr("latency_p99_ms = { max = 300 }"));
}

TEST_F(Cli, NoErrorRepeatsAPassword) {
  for (const char* arguments :
       {"run -phunter2", "run -p hunter2", "-phunter2", "run --password=hunter2", "run me:hunter2@db",
        "run 'jdbc:mysql://db/shop?user=me&password=hunter2'", "'jdbc:mysql://db/shop?password=hunter2'",
        "run --scenario=mysql://me:hunter2@db", "run --threads=mysql://me:hunter2@db", "list redis://hunter2@cache",
        "run '--mysql=jdbc:oracle://db?password=hunter2'", "run '--mysql=mysql://db?password=x@hunter2&bad'"}) {
    const Ran ran = stockbench(arguments);
    EXPECT_EQ(ran.status, 2) << arguments;
    EXPECT_THAT(ran.err, Not(HasSubstr("hunter2")));
  }
}

TEST_F(Cli, ASwitchAloneMeansOn) {
  const Json run =
      stockbench("run --precheck --strategy=atomic --orders off --requests=2 --format=json --early-read").first_run();
  EXPECT_EQ(std::tuple(run["precheck"], run["orders"], run["early_read"]), std::tuple("on", "off", "on"));
}

TEST_F(Cli, SaysHowItReadAListThatCouldBeOneNumber) {
  const Ran ran =
      stockbench("run --strategy=atomic --requests=1 --stock=1,500 --rtt=0,5ms --threads=1,2 --format=json");
  EXPECT_EQ(ran.json()["runs"].size(), 8U);
  EXPECT_THAT(ran.err, HasSubstr("stock '1,500' is read as 2 values: 1 and 500. For one value, write 1500\n"));
  EXPECT_THAT(ran.err, HasSubstr("For one value, write 0.5ms"));
  EXPECT_THAT(stockbench("run --strategy=atomic --rate=1000,5000 --requests=2 --search=off").err,
              Not(HasSubstr("For one value")));
  EXPECT_THAT(ran.err, Not(HasSubstr("'1,2'")));
}

TEST_F(Cli, TheExitStatusFollowsWhatTheCaseExpects) {
  write("liar.lua", "function purchase() return 'sold' end");
  const auto run = [&](const std::string& scenario) {
    write("mine.toml", "requests = 2\nthreads = 1\n" + scenario);
    return stockbench("run --scenario=mine.toml");
  };
  EXPECT_EQ(run("[[case]]\nstrategy = 'liar.lua'\nexpect = ['violated']").status, 0);
  EXPECT_THAT(run("[[case]]\nstrategy = 'liar.lua'\nexpect = ['undersold']").out,
              HasSubstr("the scenario expects undersold"));
  const Ran without_case = stockbench("run --strategy=liar.lua --requests=2");
  EXPECT_EQ(without_case.status, 1);
  EXPECT_THAT(without_case.out, Not(HasSubstr("expect")));
  EXPECT_EQ(run("[limits]\nsold = { min = 5 }\n[[case]]\nstrategy = 'atomic'").status, 1);
  EXPECT_EQ(run("[[case]]\nstrategy = 'atomic'\nwork = '1h'\ntimeout = '100ms'\nexpect = ['inconclusive']").status, 4);
}

TEST_F(Cli, WarnsIfNothingWasCancelled) {
  EXPECT_THAT(stockbench("run --strategy=atomic --requests=1 --cancel-share=0.9").out,
              HasSubstr("No order was cancelled"));
}

TEST_F(Cli, ASecondCtrlCEndsAtOnce) {
  write("stuck.lua", "function purchase() end function setup() print('waiting') query('SELECT SLEEP(14)') end");
  const Ran ran = shell(R"(stockbench run --strategy=stuck.lua 2>log.txt & run=$!; eventually 'grep -q waiting log.txt'
    eventually '! kill -INT $run'; wait $run; echo $?; cat log.txt)");
  EXPECT_THAT(ran.out, testing::AllOf(testing::StartsWith("130\n"), HasSubstr("interrupted twice")));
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
  EXPECT_THAT(ran.out, testing::StartsWith("Cannot judge: the command ended early"));
  EXPECT_EQ(Json::parse(read("here/result.json"))["environment"]["ended_early"], true);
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

TEST_F(Cli, TheInstalledProgramHasTheCompilersLibraryUnlessTheSystemHasIt) {
  const Ran ran = shell(INSTALL_COMMAND R"sh( --prefix installed && installed/bin/stockbench list || exit 1
    of_compiler=$(realpath "$("${CXX:-c++}" -print-file-name=libstdc++.so.6)")
    [[ $of_compiler == /usr/lib* ]] || ldd installed/bin/stockbench | grep "libstdc++.so.6 => .*/installed/")sh");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("redis-spin"));
}

TEST_F(Cli, BashCompletesFlagsAndTheirWords) {
  const Ran ran = shell(R"sh(source <(stockbench completion bash)
    COMP_WORDS=(stockbench run --isol) COMP_CWORD=2; _stockbench; echo "${COMPREPLY[*]}"
    COMP_WORDS=(stockbench run --strategy = redis-s) COMP_CWORD=4; _stockbench; echo "${COMPREPLY[*]}")sh");
  EXPECT_EQ(ran.out, "--isolation\nredis-spin\n");
}

}  // namespace
}  // namespace stockbench
