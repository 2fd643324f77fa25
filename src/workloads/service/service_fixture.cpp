#include "workloads/service/service_fixture.h"

#include <future>

#include "model/requests.h"
#include "servers/url.h"
#include "workloads/service/service_application.h"
#include "workloads/service/service_start.h"

namespace stockbench {
namespace {

// A login hashes a password, which is slow. More at once would be a race of its own.
constexpr int64_t kMostPreparingAtOnce = 4;

// In the user's own database the user has confirmed the set-up, and a service may use several databases.
SqlGuard make_guard(const ServiceModel& model, const ServiceQueries& queries, Servers& servers) {
  if (!servers.service_uses_own_schema()) return {};
  const std::string source = model.script() != nullptr ? model.script()->compiled.source : "";
  SqlGuard guard(servers.mysql().connection(), servers.service_database(),
                 source + queries.text() + model.inputs().text_of_queries());
  if (!servers.mysql_is_private()) queries.require_allowed_by(guard);
  return guard;
}

// Numbers are left, because hiding them would hide counts and times too.
void add_texts_as_secrets(const SqlResult& user_data) {
  for (const std::optional<std::string>& cell : user_data.cells) {
    if (!cell || to_integer(*cell)) continue;
    add_secret(*cell);
    add_secret(percent_encoded(*cell));
  }
}

}  // namespace

ServiceFixture::ServiceFixture(const ServiceModel& model, const RunContext& run, Servers& servers)
    : model_(model),
      run_(run),
      servers_(servers),
      queries_(model.service(), run.settings),
      guard_(make_guard(model, queries_, servers)),
      audit_(run, model.inputs(), guard_),
      buyers_{model} {
  require_running_service(model.endpoint(), servers);
  try {
    reset();
    prepare_buyers();
    read_opening_data();
  } catch (const Error&) {
    if (ServiceProcess* process = servers.service_process()) process->check_health();
    throw;
  }
}

std::unique_ptr<Application> ServiceFixture::start(Instance& /*instance*/) {
  return make_service_application(buyers_, run_.settings);
}

// A session of its own, so that whatever the statements set or leave open ends with them.
std::unique_ptr<MysqlConnection> ServiceFixture::open_session() const {
  return servers_.mysql().open_session(servers_.service_database(), 60s);
}

void ServiceFixture::reset() {
  const auto session = open_session();
  queries_.reset(*session);
  session->run("COMMIT");
  const ScriptModel* script = model_.script();
  if (script != nullptr && script->defines.setup) {
    ServiceSetupHost host(model_, run_, servers_.service_redis());
    host.connect(*session, guard_);
    host.run_call(nullptr, [&] { host.script().call_function("setup"); });
    session->run("COMMIT");
  }
  if (audit_.has_query_for_user_data()) audit_.query_user_data(*open_session());
  buyers_.requests.user_data = audit_.user_data();
  buyers_.requests.has_keys = script != nullptr && (script->may_read("key") || script->may_read("order_key"));
  model_.endpoint().require_columns(audit_.loaded_user_data());
  if (audit_.user_data() != nullptr) add_texts_as_secrets(*audit_.user_data());
}

// One user's requests are prepared by one thread, in order, so that they cannot race each other.
void ServiceFixture::prepare_buyers() {
  if (model_.script() == nullptr || !model_.script()->defines.prepare) return;
  const Requests requests(run_.settings);
  std::vector<LuaValue::Table> tables(static_cast<size_t>(requests.count()));
  buyers_.prepared_cookies.resize(tables.size());
  const int64_t workers = std::min(kMostPreparingAtOnce, run_.settings.threads);
  std::atomic<bool> has_failed{false};
  const auto prepare_share = [&](int64_t worker, MysqlConnection& session) {
    ServiceSetupHost host(model_, run_, servers_.service_redis());
    host.connect(session, guard_);
    for (RequestId id = 1; id <= requests.count() && !has_failed; ++id) {
      if (requests.user_of(id) % workers != worker) continue;
      const Request request = requests.make_purchase(id);
      const RequestValues values{request, run_, buyers_.requests.user_data};
      host.client().cookies() = {};
      host.run_call(&values, [&] { tables[id - 1] = host.script().prepare({request, buyers_.requests}); });
      buyers_.prepared_cookies[id - 1] = host.client().cookies();
    }
    session.run("COMMIT");
  };
  std::vector<std::future<void>> results;
  for (int64_t worker = 0; worker < workers; ++worker) {
    results.push_back(std::async(std::launch::async, [&, worker, session = open_session()] {
      try {
        prepare_share(worker, *session);
      } catch (const std::exception&) {
        has_failed = true;
        throw;
      }
    }));
  }
  for (std::future<void>& result : results) result.get();
  buyers_.requests.prepared = std::move(tables);
}

// It runs all that the audit will, so that a mistake shows before the race.
void ServiceFixture::read_opening_data() {
  const Reader reader = open_reader(0);
  opening_stock_ = read_stock(reader);
  if (model_.script_lists_orders()) {
    Script& script = reader.host->script();
    const auto list = [&](const UserAudit::TakeOrder& take) {
      reader.host->run_call(nullptr, [&] { script.list_orders(take); });
    };
    audit_.note_opening_orders(list, script.place_of("list_orders"));
  }
  int64_t listed = 0;
  queries_.list_buyers(*reader.session, [&](const auto& /*id*/) { ++listed; });
  if (listed > 0) {
    throw InputError(
        "in [service], list_buyers gives {} before any sale; it must give one row for each order, and reset must "
        "remove the orders",
        counted(listed, "row"));
  }
  if (const int64_t left = queries_.count_orders(*reader.session); left > 0) {
    throw InputError("in [service], reset leaves {} in place, which the audit would count as part of the run",
                     counted(left, "order"));
  }
  audit_.try_checks(*reader.session);
}

// The service may still commit a request that got no answer, so all the queries must see one moment.
ServiceFixture::Reader ServiceFixture::open_reader(int64_t requests) const {
  Reader reader{open_session(), nullptr};
  if (!model_.script_reads_stock() && !model_.script_lists_orders()) {
    reader.session->run(SetupHost::kStartSnapshot);
    return reader;
  }
  reader.host = std::make_unique<ServiceSetupHost>(model_, run_, servers_.service_redis(), requests);
  reader.host->connect(*reader.session, guard_);
  reader.host->start_snapshot();
  return reader;
}

std::vector<int64_t> ServiceFixture::read_stock(const Reader& reader) const {
  if (!model_.script_reads_stock()) return queries_.remaining(*reader.session);
  std::vector<int64_t> units;
  for (ProductId product = 1; product <= run_.settings.products; ++product) {
    reader.host->run_call(nullptr, [&] { units.push_back(reader.host->script().remaining(product)); });
  }
  return units;
}

void ServiceFixture::read_orders(const Reader& reader, int64_t requests, Observed& observed) const {
  const Service& service = model_.service();
  const auto list = [&](const UserAudit::TakeOrder& take) {
    if (model_.script_lists_orders()) reader.host->run_call(nullptr, [&] { reader.host->script().list_orders(take); });
    queries_.list_buyers(*reader.session,
                         [&](const std::optional<std::string>& id) { take({.id = {}, .key = {}, .user = id}); });
  };
  const OrderList::Ids ids = model_.may_send_user() ? OrderList::Ids::maybe_its_own : OrderList::Ids::its_own;
  if (model_.script_lists_orders() || !service.list_buyers.empty()) audit_.read_orders(list, requests, ids, observed);
  if (service.count_orders.empty()) return;
  const int64_t rows = queries_.count_orders(*reader.session);
  // A list of distinct users does not have a row for each order.
  const bool lists_each_order = !observed.order_readings.empty() && observed.order_readings.front().rows == rows;
  if (!lists_each_order) observed.order_readings = {{.rows = rows}};
}

Observed ServiceFixture::observe(int64_t requests) {
  const Reader reader = open_reader(requests);
  Observed observed{read_stock(reader)};
  read_orders(reader, requests, observed);
  audit_.read_checks(*reader.session, observed);
  return observed;
}

}  // namespace stockbench
