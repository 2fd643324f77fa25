#include "workloads/script/script_workload.h"

#include "tables/shop_tables.h"
#include "workloads/script/script_application.h"
#include "workloads/script/setup_host.h"

namespace stockbench {
namespace {

constexpr size_t kMaxSourceBytes = 1 << 20;
constexpr Nanos kLoadingTime = 2s;
constexpr size_t kLuaStackBytes = size_t{1} << 20;  // Lua allows 200 nested C calls

// Runs a script's setup() and remaining(), and reads back the order rows that it wrote.
class ScriptFixture : public Fixture {
 public:
  ScriptFixture(const CompiledScript& compiled, const RunContext& run, Servers& servers)
      : compiled_(compiled),
        run_(run),
        servers_(servers),
        tables_(run, servers),
        sql_guard_(servers.mysql().connection(), run.mysql.database, compiled.source),
        redis_guard_(run.redis, run.name_prefix) {
    tables_.create("");
    run_setup();
  }

  std::unique_ptr<Application> start(Instance& /*instance*/) override {
    return make_script_application(compiled_, sql_guard_, run_);
  }

  std::vector<int64_t> remaining() override {
    SetupHost host(run_, run_.settings.timeout);
    Script script(compiled_, host, static_cast<uint64_t>(run_.settings.seed));
    if (!script.defines("remaining")) return tables_.remaining();
    MysqlConnection& admin = servers_.mysql().connection();
    host.connect(servers_, admin, {sql_guard_, redis_guard_});
    std::vector<int64_t> units;
    for (ProductId product = 1; product <= run_.settings.products; ++product)
      units.push_back(script.remaining(product));
    admin.run("COMMIT");  // a transaction left open would hold its locks through the race
    admin.pin_session_variables();
    return units;
  }

  Observed observe(int64_t requests) override {
    Observed observed{remaining()};
    tables_.read_order_ids(requests, observed);
    tables_.read_order_contents(requests, observed);
    return observed;
  }

 private:
  void run_setup() {
    SetupHost host(run_, run_.settings.timeout);
    Script script(compiled_, host, static_cast<uint64_t>(run_.settings.seed));
    if (!script.defines("setup")) return;
    // On a session of its own, so that its variables, locks and temporary tables end with it.
    auto session = servers_.mysql().open_session(run_.mysql.database);
    host.connect(servers_, *session, {sql_guard_, redis_guard_});
    script.setup();
    session->run("COMMIT");
    session.reset();
    servers_.mysql().wait_for_sessions_to_end();
  }

  const CompiledScript& compiled_;
  const RunContext& run_;
  Servers& servers_;
  ShopTables tables_;
  SqlGuard sql_guard_;
  RedisGuard redis_guard_;
};

class ScriptWorkload : public Workload {
 public:
  ScriptWorkload(WorkloadInfo info, CompiledScript compiled, bool can_cancel)
      : Workload(std::move(info)), compiled_(std::move(compiled)), can_cancel_(can_cancel) {}

  void check(const Settings& settings) const override {
    if (settings.cancel_share > 0 && !can_cancel_)
      throw InputError("cancel-share needs the script to define cancel(request)");
  }

  Needs needs(const Settings& /*settings*/) const override {
    return {.redis = compiled_.calls_redis, .stack_bytes = kLuaStackBytes, .whole_schema = true};
  }

  std::unique_ptr<Fixture> set_up(const RunContext& run, Servers& servers) const override {
    return std::make_unique<ScriptFixture>(compiled_, run, servers);
  }

 private:
  CompiledScript compiled_;
  bool can_cancel_;
};

SettingUse settings_of(Script& script, const std::string& name) {
  SettingUse use{.scope = Setting::Scope::in_process};
  for (const auto& [key, value] : script.defaults()) {
    try {
      const Setting& setting = setting_named(key);
      setting.parse(value);
      use.defaults[setting.id] = value;
    } catch (const InputError& error) {
      throw InputError("{}: in defaults: {}", name, error.what());
    }
  }
  return use;
}

WorkloadRef compile(const std::string& source, const std::string& name) {
  const CompiledScript compiled = CompiledScript::of(source, name);
  RunContext no_run;
  no_run.settings = resolve({}, {});
  SetupHost host(no_run, kLoadingTime);
  Script script(compiled, host, 0);
  if (!script.defines("purchase")) throw InputError("{} must define a global function purchase(request)", name);
  WorkloadInfo info{.name = name,
                    .summary = "your own SQL, in Lua",
                    .guarantee = "Whatever the script's own statements give; `stockbench explore` finds out.",
                    .traits = {settings_of(script, name)}};
  return std::make_shared<ScriptWorkload>(std::move(info), compiled, script.defines("cancel"));
}

}  // namespace

WorkloadRef load_script_workload(const fs::path& path) {
  static std::map<std::pair<std::string, std::string>, WorkloadRef> loaded;  // by name and content
  const std::string name = one_line(path.filename().string());
  const std::string source = read_file(path, kMaxSourceBytes);
  WorkloadRef& workload = loaded[{name, source}];
  if (!workload) workload = compile(source, name);
  return workload;
}

}  // namespace stockbench
