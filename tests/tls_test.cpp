#include "harness.h"
#include "relay.h"

namespace stockbench {
namespace {

class Tls : public InFolder {
 protected:
  // An authority, a certificate for `name` that it signed, and an authority that signed nothing.
  std::vector<std::string> certificate_for(const std::string& name, const std::string& extension = "") const {
    const Ran ran = shell(fmt::format(
        R"(new() {{ openssl req -newkey rsa:2048 -nodes -x509 -days 2 -keyout $1.key -out $1.pem -subj /CN=$1 "${{@:2}}"; }}
        new authority && new stranger && new {} -CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE {})",
        name, extension));
    EXPECT_EQ(ran.status, 0) << ran.err;
    return {"skip-name-resolve", fmt::format("ssl-cert={}/{}.pem", folder().string(), name),
            fmt::format("ssl-key={}/{}.key", folder().string(), name)};
  }

  std::string contents() { return contents_of(servers_.value().mysql().connection()); }

  // Gives the start of a command that runs against it.
  std::string start(std::vector<std::string> options) {
    const int port = free_port();
    options.insert(options.end(),
                   {"skip-networking=OFF", "bind-address=127.0.0.1,127.0.0.2", fmt::format("port={}", port)});
    servers_.emplace(ServerOptions{.mysqld = {.options = options}});
    servers_->mysql().connection().run("CREATE USER buyer@'127.0.0.1' IDENTIFIED BY 'secret'");
    servers_->mysql().connection().run("GRANT ALL ON *.* TO buyer@'127.0.0.1'");
    return fmt::format(
        "stockbench run --strategy=atomic --requests=4 --pool=2 --format=json "
        "--mysql=mysql://buyer:secret@127.0.0.1:{} ",
        port);
  }

 private:
  std::optional<Servers> servers_;
};

TEST_F(Tls, EachModeChecksWhatItSays) {
  const std::string run = start(certificate_for("elsewhere"));
  EXPECT_EQ(shell(run + "--ssl-mode=DISABLED").json()["environment"]["transport"], "TCP");
  EXPECT_EQ(shell(run + "--ssl-mode=REQUIRED").json()["environment"]["transport"], "TLS");
  EXPECT_EQ(shell(run + "--ssl-mode=VERIFY_CA --ssl-ca=authority.pem").status, 0);
  EXPECT_EQ(shell(run + "--ssl-mode=VERIFY_CA --ssl-ca=stranger.pem").status, 3);
  // Connector/C 3.4 checks no host name for 127.0.0.1 itself.
  EXPECT_EQ(shell(replaced(run, "127.0.0.1", "127.0.0.2") + "--ssl-mode=REQUIRED").status, 0);
  EXPECT_EQ(shell(replaced(run, "127.0.0.1", "127.0.0.2") + "--ssl-mode=VERIFY_IDENTITY --ssl-ca=authority.pem").status,
            3)
      << "the certificate names another host";
}

TEST_F(Tls, RedisTakesALoginAndADatabaseAndIsVerifiedOrRefused) {
#ifdef STOCKBENCH_REDIS_TLS
  const char* statuses = "0 3 0 3 3 0\n";
#else
  const char* statuses = "0 3 2 2 2 2\n";
#endif
  const std::string tls_port = std::to_string(free_port());
  const Ran ran = shell_with_servers(
      "openssl req -newkey rsa:2048 -nodes -x509 -days 2 -keyout key.pem -out cert.pem -subj /CN=localhost; tls=" +
      tls_port + "\n" +
      start_redis("--tls-port $tls --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no "
                  "--user buyer on '>p@ss' '~*' '&*' +@all") +
      R"sh(
    run() { stockbench run --strategy=redis-pubsub --threads=4 --requests=8 --work=5ms "--redis=$1" >&2; echo $?; }
    echo $(run redis://buyer:p@ss@127.0.0.1:$port/2; run redis://buyer:wrong@127.0.0.1:$port
      run "rediss://buyer:p@ss@localhost:$tls?ssl-ca=cert.pem"; run "rediss://buyer:p@ss@127.0.0.1:$tls?ssl-ca=cert.pem"
      run rediss://buyer:p@ss@localhost:$tls; run "rediss://localhost:$tls?ssl-ca=cert.pem"))sh");
  EXPECT_EQ(ran.out, statuses) << ran.err;
}

TEST_F(Tls, AModeThatDemandsItNeverFallsBackToPlaintext) {
  const std::string run =
      start({"skip-name-resolve", test_servers().mysql().is_mariadb() ? "ssl=OFF" : "tls-version="});
  EXPECT_EQ(shell(run).json()["environment"]["transport"], "TCP");
  const Ran demanding = shell(run + "--ssl-mode=REQUIRED");
  EXPECT_EQ(demanding.status, 3);
  EXPECT_THAT(demanding.err, HasSubstr("does not support")) << "it must stop before the login";
}

// Each open of the pipe gives the bundle once, and is counted.
constexpr const char* kCountedBundle = R"sh(cat stranger.pem authority.pem >both.pem; mkfifo bundle.pem; touch opens
  (while :; do { echo >>opens; cat both.pem; } >bundle.pem; sleep 0.05; done) & trap "kill -KILL $!" EXIT
)sh";

TEST_F(Tls, ABundleIsReadOnceAndNotForEachConnection) {
  const std::string run =
      replaced(start(certificate_for("127.0.0.2", "-addext subjectAltName=IP:127.0.0.2")), "127.0.0.1", "127.0.0.2");
  const auto opens = [&](const std::string& command) {
    const Ran ran =
        shell("rm -f bundle.pem opens; " + std::string(kCountedBundle) + command + " >/dev/null && wc -l <opens");
    return trimmed(ran.out.empty() ? ran.err : ran.out);
  };
  EXPECT_EQ(opens("SSL_CERT_FILE=bundle.pem " + run), "0") << "the default mode verifies nothing on loopback";
  EXPECT_EQ(opens(run + "--ssl-mode=VERIFY_IDENTITY --ssl-ca=bundle.pem"), "1");
  EXPECT_EQ(opens("SSL_CERT_FILE=bundle.pem " + run + "--ssl-mode=VERIFY_IDENTITY"), "1");
  EXPECT_EQ(shell("SSL_CERT_FILE=stranger.pem " + run + "--ssl-mode=VERIFY_IDENTITY").status, 3);
  EXPECT_EQ(shell("SSL_CERT_FILE=authority.pem " + run + "--ssl-mode=VERIFY_IDENTITY --ssl-ca=stranger.pem").status, 3);
  EXPECT_THAT(shell("ls -d stockbench-*").out, "");
}

TEST_F(Tls, CtrlCDuringASlowReadLeavesNothing) {
  const std::string run = start(certificate_for("elsewhere"));
  const std::string before = contents();
  write("slow.lua",
        "function purchase() end function remaining() print('reading') query('SELECT SLEEP(1)') return 2 end");
  const Ran ran = shell(replaced(run, "atomic", "slow.lua") +
                        "2>log.txt & eventually 'grep -q reading log.txt'; kill -INT $!; wait $!");
  EXPECT_EQ(ran.status, 130) << read("log.txt");
  EXPECT_EQ(contents(), before);
}

}  // namespace
}  // namespace stockbench
