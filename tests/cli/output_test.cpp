#include "cli/program.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::test {
namespace {

using Outputs = Program;

TEST_F(Outputs, GeneratedFilesHoldTheLibrarysValues) {
  const Dataset expected = generate_cbf(700, 100, 1, 5);
  for (const std::string name : {"data.ts", "data.tsv", "data.csv"}) {
    output_of("shapejit generate -n 700 --length 100 --seed 5 -o " + name);
    const Dataset data = read_dataset(path(name));
    EXPECT_EQ(data.values, expected.values);
    EXPECT_EQ(data.labels, expected.labels);
  }
  expect_error("shapejit generate --channels 2 -o data.csv", "one channel");
}

TEST_F(Outputs, PipesDevicesAndLinksAreWrittenThrough) {
  const std::string generate = "shapejit generate -n 3";
  const std::string expected = output_of(generate);
  EXPECT_EQ(output_of(generate + " -o /dev/stdout | cat"), expected);
  EXPECT_EQ(output_of("echo before; " + generate + " -o /dev/stdout; echo after"),
            "before\n" + expected + "after\n");
  EXPECT_EQ(output_of(generate + " -o /dev/fd/3 3>&1"), expected);
  EXPECT_EQ(output_of("mkfifo pipe; " + generate + " -o pipe & timeout 60 cat pipe; test -p pipe"),
            expected);
  EXPECT_EQ(output_of("ln -s target link; " + generate + " -o link; test -L link && cat target"),
            expected);
  EXPECT_EQ(output_of("chmod 600 target; " + generate + " -o target; stat -c %a target"), "600\n");
}

TEST_F(Outputs, AFailedWriteIsAnErrorAndKeepsTheOldFile) {
  expect_error("shapejit generate >/dev/full", "No space left", 1);
  expect_error("shapejit info >/dev/full", "No space left", 1);
  expect_error("shapejit generate >&-", "cannot write to standard output", 1);
  expect_error("{ shapejit generate -n 100000; echo $? >status; } | true; exit $(cat status)",
               "Broken pipe", 1);
  write("sub/old", "old");
  expect_error("ulimit -f 8; shapejit generate -o sub/old", "cannot write sub/old", 1);
  EXPECT_EQ(output_of("ls -A sub; cat sub/old"), "old\nold");
}

TEST_F(Outputs, BadPathsAreRefusedBeforeTheWork) {
  write("train", "not read");
  expect_error("shapejit fit train -o absent/model", "the folder absent does not exist");
  expect_error("shapejit fit train -o .", "it is a folder");
  expect_error("shapejit fit train -o ./train", "is also an input");
}

TEST_F(Outputs, NoCommandWritesOverAnInput) {
  fit_small_model();
  output_of(
      "cut -f1 train.tsv >y.txt && cut -f2- train.tsv >x.tsv && ln -s y.txt link && "
      "mkdir -p folder/a folder/b && seq 40 >folder/a/1.csv && seq 40 >folder/b/1.csv");
  const std::string before = output_of("cat model y.txt x.tsv folder/a/1.csv | cksum");
  for (const char* command :
       {"fit x.tsv --labels y.txt -o y.txt", "fit x.tsv --labels y.txt -o link",
        "fit - --labels y.txt -o x.tsv <x.tsv", "fit folder -o folder/a/1.csv",
        "predict model x.tsv --labels y.txt -o y.txt", "transform model x.tsv -o model",
        "explain model folder -o folder/a/1.csv", "scan model x.tsv -o x.tsv"})
    expect_error(std::string("shapejit ") + command, "is also an input");
  EXPECT_EQ(output_of("cat model y.txt x.tsv folder/a/1.csv | cksum"), before);
}

TEST_F(Outputs, ATerminatedRunLeavesNoFile) {
  EXPECT_EQ(output_of(R"sh(mkdir sub; mkfifo silent; shapejit fit silent -o sub/model &
    for try in $(seq 600); do ls -l /proc/$!/fd | grep -q /sub/ && break; sleep 0.05; done
    ls -l /proc/$!/fd | grep -c /sub/; kill $!; wait $!; echo $?; ls -A sub)sh"),
            "1\n143\n");
}

}  // namespace
}  // namespace shapejit::test
