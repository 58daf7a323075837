#include "shapejit/model_file.hpp"

#include <cstring>

#include "base/hash.hpp"
#include "shapejit/any_model.hpp"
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
  const SavedModel saved{ensemble, options, {{"labels", std::string("a\0b", 3)}, {"", "é"}}};
  const test::TemporaryDirectory folder;
  save_model(saved, folder.path() / "model");

  const SavedModel loaded = load_model(folder.path() / "model");
  EXPECT_TRUE(loaded.options == options);
  EXPECT_EQ(loaded.metadata, saved.metadata);
  const auto& copy = std::get<EnsembleClassifier>(loaded.model);
  EXPECT_TRUE(copy.predict_proba(engine, waves.series()) ==
              ensemble.predict_proba(engine, waves.series()));
  for (std::size_t m = 0; m < 3; ++m) {
    const ClassifierParts& before = ensemble.members()[m].classifier.parts();
    const ClassifierParts& after = copy.members()[m].classifier.parts();
    EXPECT_TRUE(after.transform.parts() == before.transform.parts());
    EXPECT_TRUE(after.linear == before.linear);
    EXPECT_EQ(after.class_names, before.class_names);
    EXPECT_EQ(after.temperature, before.temperature);
    EXPECT_EQ(after.held_out_accuracy, before.held_out_accuracy);
  }
}

TEST(ModelFile, Version1FilesStillGiveWhatTheyGave) {
  const test::Waves waves({.count = 2, .channels = 2, .shortest = 30, .seed = 2});
  const Engine engine = test::engine_with();
  const auto open = [](const char* kind) { return deserialize_model(version_1_file(kind)).model; };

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

  const SavedModel saved = deserialize_model(version_1_file("classifier"));
  EXPECT_TRUE(saved.options ==
              TransformOptions({.max_shapelets = 6, .max_channels = 2, .seed = 7}));
  EXPECT_THAT(saved.metadata, testing::ElementsAre(testing::Pair("note", "version 1")));
}

TEST(ModelFile, APooledModelBeginsWithAChunkThatOlderReadersRefuse) {
  const std::string file = version_1_file("pooled");
  EXPECT_EQ(file.substr(header_size, 4), "MODL");
  EXPECT_INPUT_ERROR(deserialize_model(file), "AnyModel::load");
  const test::TemporaryDirectory folder;
  AnyModel::load(folder.write("old", file)).save(folder.path() / "new");
  EXPECT_EQ(test::read_file(folder.path() / "new"), file);
}

TEST(ModelFile, NoticesAnyChangedByteAndAnyCut) {
  const std::string good = version_1_file("regressor");
  for (std::size_t i = 0; i < good.size(); ++i) {
    std::string changed = good;
    changed[i] ^= 0x10;
    EXPECT_INPUT_ERROR(deserialize_model(changed), "damaged") << i;
    if (i > 0) {
      EXPECT_INPUT_ERROR(deserialize_model(good.substr(0, i)), "cut short") << i;
    }
  }
  EXPECT_INPUT_ERROR(deserialize_model(good + "x"), "other bytes follow");
}

TEST(ModelFile, SkipsWhatIsOptionalAndRefusesWhatIsNewer) {
  const std::string good = version_1_file("classifier");
  const auto with_chunk = [&](const std::string& tag) {
    return resealed(
        good, [&](std::string& bytes) { bytes += tag + std::string("\1\0\0\0\0\0\0\0x", 9); });
  };
  EXPECT_EQ(serialize_model(deserialize_model(with_chunk("note"))),
            serialize_model(deserialize_model(good)));
  EXPECT_INPUT_ERROR(deserialize_model(with_chunk("NOTE")), "needs a newer shapejit");
  EXPECT_INPUT_ERROR(deserialize_model(resealed(good, [](std::string& bytes) { bytes[8] = 2; })),
                     "the model needs a newer shapejit: its format is version 2");
}

TEST(ModelFile, RefusesAbsurdSizesEvenUnderAGoodChecksum) {
  const std::string good = version_1_file("ensemble");
  int refused = 0;
  for (std::size_t i = header_size; i + 8 + digest_size <= good.size(); i += i < 400 ? 1 : 5) {
    for (const std::uint64_t absurd : {std::uint64_t{1} << 40, UINT64_MAX}) {
      // Anything but an InputError, such as std::bad_alloc, fails the test.
      try {
        deserialize_model(
            resealed(good, [&](std::string& bytes) { put_integer(bytes, i, absurd); }));
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(ModelFile, AnOptionThatIsNoNumberIsLoadedAsItWillBeSaved) {
  const std::string forged = resealed(version_1_file("ensemble"), [](std::string& bytes) {
    const double proba_normalization = 0.8;
    put_integer(
        bytes,
        bytes.rfind(std::string_view(reinterpret_cast<const char*>(&proba_normalization), 8)),
        UINT64_MAX);
  });
  EXPECT_EQ(deserialize_model(forged).options.value().proba_normalization, 0.8);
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
  const auto loaded =
      std::get<ShapeletTransform>(deserialize_model(serialize_model({coarse})).model);
  EXPECT_EQ(loaded.parts().grid_scales, parts.grid_scales);
  EXPECT_EQ(loaded.transform(engine, waves.series()), coarse.transform(engine, waves.series()));
  EXPECT_NE(loaded.transform(engine, waves.series()), usual.transform(engine, waves.series()));
}

}  // namespace
}  // namespace shapejit
