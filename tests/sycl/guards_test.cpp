// What keeps a stale plugin, and a dependency that points the wrong way, out of a build.

#include "sycl/fixture.hpp"

namespace wavelane::test {
namespace {

using Guards = CopiedProgram;

TEST_F(Guards, AFingerprintShowsReorderedFieldsButNoComment) {
    const auto changed_by = [&](const std::string& edit) {
        const std::string script = " -P '" SOURCE_FOLDER "/cmake/Fingerprints.cmake'";
        return run("rm -rf src && cp -r '" SOURCE_FOLDER
                   "/src' src && cmake -DSOURCES=$PWD/src -DFINGERPRINT_FOLDER=old" +
                   script + " && sed -i '" + edit +
                   "' src/kernels/krylov/minres.hpp && cmake -DSOURCES=$PWD/src "
                   "-DFINGERPRINT_FOLDER=new" +
                   script + " && diff -rq old new | cut -d' ' -f2")
            .out;
    };
    EXPECT_EQ(changed_by("s/double vz = 0;/double other = 0;/; s/double zaz = 0;/double vz = 0;/; "
                         "s/double other = 0;/double zaz = 0;/"),
              "old/fingerprints/krylov.hpp\n");
    EXPECT_EQ(changed_by("s/The vector steps/Steps/"), "");
}

TEST_F(Guards, APluginWithAnotherFingerprintIsNeverCalled) {
    expect_success(
        "echo 'const unsigned long wavelane_sycl_cpu[4] = {1};' | cc -shared -fPIC -xc - -o "
        "lib/libwavelane_sycl.so");
    expect_only_missing("bin/wavelane", "sycl:cpu", "is from another build");
}

TEST_F(Guards, AnIncludeAgainstTheOrderOfTheFoldersIsFound) {
    const std::string check = "'" SOURCE_FOLDER "/scripts/check-dependencies.py' .";
    expect_success("mkdir -p src/io src/amg && touch src/io/low.hpp");
    write("src/amg/high.hpp", "#include \"io/low.hpp\"\n");
    expect_success(check);
    write("src/io/low.hpp", "#include \"amg/high.hpp\"\n");
    EXPECT_THAT(run(check).err, testing::HasSubstr("src/io/low.hpp includes src/amg/high.hpp"));
}

}  // namespace
}  // namespace wavelane::test
