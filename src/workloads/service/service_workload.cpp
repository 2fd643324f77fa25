#include "workloads/service/service_workload.h"

#include "runner/fault.h"
#include "workloads/service/service_fixture.h"

namespace stockbench {
namespace {

enum class Form { one_request, script };

SettingUse service_settings(Form form) {
  SettingUse use{.uses = {SettingId::resend_share, SettingId::settle, SettingId::fault},
                 .defaults = {{SettingId::settle, "3s"}},
                 .scope = Setting::Scope::all};
  if (form == Form::script) {
    use.uses.insert(use.uses.end(), {SettingId::cancel_share, SettingId::items, SettingId::item_order,
                                     SettingId::max_retries, SettingId::backoff, SettingId::jitter});
  }
  return use;
}

WorkloadInfo describe_any_service() {
  return {.name = std::string(kServiceWorkloadName),
          .summary = "your own service, as a scenario's [service] table describes it",
          .guarantee = "That depends on your service. It is audited from its answers and from your SQL.",
          .traits = {.settings = service_settings(Form::script)}};
}

std::vector<TestedItem> what_is_tested(const ServiceModel& model) {
  const Service& service = model.service();
  std::vector<TestedItem> items;
  for (const std::string& url : service.urls)
    items.push_back({"url", (service.script ? "" : service.method + " ") + without_credentials(url)});
  if (service.script) items.push_back({"script", model.script()->compiled.name});
  for (const std::string& statement : service.reset) items.push_back({"reset", statement});
  for (const TestedItem& query : std::initializer_list<TestedItem>{{"remaining", service.remaining},
                                                                   {"list_buyers", service.list_buyers},
                                                                   {"count_orders", service.count_orders}}) {
    if (!query.text.empty()) items.push_back(query);
  }
  std::ranges::copy(model.inputs().tested(), std::back_inserter(items));
  return items;
}

WorkloadInfo describe_service(const ServiceModel& model) {
  WorkloadInfo info = describe_any_service();
  const ScriptModel* script = model.script();
  info.traits.settings =
      script != nullptr ? script->with_defaults(service_settings(Form::script)) : service_settings(Form::one_request);
  info.params = model.inputs().text_of_params();
  info.tested = what_is_tested(model);
  const Service& service = model.service();
  info.audit_queries = {{service.remaining},
                        {service.list_buyers, service.count_orders, model.inputs().text_of_queries()}};
  if (model.script_reads_stock() || model.script_lists_orders()) {
    // Its queries cannot be told from its other text, so each of its words that names a table counts.
    std::ranges::copy(script->words, std::back_inserter(info.audit_queries.others));
  }
  return info;
}

int64_t count_addresses(const Endpoint& endpoint) {
  std::set<std::string> origins;
  for (size_t index = 0; index < endpoint.url_count(); ++index) origins.insert(endpoint.url(index).origin);
  return std::ssize(origins);
}

class ServiceWorkload : public Workload {
 public:
  explicit ServiceWorkload(std::unique_ptr<const ServiceModel> model)
      : Workload(describe_service(*model)), model_(std::move(model)) {}

  void check(const Settings& settings) const override {
    const ServiceQueries queries(model_->service(), settings);  // filling them in finds their mistakes
    if (const FaultInfo* fault = fault_of(settings);
        fault != nullptr && !(fault->strikes_proxy && model_->service().proxies.mysql))
      throw InputError("the only fault for a service is drop-connections, and it needs mysql_proxy in [service]");
    const ProxyPorts& proxies = model_->service().proxies;
    if (settings.commit_delay > 0s && !proxies.mysql)
      throw InputError("commit-delay needs mysql_proxy in [service]: only the proxy can delay a service's commits");
    if (settings.redis_rtt != settings.rtt && !proxies.redis)
      throw InputError("redis-rtt needs redis_proxy in [service]: only the proxy can delay a service's commands");
    model_->script() != nullptr ? model_->script()->check(settings) : model_->inputs().check(settings);
  }

  Needs needs(const Settings& settings) const override {
    const ScriptModel* script = model_->script();
    return {.connections_per_buyer = 0,
            .files_per_buyer = std::ssize(model_->service().urls),
            .stack_bytes = size_t{1} << 20,
            .background = script != nullptr && script->defines.background,
            .part_sales = script != nullptr ? script->part_sales(settings) : PartSales::never,
            .interchangeable_buyers = !model_->may_tell_buyers_apart(),
            .reads_user = model_->may_send_user() || model_->inputs().given.user_data,
            .whole_schema = model_->inputs().dump != nullptr,
            .table_files = true,
            .external = true,
            .service_addresses = count_addresses(model_->endpoint()),
            .proxies = model_->service().proxies,
            .resets_service_redis = script != nullptr && script->compiled.calls_redis};
  }

  std::vector<std::string> changes_to_confirm() const override {
    std::vector<std::string> lines = model_->service().reset;
    if (model_->script() == nullptr) return lines;
    std::ranges::copy_if(split(model_->script()->source_of_set_up, '\n'), std::back_inserter(lines),
                         [](const std::string& line) { return !trimmed(line).empty(); });
    return lines;
  }

  std::vector<std::string> not_audited(const Settings& /*settings*/) const override {
    return sentences_on_missing_audits(
        model_->audits_stock() ? "" : "Give [service] the query remaining.",
        model_->audits_orders() ? "" : "Give [service] the query list_buyers or count_orders.");
  }

  OpeningSchema opening_schema() const override { return {model_->inputs().dump.get()}; }

  std::unique_ptr<Fixture> set_up(const RunContext& run, Servers& servers) const override {
    return std::make_unique<ServiceFixture>(*model_, run, servers);
  }

 private:
  std::unique_ptr<const ServiceModel> model_;
};

class AnyService : public Workload {
 public:
  AnyService() : Workload(describe_any_service()) {}

  void check(const Settings& /*settings*/) const override { refuse(); }
  Needs needs(const Settings& /*settings*/) const override { return {.connections_per_buyer = 0, .external = true}; }
  std::unique_ptr<Fixture> set_up(const RunContext& /*run*/, Servers& /*servers*/) const override { refuse(); }

 private:
  [[noreturn]] static void refuse() {
    throw InputError("it needs a scenario with a [service] table; see docs/service.md");
  }
};

}  // namespace

WorkloadRef make_service_workload(const Service& service, const UserInputs& inputs) {
  return std::make_shared<ServiceWorkload>(std::make_unique<const ServiceModel>(service, inputs));
}

Service moved_to(const std::vector<std::string>& urls, Service service) {
  if (urls.size() != service.urls.size()) {
    throw InputError("the service has {}, so the other needs as many, with commas between them",
                     counted(std::ssize(service.urls), "URL"));
  }
  const Service original = service;
  const Endpoint endpoint(original);
  for (size_t index = 0; index < urls.size(); ++index) {
    const std::string written = trimmed(original.urls[index]);
    const std::string path = written.substr(start_of_path(written));
    const std::string& url = urls[index];
    const size_t end_of_host = start_of_path(url);
    const bool has_own_path = end_of_host < url.size() && url.substr(end_of_host) != "/";
    const bool path_is_in_variable = !endpoint.url(index).rest.starts_with(path.substr(0, path.find("{{"))) ||
                                     (path.empty() && endpoint.url(index).rest.size() > 1);
    if (!has_own_path && path_is_in_variable)
      throw InputError("the service's path comes from an environment variable, so give the other URL with its path");
    service.urls[index] = has_own_path ? url : url.substr(0, end_of_host) + path;
  }
  const ServiceUrl moved = Endpoint(service).url(0);
  if (moved.origin == endpoint.url(0).origin && moved.rest == endpoint.url(0).rest)
    throw InputError("that is the service's own URL; give the address of the other version");
  return service;
}

WorkloadRef describe_service_workload() { return std::make_shared<AnyService>(); }

}  // namespace stockbench
