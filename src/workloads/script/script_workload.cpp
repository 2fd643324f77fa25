#include "workloads/script/script_workload.h"

#include "workloads/script/buyer_host.h"
#include "workloads/script/script_fixture.h"

namespace stockbench {
namespace {

constexpr size_t kLuaStackBytes = size_t{1} << 20;  // Lua allows 200 nested C calls

WorkloadInfo describe(const ScriptModel& model) {
  std::vector<TestedItem> tested = {{"script", model.compiled.name}};
  tested.append_range(model.inputs.tested());
  return {.name = model.compiled.name,
          .summary = "your own SQL, in Lua",
          .guarantee = "That depends on the script. `stockbench explore` tests it.",
          .traits = {model.with_defaults(script_settings())},
          .params = model.inputs.text_of_params(),
          .tested = tested};
}

class ScriptWorkload : public Workload {
 public:
  explicit ScriptWorkload(ScriptModel model) : Workload(describe(model)), model_(std::move(model)) {}

  void check(const Settings& settings) const override {
    model_.check(settings);
    if (!model_.audits_stock() && !model_.audits_orders(settings) && model_.inputs.given.checks.empty()) {
      throw InputError(
          "nothing would be judged. With a schema of its own, a script must define remaining(product), list_orders() "
          "or checks");
    }
    if (!model_.has_own_rules()) require_orders_for_user_limit(settings);
    if (settings.foreign_key && model_.has_orders_table(settings) && !model_.has_stock_table()) {
      throw InputError("foreign-key is for stockbench's own tables stock and orders");
    }
  }

  Needs needs(const Settings& settings) const override {
    return {.connections_per_buyer = model_.may_begin_inner_transaction ? int64_t{kMostOpenTransactions} : 1,
            .redis = model_.compiled.calls_redis,
            .stack_bytes = kLuaStackBytes,
            .background = model_.defines.background,
            .part_sales = model_.part_sales(settings),
            .reads_user = model_.inputs.given.user_data || model_.may_read("user"),
            .whole_schema = true,
            .table_files = model_.may_need_table_files};
  }

  std::vector<std::string> not_audited(const Settings& settings) const override {
    return sentences_on_missing_audits(model_.audits_stock() ? "" : "Define remaining(product).",
                                       model_.audits_orders(settings) ? "" : "Define list_orders().");
  }

  OpeningSchema opening_schema() const override { return {model_.inputs.dump.get(), model_.words}; }

  std::unique_ptr<Fixture> set_up(const RunContext& run, Servers& servers) const override {
    return std::make_unique<ScriptFixture>(model_, run, servers);
  }

 private:
  ScriptModel model_;
};

}  // namespace

SettingUse script_settings() {
  return {.uses = {SettingId::resend_share, SettingId::settle}, .scope = Setting::Scope::in_process};
}

WorkloadRef load_script_workload(const InputFile& file, const UserInputs& inputs) {
  return std::make_shared<ScriptWorkload>(ScriptModel(file, inputs));
}

}  // namespace stockbench
