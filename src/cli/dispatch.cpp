#include <CLI/CLI.hpp>

#include "base/suggestion.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/options.h"
#include "cli/passwords.h"
#include "cli/unexpected_argument.h"
#include "results/compare_pairs.h"
#include "session/catalog.h"
#include "session/other_build.h"

namespace stockbench {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kHelpForYes = "Run a service's reset statements and its script's set-up without asking";

class CommandLine {
 public:
  CommandLine()
      : app_("Races many buyers for limited stock on real MySQL and Redis, and audits the result.", "stockbench") {
    app_.set_version_flag("--version", fmt::format("stockbench {}", kVersion));
    app_.footer(
        "Exit status: 0 success, 1 a finding, 2 bad input, 3 the environment failed, 4 cannot judge, 130 "
        "interrupted.");
    app_.allow_extras()->require_subcommand(0, 1)->get_formatter()->column_width(28);
    add_run();
    CLI::App& list = command("list", "List the strategies and scenarios, or describe one", list_command);
    list.add_option("name", options_.operands, "A strategy, a scenario, or `settings`")->expected(0, 1)->type_name("");
    value(list, "output", options_.output, "DIR", "Write a scenario's files there, and do not print them");
    CLI::App& compare = command("compare", "Tell whether a new result is worse than a baseline", compare_command);
    compare.add_option("results", options_.operands, "BASE.json NEW.json, or one result of `run --against`")
        ->type_name("");
    add_threshold(compare);
    add_format(compare, {"table", "json", "markdown", "junit"});
    CLI::App& report =
        command("report", "Write report.html, and its charts as SVG and PNG, from saved results", report_command);
    report.add_option("results", options_.operands, "RESULT.json...; two are shown as before and after")->type_name("");
    value(report, "output", options_.output, "DIR", "Where to write (default: beside the last result)");
    add_explore();
    CLI::App& clean =
        command("clean", "Remove what killed runs left behind, here and on the given servers", clean_command);
    add_urls(clean);
    clean.add_flag("--yes", options_.yes, "Remove without asking");
    command("completion", "Print a completion script for a shell",
            [this](const Options&) { return print_completion(); })
        .add_option("shell", options_.operands, "bash, zsh or fish")
        ->expected(0, 1)
        ->type_name("");
  }

  ExitStatus run(const Arguments& given) {
    Words arguments = given.words;
    options_.command_line = given.shown;
    options_.service_command = given.command;
    // The client library would send it to every server, a private one too, and each child process would inherit it.
    options_.mysql_password = environment_variable("MYSQL_PWD").value_or("");
    unsetenv("MYSQL_PWD");
    // CLI11 would take the next argument as the value of `--flag=`.
    for (const std::string& argument : arguments) {
      if (argument.starts_with("--") && argument.find('=') == argument.size() - 1)
        throw InputError("{} needs a value", argument);
    }
    try {
      std::ranges::reverse(arguments);
      app_.parse(arguments);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return ExitStatus::ok;
    } catch (const CLI::ParseError& error) {
      throw InputError("{}", without_passwords(error.what()));
    }
    if (const Words extras = app_.remaining(); !extras.empty()) {
      Words names;
      for (const auto& [name, action] : actions_) names.push_back(name);
      throw InputError("{}", unknown_name("command", without_passwords(extras.front()), names));
    }
    if (app_.get_subcommands().empty()) {
      std::fputs(app_.help().c_str(), stderr);
      return ExitStatus::bad_input;
    }
    const CLI::App& chosen = *app_.get_subcommands().front();
    refuse_extras(chosen);
    return actions_.at(chosen.get_name())(options_);
  }

 private:
  CLI::App& command(const std::string& name, const std::string& help,
                    std::function<ExitStatus(const Options&)> action) {
    actions_[name] = std::move(action);
    return *app_.add_subcommand(name, help);
  }

  static CLI::Option* described(CLI::Option* option, const std::string& type, const std::string& help) {
    return option->option_text(type)
        ->description(wrapped(help, 72))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  static CLI::Option* value(CLI::App& app, const std::string& name, std::string& target, const std::string& type,
                            const std::string& help) {
    return described(app.add_option("--" + name, target), type, help);
  }

  static CLI::Option* handled(CLI::App& app, const std::string& name,
                              const std::function<void(const std::string&)>& take, const std::string& type,
                              const std::string& help) {
    return described(app.add_option_function<std::string>("--" + name, take), type, help);
  }

  void add_format(CLI::App& app, const Words& formats) {
    words_[app.get_name() + "--format"] = formats;
    const auto take = [this, formats](const std::string& given) {
      options_.format = canonical_name(given);
      if (!std::ranges::contains(formats, options_.format))
        throw InputError("{}", unknown_name("format", given, formats));
    };
    handled(app, "format", take, "NAME",
            fmt::format("Of standard output: {} (default: table)", fmt::join(formats, ", ")));
  }

  void add_threshold(CLI::App& app) {
    handled(
        app, "threshold", [this](const std::string& given) { options_.threshold = given; }, "PERCENT",
        "How much worse a timing may be than the base's (default: 5)");
  }

  void add_urls(CLI::App& app) {
    value(app, "mysql", options_.mysql, "URL", "mysql://user:password@host:port/database, or set STOCKBENCH_MYSQL")
        ->group("Servers");
    value(app, "redis", options_.redis, "URL", "redis://user:password@host:port/number, or set STOCKBENCH_REDIS")
        ->group("Servers");
    const std::array<std::array<const char*, 3>, 4> tls = {{
        {"ssl-mode", "MODE",
         "DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY (the default, unless MySQL is local)"},
        {"ssl-ca", "FILE", "The authority that signed MySQL's certificate"},
        {"ssl-cert", "FILE", "A client certificate for MySQL"},
        {"ssl-key", "FILE", "Its key"},
    }};
    for (const auto& flag : tls) {
      handled(
          app, flag[0], [this, name = flag[0]](const std::string& given) { options_.tls[name] = given; }, flag[1],
          flag[2])
          ->group("Servers");
    }
  }

  void add_scenario(CLI::App& app, const std::string& help) {
    handled(app, "scenario", [this](const std::string& given) { options_.scenario = given; }, "NAME|FILE", help);
    for (const BuiltInScenario& scenario : built_in_scenarios())
      words_[app.get_name() + "--scenario"].push_back(scenario.name);
  }

  void add_race(CLI::App& app, const std::string& strategy_type, const std::string& strategy_help) {
    app.add_option("--strategy", options_.strategies, wrapped(strategy_help, 72))
        ->option_text(strategy_type)
        ->delimiter(',')
        ->allow_extra_args(false);
    for (const WorkloadRef& workload : named_workloads())
      words_[app.get_name() + "--strategy"].push_back(workload->name());
    app.add_option("--param", options_.params, "A value for a script's `params`; may be repeated")
        ->option_text("NAME=VALUE")
        ->allow_extra_args(false);
    add_urls(app);
    value(app, "mysqld", options_.mysqld.program, "PATH",
          "The mysqld or mariadbd to start when no URL is given, or set STOCKBENCH_MYSQLD")
        ->group("Servers");
    app.add_option("--mysqld-option", options_.mysqld.options, "An option for that private server; may be repeated")
        ->option_text("NAME=VALUE")
        ->allow_extra_args(false)
        ->group("Servers");
    constexpr const char* kTypes[] = {"N", "NUMBER", "TIME", "WORD"};
    for (const Setting& setting : settings_table()) {
      const std::string words = setting.type.words.empty() ? "" : ": " + setting.type.range();
      CLI::Option* flag = handled(
          app, setting.name(), [this, &setting](const std::string& given) { options_.settings[setting.id] = given; },
          kTypes[static_cast<size_t>(setting.type.kind)],
          fmt::format("{}{} (default: {})", setting.help, words, default_of(setting)));
      flag->group("Settings");
      if (setting.type.is_switch()) flag->expected(0, 1)->default_str("on");
      for (const ValueType::Word& word : setting.type.words)
        words_[app.get_name() + "--" + setting.name()].push_back(word.text);
    }
  }

  static std::string default_of(const Setting& setting) {
    const bool varies = std::ranges::any_of(named_workloads(), [&](const WorkloadRef& workload) {
      return workload->settings().defaults.contains(setting.id);
    });
    return setting.default_text + (varies ? ", or the strategy's own" : "");
  }

  void add_run() {
    CLI::App& run =
        command("run", "Race the buyers under each strategy; print the verdict, then the speed", run_command);
    run.footer(
        "A comma list sweeps a setting, as in --threads=10,100,1000. Times take a unit: 500us, 50ms, 2s.\nAfter -- "
        "comes a command that starts the scenario's service, as in: -- npm start");
    add_scenario(run, "A built-in scenario or a TOML file (default: every strategy)");
    add_race(run, "NAME,...", "Strategies by name, Lua scripts by path, or all");
    const auto take_repeat = [this](const std::string& given) {
      options_.repeat = static_cast<int64_t>(ValueType{ValueType::Kind::count, 1, kMaxRuns}.parse("repeat", given));
    };
    handled(run, "repeat", take_repeat, "N",
            "Runs of each cell, in interleaved rounds; six or more give intervals (default: 1)");
    add_format(run, {"table", "json", "csv", "markdown", "junit", "benchmark"});
    value(run, "output", options_.output, "DIR", "For result.json and runs.csv (default: a new folder under results/)");
    value(run, "baseline", options_.baseline, "FILE", "Compare with this result, and repeat as often as it did");
    handled(
        run, "against", [this](const std::string& given) { options_.against = given; }, "BASE",
        "Compare with this strategy, script, service URL or other stockbench program, in alternating slices");
    handled(
        run, "budget", [this](const std::string& given) { options_.budget = given; }, "TIME",
        "With --against: the longest time spent on one cell (default: 60s)");
    add_threshold(run);
    const ValueType toggle{.kind = ValueType::Kind::choice, .words = {{"off", 0}, {"on", 1}}};
    words_["run--search"] = {"off", "on"};
    handled(
        run, "search",
        [this, toggle](const std::string& given) { options_.search = toggle.parse("search", given) != 0; }, "WORD",
        "After the runs, search each cell for an order of two buyers' steps that leaves wrong data: off or on "
        "(default: on)");
    run.add_flag("--report", options_.report, "Also write report.html and the charts");
    run.add_flag("--show-sql", options_.show_sql, "Print each step of the first ten requests to standard error");
    run.add_flag("--yes", options_.yes, kHelpForYes);
  }

  void add_explore() {
    CLI::App& explore =
        command("explore", "Try the orders of a few buyers' steps, and show one that breaks", explore_command);
    add_scenario(explore, "A built-in scenario or a TOML file; each of its cases is searched");
    add_race(explore, "NAME", "A strategy by name, or a Lua script by path");
    explore.footer("After -- comes a command that starts the scenario's service, as in: -- npm start");
    add_format(explore, {"table", "json", "markdown", "junit"});
    const auto take_preemptions = [this](const std::string& given) {
      options_.preemptions = static_cast<int>(ValueType{ValueType::Kind::count, 1, 100}.parse("preemptions", given));
    };
    handled(explore, "preemptions", take_preemptions, "N",
            "For a service: search the schedules with up to this many (default: one, and more for up to 30s)");
    value(explore, "replay", options_.replay, "FILE", "For a service: run only the schedule of this saved witness");
    value(explore, "output", options_.output, "DIR",
          "For the report, and a service's witness (default: a new folder under results/)");
    explore.add_flag("--report", options_.report, "Also write report.html, which shows each witness as lanes");
    explore.add_flag("--yes", options_.yes, kHelpForYes);
    explore.add_flag("--all", options_.every_schedule,
                     "Run and count every schedule, also after a violation. It is much slower");
    for (const Setting& setting : settings_table()) {
      CLI::Option* flag = explore.get_option("--" + setting.name());
      if (setting.traits.only_for_load) flag->group("");  // hides it
      if (!setting.traits.search_help.empty()) flag->description(std::string(setting.traits.search_help));
    }
  }

  static Words flags_of(const CLI::App& app) {
    Words flags;
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
    }
    return flags;
  }

  static void refuse_extras(const CLI::App& app) {
    const Words extras = app.remaining();
    if (extras.empty()) return;
    throw InputError("{}", why_unexpected(extras.front(), app.get_name(), flags_of(app)));
  }

  ExitStatus print_completion() const {
    std::vector<CommandFlags> commands;
    for (const auto& [name, action] : actions_) {
      CommandFlags& entry = commands.emplace_back(CommandFlags{name, {}});
      for (const std::string& flag : flags_of(*app_.get_subcommand(name))) {
        entry.flags[flag] = words_.contains(name + flag) ? words_.at(name + flag) : Words();
      }
    }
    print_result(completion_script(options_.operands.empty() ? "bash" : options_.operands.front(), commands));
    return ExitStatus::ok;
  }

  CLI::App app_;
  Options options_;
  std::map<std::string, std::function<ExitStatus(const Options&)>> actions_;
  std::map<std::string, Words> words_;  // by command and flag, for completion
};

}  // namespace

ExitStatus dispatch(const Arguments& arguments) {
  if (arguments.words.size() == 1 && arguments.words.front() == kBaseSideCommand) return serve_as_base();
  return CommandLine().run(arguments);
}

}  // namespace stockbench
