#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.h"
#include "cli/passwords.h"
#include "model/sweep.h"
#include "output/writers.h"
#include "results/comparison.h"
#include "servers/servers.h"
#include "servers/url.h"
#include "session/case_choice.h"

namespace stockbench {

// The flags of every command, as they were typed.
struct Options {
  std::string command_line;  // without passwords
  std::optional<std::string> scenario;
  std::vector<std::string> strategies;
  std::map<SettingId, std::string> settings;
  std::vector<std::string> params;  // each is NAME=VALUE
  std::vector<std::string> service_command;
  std::optional<int64_t> repeat;
  std::string mysql, redis;
  std::string mysql_password;  // from MYSQL_PWD, for a URL that has none
  UrlOptions tls;
  MysqldOptions mysqld;
  std::string format = "table";
  std::string output;
  std::string baseline;
  std::optional<std::string> against;
  std::optional<std::string> budget;
  std::optional<std::string> threshold;
  bool search = true;
  bool every_schedule = false;
  std::optional<int> preemptions;
  std::string replay;
  bool show_sql = false;
  bool report = false;
  bool yes = false;
  std::vector<std::string> operands;

  // These throw InputError.
  Sweeps sweeps() const;
  CaseFlags case_flags() const;
  std::vector<std::string> sweep_warnings() const;
  ServerOptions servers() const;
  double threshold_percent() const;
  // That of --output, or a new one under results/.
  fs::path make_output_folder(const std::string& scenario_name) const;
  // Plain, colour (on a terminal without NO_COLOR) or Markdown.
  Markup markup() const;
  // Whether --yes was given, or the user agrees at a terminal.
  bool confirm(std::string_view question) const;
};

// Throws EnvironmentError if standard output cannot take it.
void print_result(std::string_view text);

ExitStatus run_command(const Options& options);
ExitStatus list_command(const Options& options);
ExitStatus compare_command(const Options& options);
ExitStatus report_command(const Options& options);
ExitStatus explore_command(const Options& options);
ExitStatus clean_command(const Options& options);

struct CommandFlags {
  std::string command;
  std::map<std::string, std::vector<std::string>> flags;  // each with the words that it takes, if they are few
};
std::string completion_script(const std::string& shell, const std::vector<CommandFlags>& commands);

// Parses the arguments and runs their command. Throws Error.
ExitStatus dispatch(const Arguments& arguments);

}  // namespace stockbench
