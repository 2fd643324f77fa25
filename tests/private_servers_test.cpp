#include "harness.h"

namespace stockbench {
namespace {

using PrivateServers = InFolder;

TEST_F(PrivateServers, TwoRunsAtOnceLeaveNothing) {
  const Ran ran = shell(R"(
    run() { stockbench run --strategy=redis-pubsub --requests=20 --threads=4; }
    run & run || exit; wait $! || exit
    ! ls -d stockbench-*)");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("private, durable commits"));
}

TEST_F(PrivateServers, DieWithASigkilledRunAndCleanRemovesOnlyTheirFolder) {
  const Ran ran = shell(kStuckRun + std::string(R"sh(
    ours=$(echo stockbench-*); [ "$(stat -c %a "$ours")" = 700 ] || exit 11
    mkdir stockbench-mine; cp "$ours/owner" stockbench-mine/
    stockbench clean --yes; [ -d "$ours" ] || exit 12
    kill -KILL $run; eventually all_gone
    stockbench clean; [ -d "$ours" ] || exit 13
    stockbench clean --yes; [ ! -d "$ours" ] && [ -d stockbench-mine ])sh"));
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
}

TEST_F(PrivateServers, ADeadServerEndsTheRunWithThree) {
  const Ran ran = shell(
      kStuckRun +
      std::string(R"(kill -KILL $(cat stockbench-*/mysql.pid); wait $run; echo $?; cat log.txt; ls -d stockbench-*)"));
  EXPECT_THAT(ran.out, testing::StartsWith("3\n"));
  EXPECT_THAT(ran.out, Not(HasSubstr("\nstockbench-")));
}

TEST_F(PrivateServers, AFailedStartQuotesItsCause) {
  const Ran ran = shell("stockbench run --strategy=atomic --mysqld-option=no_such_option=1");
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("no-such-option=1"));
}

TEST_F(PrivateServers, StartWithAPasswordInTheEnvironmentAndWithSigchldIgnored) {
  const Ran ran = shell("trap '' CHLD; MYSQL_PWD=secret exec stockbench run --strategy=atomic --requests=4");
  EXPECT_EQ(ran.status, 0) << ran.err;
}

TEST_F(PrivateServers, AMissingProgramIsNamedByItsPackage) {
  const Ran ran = shell("program=$(command -v stockbench); PATH=/nowhere $program run --strategy=atomic --report");
  EXPECT_THAT(ran.err, HasSubstr("gnuplot-nox"));
  EXPECT_THAT(ran.err, Not(HasSubstr("scripts/")));
}

}  // namespace
}  // namespace stockbench
