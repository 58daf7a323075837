#include "shapejit/model_file.hpp"

#include <cstring>

#include "base/hash.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit {
namespace {

constexpr std::size_t header_size = 24;
constexpr std::size_t digest_size = 16;

/// Files that were written by the first release. They are never written again.
std::string version_1_file(const std::string& kind) {
  return test::read_file(std::filesystem::path(SAVED_MODELS) / ("version1_" + kind + ".sjm"));
}

std::string serialize_model(const AnyModel& model) {
  std::string all;
  model.serialize([&](std::string_view bytes) { all += bytes; });
  return all;
}

void put_integer(std::string& bytes, std::size_t offset, std::uint64_t value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
}

/// The file with its body changed, and its size and checksum made right again.
template <class Change>
std::string resealed(std::string bytes, const Change& change) {
  bytes.resize(bytes.size() - digest_size);
  change(bytes);
  put_integer(bytes, 16, bytes.size() - header_size);
  const Digest digest = digest_of(bytes);
  return bytes.append(digest.bytes.begin(), digest.bytes.end());
}

TEST(ModelFile, KeepsEveryPartOfAModel) {
  const test::Waves waves({.channels = 3});
  const TransformOptions options{.max_shapelets = 20,
                                 .shapelet_lengths_bounds = {{0.2, 11}},
                                 .lengths_bounds_reduction = 0.75,
                                 .proba_normalization = 0.5,
                                 .threshold_percentiles = {2, 20},
                                 .alpha_similarity = 0.25,
                                 .use_prime_dilations = true,
                                 .phase_invariance = true,
                                 .max_channels = 2,
                                 .n_samples = 0.9,
                                 .min_length = 40,
                                 .normalize_output = true,
                                 .precision = Precision::float32,
                                 .seed = UINT64_MAX};
  const Engine engine = test::engine_with();
  const auto ensemble = EnsembleClassifier::fit(engine, waves.series(), waves.labels, {options});
  Schema schema = ensemble.schema();
  schema.channel_names = {"x", "y", "é"};
  schema.point_names = {"t0", "t1"};
  schema.time_step = 0.02;
  schema.reading = {{"window", "48"}};
  const AnyModel saved =
      ensemble.remembering(schema).with_metadata({{"labels", std::string("a\0b", 3)}, {"", "é"}});
  const test::TemporaryDirectory folder;
  save_model({EnsembleClassifier(saved)}, folder.path() / "model");

  const auto copy = std::get<EnsembleClassifier>(load_model(folder.path() / "model").model);
  EXPECT_EQ(copy.options(), Recipe(options).options());
  EXPECT_EQ(copy.metadata(), saved.metadata());
  EXPECT_EQ(copy.schema(), schema);
  EXPECT_TRUE(std::ranges::equal(copy.class_names(), ensemble.class_names()));
  EXPECT_EQ(copy.predict_proba(engine, waves.series()),
            ensemble.predict_proba(engine, waves.series()));
  for (std::size_t i = 0; i < ensemble.shapelet_count(); ++i)
    EXPECT_EQ(copy.shapelet(i), ensemble.shapelet(i));
  for (std::size_t m = 0; m < 3; ++m) {
    const MemberInfo before = ensemble.members()[m];
    const MemberInfo after = copy.members()[m];
    EXPECT_EQ(*after.linear, *before.linear);
    EXPECT_EQ(after.temperature, before.temperature);
    EXPECT_EQ(after.held_out_accuracy, before.held_out_accuracy);
  }
}

TEST(ModelFile, Version1FilesStillGiveWhatTheyGave) {
  const test::Waves waves({.count = 2, .channels = 2, .shortest = 30, .seed = 2});
  const Engine engine = test::engine_with();
  const auto open = [](const std::string& kind) {
    return load_model(std::filesystem::path(SAVED_MODELS) / ("version1_" + kind + ".sjm")).model;
  };

  const Matrix features =
      std::get<ShapeletTransform>(open("transform")).transform(engine, waves.series());
  EXPECT_EQ(features(1, 0), 1.8818285465240479);
  const auto classifier = std::get<Classifier>(open("classifier"));
  EXPECT_EQ(classifier.decision_function(engine, waves.series())(1, 1), 0.54549792631357186);
  EXPECT_NEAR(classifier.predict_proba(engine, waves.series())(1, 1), 0.90370642099719944, 1e-12);
  EXPECT_THAT(std::vector(classifier.class_names().begin(), classifier.class_names().end()),
              testing::ElementsAre("c0", "c1", "c2"));
  EXPECT_EQ(std::get<Regressor>(open("regressor")).predict(engine, waves.series())[1],
            6.832516675332692);
  EXPECT_NEAR(
      std::get<EnsembleClassifier>(open("ensemble")).predict_proba(engine, waves.series())(1, 1),
      0.55357864699259962, 1e-12);

  EXPECT_EQ(classifier.options(),
            Recipe(TransformOptions{.max_shapelets = 6, .max_channels = 2, .seed = 7}).options());
  EXPECT_THAT(classifier.metadata(), testing::ElementsAre(testing::Pair("note", "version 1")));
  EXPECT_EQ(std::visit([](const AnyModel& model) { return model.method(); }, open("pooled")),
            "pooled");
}

TEST(ModelFile, AnOldModelAnswersTheSameOnceItIsSavedAgain) {
  const Engine engine = test::engine_with();
  for (const auto& entry : std::filesystem::directory_iterator(SAVED_MODELS)) {
    if (entry.path().extension() != ".sjm") continue;
    const AnyModel old = AnyModel::load(entry.path());
    const AnyModel again = AnyModel::deserialize(serialize_model(old));
    // The first two releases took series of any length.
    const std::string name = entry.path().filename();
    const bool takes_any = name.starts_with("version1") || name.starts_with("d31be37");
    const test::Waves waves({.channels = old.channels(),
                             .shortest = takes_any ? 2 : old.schema().shortest,
                             .longest = takes_any ? 400 : 2 * old.schema().longest});
    EXPECT_EQ(again.schema(), old.schema()) << entry;
    EXPECT_EQ(again.options(), old.options()) << entry;
    const auto answer =
        old.task() == Task::classify ? &AnyModel::predict_proba : &AnyModel::decision_function;
    EXPECT_EQ(again.transform(engine, waves.series()), old.transform(engine, waves.series()));
    if (old.task() == Task::transform) continue;
    EXPECT_EQ((again.*answer)(engine, waves.series()), (old.*answer)(engine, waves.series()));
  }
}

TEST(ModelFile, IsWrittenAFewBytesAtATime) {
  const test::Waves waves({.channels = 100});
  std::size_t total = 0;
  std::size_t largest = 0;
  ShapeletTransform::fit(test::engine_with(), waves.series(), {}, {.max_shapelets = 300})
      .serialize([&](std::string_view bytes) {
        total += bytes.size();
        largest = std::max(largest, bytes.size());
      });
  EXPECT_GT(total, 2U << 20);
  EXPECT_LE(largest, 1U << 16);
}

class Versions : public testing::TestWithParam<int> {
 protected:
  static std::string in_version(int version, const std::string& kind) {
    const std::string file = version_1_file(kind);
    return version == 1 ? file : serialize_model(AnyModel::deserialize(file));
  }
};
INSTANTIATE_TEST_SUITE_P(ModelFile, Versions, testing::Values(1, 2));

TEST_P(Versions, NoticesAnyChangedByteAndAnyCut) {
  const std::string good = in_version(GetParam(), "regressor");
  for (std::size_t i = 0; i < good.size(); ++i) {
    std::string changed = good;
    changed[i] ^= 0x10;
    EXPECT_INPUT_ERROR(AnyModel::deserialize(changed), "damaged") << i;
    if (i > 0) {
      EXPECT_INPUT_ERROR(AnyModel::deserialize(good.substr(0, i)), "cut short") << i;
    }
  }
  EXPECT_INPUT_ERROR(AnyModel::deserialize(good + "x"), "other bytes follow");
}

TEST_P(Versions, SkipsWhatIsOptionalAndRefusesWhatIsNewer) {
  const std::string good = in_version(GetParam(), "classifier");
  const auto with_chunk = [&](const std::string& tag) {
    return resealed(
        good, [&](std::string& bytes) { bytes += tag + std::string("\1\0\0\0\0\0\0\0x", 9); });
  };
  EXPECT_EQ(serialize_model(AnyModel::deserialize(with_chunk("note"))),
            serialize_model(AnyModel::deserialize(good)));
  EXPECT_INPUT_ERROR(AnyModel::deserialize(with_chunk("NOTE")), "needs a newer shapejit");
  EXPECT_INPUT_ERROR(
      AnyModel::deserialize(resealed(good, [](std::string& bytes) { bytes[8] = 3; })),
      "the model needs a newer shapejit: its format is version 3");
}

TEST_P(Versions, RefusesAbsurdSizesEvenUnderAGoodChecksum) {
  const std::string good = in_version(GetParam(), "ensemble");
  int refused = 0;
  for (std::size_t i = header_size; i + 8 + digest_size <= good.size(); i += i < 400 ? 1 : 5) {
    for (const std::uint64_t absurd : {std::uint64_t{1} << 40, UINT64_MAX}) {
      // Anything but an InputError, such as std::bad_alloc, fails the test.
      try {
        AnyModel::deserialize(
            resealed(good, [&](std::string& bytes) { put_integer(bytes, i, absurd); }));
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(ModelFile, ForgedCostsPrototypesAndSketchesAreRefusedOrWork) {
  const test::Waves waves({.count = 6, .shortest = 16});
  const Engine engine = test::engine_with({.threads = 1});
  const Answers answers{
      .task = Task::classify, .labels = waves.labels, .cost_metric = "f1_macro", .updatable = true};
  const std::string good = serialize_model(
      AnyModel::fit(engine, waves.series(), answers, PooledOptions{.max_shapelets = 2}));
  int refused = 0;
  int updated = 0;
  for (std::size_t i = good.find("COST"); i + 8 <= good.rfind("MEMB"); i += 5) {
    try {
      const AnyModel model = AnyModel::deserialize(
          resealed(good, [&](std::string& bytes) { put_integer(bytes, i, 1ULL << 40); }));
      model.decide(engine, waves.series(), {0.1});
      model.update(engine, waves.series(), answers);
      ++updated;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
  EXPECT_GT(updated, 50);
}

TEST(ModelFile, ForgedBlocksAndTreesOfAStackAreRefusedOrWork) {
  const test::Waves waves({.count = 1, .channels = 2, .shortest = 32});
  const Engine engine = test::engine_with({.threads = 1});
  const std::string good = serialize_model(AnyModel::load(SAVED_MODELS "/0.3.0_stacked.sjm"));
  int refused = 0;
  int worked = 0;
  Random random(0);
  for (const std::size_t first :
       {good.find("quantiles"), good.rfind("quantiles"), good.find("TREE"),
        good.find("convolutions"), good.rfind("HEAD", good.find("convolutions")) + 14'000}) {
    for (std::size_t i = first - 24; i < first + 160; ++i) {
      const std::uint64_t value =
          std::array<std::uint64_t, 5>{0, 2, 63, 1ULL << 40, UINT64_MAX}.at(random.below(5));
      try {
        AnyModel::deserialize(resealed(good, [&](std::string& bytes) {
          put_integer(bytes, i, value);
        })).saliency(engine, waves.series());
        ++worked;
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 200);
  EXPECT_GT(worked, 50);
}

TEST(ModelFile, AnOptionThatIsNoNumberIsLoadedAsItWillBeSaved) {
  const std::string forged = resealed(version_1_file("ensemble"), [](std::string& bytes) {
    const double proba_normalization = 0.8;
    put_integer(
        bytes,
        bytes.rfind(std::string_view(reinterpret_cast<const char*>(&proba_normalization), 8)),
        UINT64_MAX);
  });
  EXPECT_EQ(AnyModel::deserialize(forged).options(),
            AnyModel::deserialize(version_1_file("ensemble")).options());
}

TEST(ModelFile, ErrorsNameTheFile) {
  const test::TemporaryDirectory folder;
  EXPECT_INPUT_ERROR(load_model(folder.path() / "none"),
                     "none: cannot read the model: No such file");
  EXPECT_INPUT_ERROR(load_model(folder.path()), "Is a directory");
  EXPECT_INPUT_ERROR(load_model(folder.write("empty", "")), "empty: this is not a shapejit model");
  EXPECT_INPUT_ERROR(load_model(folder.write("data.ts", "@data\n1,2:a\n")), "not a shapejit model");
  std::string huge = version_1_file("transform");
  put_integer(huge, 16, UINT64_MAX);
  EXPECT_INPUT_ERROR(load_model(folder.write("huge", huge)),
                     "huge: the model is damaged: it is cut");
}

TEST(ModelFile, AnInt16ModelKeepsItsOwnGrid) {
  const test::Waves waves({});
  const Engine engine = test::engine_with();
  const auto usual = ShapeletTransform::fit(engine, waves.series(), {},
                                            {.max_shapelets = 20, .precision = Precision::int16});
  TransformParts parts = usual.parts();
  ASSERT_EQ(parts.grid_scales.size(), 1);
  parts.grid_scales.begin()->second = 100;
  const ShapeletTransform coarse(parts);
  const auto loaded = ShapeletTransform(AnyModel::deserialize(serialize_model(coarse)));
  EXPECT_EQ(loaded.parts().grid_scales, parts.grid_scales);
  EXPECT_EQ(loaded.transform(engine, waves.series()), coarse.transform(engine, waves.series()));
  EXPECT_NE(loaded.transform(engine, waves.series()), usual.transform(engine, waves.series()));
}

}  // namespace
}  // namespace shapejit
