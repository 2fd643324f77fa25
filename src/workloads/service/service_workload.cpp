#include "workloads/service/service_workload.h"

#include "workloads/service/endpoint.h"
#include "workloads/service/service_fixture.h"

namespace stockbench {
namespace {

class ServiceWorkload : public Workload {
 public:
  explicit ServiceWorkload(std::optional<Service> service)
      : Workload({.name = std::string(kServiceWorkloadName),
                  .summary = "your running service, as a scenario's [service] table describes it",
                  .guarantee = "Whatever your service gives. It is audited from its answers and from your SQL.",
                  .traits = {.settings = {.scope = Setting::Scope::all}}}),
        service_(std::move(service)) {}

  // Making the templates ready finds their mistakes.
  void check(const Settings& settings) const override {
    const Endpoint endpoint(service());
    service_statements({service().remaining, service().count_orders, service().list_buyers}, settings);
    service_statements(service().reset, settings);
  }

  Needs needs(const Settings& /*settings*/) const override {
    constexpr int64_t kFilesPerClient = 3;  // a libcurl handle holds a wake-up pair besides its connection
    return {.connections_per_buyer = 0,
            .files_per_buyer = service_ ? kFilesPerClient * std::ssize(service_->urls) : 0,
            .stack_bytes = size_t{1} << 20,
            .external = true};
  }

  std::vector<std::string> changes_to_confirm() const override { return service().reset; }

  std::unique_ptr<Fixture> set_up(const RunContext& run, Servers& servers) const override {
    return std::make_unique<ServiceFixture>(service(), run.settings, servers);
  }

 private:
  const Service& service() const {
    if (!service_) throw InputError("it needs a scenario with a [service] table; see docs/service.md");
    return *service_;
  }

  std::optional<Service> service_;
};

}  // namespace

WorkloadRef make_service_workload(std::optional<Service> service) {
  return std::make_shared<ServiceWorkload>(std::move(service));
}

}  // namespace stockbench
