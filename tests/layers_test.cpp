#include "harness.h"

namespace stockbench {
namespace {

class Layers : public InFolder {
 protected:
  // The check, on a tree with one include.
  Ran check(const std::string& file, const std::string& header) const {
    return shell(
        fmt::format("rm -rf src strategies; mkdir -p src strategies $(dirname {0}); echo '#include \"{1}\"' >{0}; "
                    "{2}/scripts/check-layers .",
                    file, header, SOURCE_FOLDER));
  }
};

TEST_F(Layers, AFolderMayIncludeItselfAndTheLayersBelow) {
  EXPECT_EQ(check("src/runner/faults/a.cpp", "runner/fault.h").status, 0);
  EXPECT_EQ(check("src/runner/a.cpp", "workload/workload.h").status, 0);
  EXPECT_EQ(check("strategies/a.cpp", "workloads/stock/purchase.h").status, 0);
}

TEST_F(Layers, AnyOtherIncludeFailsTheCheck) {
  const std::pair<const char*, const char*> wrong[] = {{"src/runner/a.cpp", "workloads/stock/purchase.h"},  // upwards
                                                       {"src/runner/a.cpp", "results/run.h"},               // sideways
                                                       {"src/workloads/script/a.cpp", "workloads/stock/purchase.h"},
                                                       {"src/base/a.cpp", "../cli/options.h"},
                                                       {"src/unlisted/a.cpp", "base/text.h"}};
  for (const auto& [file, header] : wrong) {
    const Ran ran = check(file, header);
    EXPECT_EQ(ran.status, 1) << file << " includes " << header;
    EXPECT_THAT(ran.err, HasSubstr(file));
  }
}

}  // namespace
}  // namespace stockbench
