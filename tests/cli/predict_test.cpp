#include <cstring>
#include <sstream>

#include "cli/program.hpp"
#include "shapejit/shapejit.hpp"

namespace shapejit::test {
namespace {

using Predict = Program;
using TransformCommand = Program;

std::string lines_of(const Classifier& classifier, const Dataset& data) {
  std::string lines;
  for (const auto index : classifier.predict(Engine(), data.series())) {
    lines += classifier.class_names()[index] + "\n";
  }
  return lines;
}

TEST_F(Predict, GivesTheLibrarysLabelsOverManyBlocks) {
  fit_small_model();
  output_of("shapejit generate -o many.ts -n 2500 --length 32");
  const auto classifier = std::get<Classifier>(load_model(path("model")).model);
  const std::string expected = lines_of(classifier, generate_cbf(2500, 32, 1, 0));
  EXPECT_EQ(output_of("shapejit predict model many.ts"), expected);
  EXPECT_EQ(output_of("cat many.ts | shapejit predict model - --threads 3"), expected);
}

TEST_F(Predict, ATableGivesTheSameWithAndWithoutItsLabels) {
  fit_small_model();
  for (const char* flags : {"", "--regression"}) {
    output_of(fmt::format(
        "sed -i 's/bell/1/; s/cylinder/2/; s/funnel/3/' train.tsv test.tsv && "
        "cut -f2- test.tsv >bare && shapejit fit train.tsv -o model --max-shapelets 50 {}",
        flags));
    const std::string expected = output_of("shapejit transform model test.tsv --label-column 1");
    EXPECT_EQ(output_of("shapejit transform model test.tsv"), expected);
    EXPECT_EQ(output_of("shapejit transform model bare"), expected);
    EXPECT_EQ(output_of("shapejit predict model bare"),
              output_of("shapejit predict model test.tsv"));
  }
  expect_error("cut -f1-20 test.tsv | shapejit predict model -", "--label-column none");
  expect_error("shapejit predict model bare --probabilities", "needs a classifier");
}

TEST_F(Predict, AllBeforeABadSeriesIsPrinted) {
  fit_small_model();
  output_of("shapejit generate -o many.tsv -n 2500 --length 32");
  const std::string all = output_of("shapejit predict model many.tsv | head -n 1999");
  for (const auto& [change, cause] : {std::pair{"s/$/\\tx/", "'x'"},
                                      {"s/$/\\t1e300/", "too large"},
                                      {"s/(\\t[^\\t]*){30}$//", "the series has 2 points"}}) {
    const Outcome outcome =
        run(fmt::format("sed -E '2000{}' many.tsv >bad && shapejit predict model bad", change));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("bad:2000: "), HasSubstr(cause)));
    EXPECT_EQ(outcome.out, all);
    EXPECT_EQ(output_of("shapejit explain model bad | tail -n 1 | cut -d, -f1"), "1998\n");
  }

  output_of("sed -i '2000s/$/\\t1e300/' many.tsv");
  expect_error("shapejit predict model many.tsv -o labels", "many.tsv:2000: ");
  EXPECT_THAT(output_of("ls -A"), testing::Not(HasSubstr("labels")));
  expect_error("shapejit generate --channels 2 -n 1 | shapejit predict model -",
               "has 2 channels, but 1 is expected");
  expect_error("shapejit predict test.tsv model", "test.tsv: this is not a shapejit model");
}

TEST_F(Predict, LabelsStayText) {
  write("odd",
        "=1+1,0,0,9,0,0,0\n\"a, \"\"b\"\"\",1,2,3,4,5,6\n-1,6,5,4,3,2,1\ncaf\xe9,0,9,0,9,0,9\n");
  output_of("cat odd odd odd >train && shapejit fit train -o model --max-shapelets 50");
  EXPECT_EQ(output_of("shapejit predict model odd"), "=1+1\na, \"b\"\n-1\ncafé\n");
  output_of("shapejit predict model odd -o labels.CSV");
  EXPECT_EQ(read("labels.CSV"), "\"prediction\"\n\"'=1+1\"\n\"a, \"\"b\"\"\"\n\"-1\"\n\"café\"\n");
  EXPECT_THAT(output_of("shapejit predict model odd --probabilities"),
              StartsWith(R"("prediction","-1","'=1+1","a, ""b""","café")"
                         "\n\"'=1+1\","));
  EXPECT_EQ(output_of("shapejit predict model odd --json"), R"([
  {"prediction":"=1+1"},
  {"prediction":"a, \"b\""},
  {"prediction":"-1"},
  {"prediction":"café"}
]
)");

  // Only the C++ API can give a class such a name.
  const AnyModel model = AnyModel::load(path("model"));
  model.with_head(*model.members()[0].linear, {"\xff\n\x1b", "b", "c", "d"}).save(path("model"));
  EXPECT_THAT(output_of("shapejit inspect model --json"), HasSubstr("\"\ufffd\\n\\u001b\""));
  EXPECT_THAT(output_of("shapejit predict model odd"), HasSubstr("\n\xff\\x0a\\x1b\n"));
}

std::vector<double> numbers_after_the_header(std::string csv) {
  std::ranges::replace(csv, ',', ' ');
  std::istringstream stream(csv.substr(csv.find('\n')));
  std::vector<double> numbers;
  for (std::string word; stream >> word;) {
    if (!word.starts_with('"')) numbers.push_back(std::strtod(word.c_str(), nullptr));
  }
  return numbers;
}

TEST_F(Predict, PrintsTheEnsemblesProbabilities) {
  fit_small_model("--method ensemble");
  const auto ensemble = std::get<EnsembleClassifier>(load_model(path("model")).model);
  const Matrix expected = ensemble.predict_proba(Engine(), read_dataset(path("test.tsv")).series());
  EXPECT_THAT(
      numbers_after_the_header(output_of("shapejit predict model test.tsv --probabilities")),
      testing::ElementsAreArray(expected.values()));
  EXPECT_THAT(output_of("shapejit inspect model"), HasSubstr("periodogram"));
  const std::string features = output_of("shapejit transform model test.tsv");
  EXPECT_THAT(features, testing::AllOf(StartsWith("raw_shapelet0_distance,"),
                                       HasSubstr("periodogram_shapelet0")));
  EXPECT_EQ(numbers_after_the_header(features).size(),
            30 * 3 * number_at(output_of("shapejit inspect model --json"), "n_shapelets"));
}

// The models and their answers were written by the releases that they are named for, and are
// never written again.
TEST_F(Predict, ReleasedModelsAnswerAsTheyDid) {
  output_of("cp '" SAVED_MODELS
            "'/* . && shapejit generate -o test.ts -n 4 --length 32 --channels 2 --seed 2 && "
            "shapejit generate --log -o new.csv --length 32 --channels 2 --count 20 --seed 2");
  for (const std::string name :
       {"d31be37_pooled", "d31be37_pruned", "d31be37_int16", "d31be37_ensemble", "19f6d27_pooled",
        "19f6d27_rdst", "0.3.0_stacked"}) {
    const std::vector<double> expected = numbers_after_the_header(read(name + ".csv"));
    ASSERT_EQ(expected.size(), 12U);
    EXPECT_THAT(numbers_after_the_header(
                    output_of("shapejit predict " + name + ".sjm test.ts --probabilities")),
                testing::Pointwise(testing::DoubleNear(1e-14), expected));
  }
  output_of(R"(awk -F, '{print $3 "," $1 "," $2}' new.csv > mixed.csv)");
  for (const std::string name : {"d31be37_log", "19f6d27_log"}) {
    EXPECT_EQ(output_of("shapejit scan " + name + ".sjm - --reject 0.01 < mixed.csv"),
              read(name + ".csv"));
  }
}

TEST_F(TransformCommand, WritesTheLibrarysFeaturesAsNpyAndCsv) {
  fit_small_model();
  output_of(
      "shapejit generate -o many.ts -n 1100 --length 32 && shapejit transform model many.ts -o "
      "features.npy");
  const auto classifier = std::get<Classifier>(load_model(path("model")).model);
  const Matrix features =
      classifier.transform().transform(Engine(), generate_cbf(1100, 32, 1, 0).series());
  const std::vector<double> expected(features.values().begin(), features.values().end());

  const std::string npy = read("features.npy");
  EXPECT_THAT(npy, StartsWith(std::string("\x93NUMPY\1\0v\0", 10) +
                              "{'descr': '<f8', 'fortran_order': False, 'shape': (1100, 300), }"));
  ASSERT_EQ(npy.size(), 128 + expected.size() * sizeof(double));
  std::vector<double> stored(expected.size());
  std::memcpy(stored.data(), &npy[128], npy.size() - 128);
  EXPECT_EQ(stored, expected);
  EXPECT_EQ(numbers_after_the_header(output_of("shapejit transform model many.ts")), expected);

  save_model({classifier.transform()}, path("bare"));
  EXPECT_EQ(output_of("shapejit transform bare test.tsv"),
            output_of("shapejit transform model test.tsv"));
  EXPECT_THAT(output_of("shapejit inspect bare"), HasSubstr("transform, 100 shapelets"));
  expect_error("shapejit predict bare test.tsv", "only a transform");
}

}  // namespace
}  // namespace shapejit::test
