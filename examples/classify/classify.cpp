// Classifies series in the caller's own memory, and uses the transform on its own.
#include <shapejit/shapejit.hpp>

#include <cmath>
#include <iostream>

int main() {
  // Twenty waves of 100 points, slow and fast in turn. Views of them copy nothing.
  constexpr std::size_t count = 20;
  constexpr std::size_t length = 100;
  std::vector<double> values;
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < count; ++i) {
    const bool slow = i % 2 == 0;
    labels.emplace_back(slow ? "slow" : "fast");
    for (std::size_t t = 0; t < length; ++t) {
      values.push_back(std::sin(static_cast<double>(t + 7 * i) * (slow ? 0.2 : 0.3)));
    }
  }
  const std::vector<shapejit::SeriesView> series =
      shapejit::view_array(values.data(), count, 1, length);
  const shapejit::SeriesBatch train = std::span(series).first(count - 1);
  const shapejit::SeriesBatch unseen = std::span(series).last(1);

  try {
    const shapejit::Engine engine;
    shapejit::ClassifierOptions options;
    options.transform.max_shapelets = 1000;
    const auto classifier = shapejit::Classifier::fit(
        engine, train, shapejit::Labels::from_text(std::span(labels).first(count - 1)), options);

    const std::string& predicted = classifier.class_names()[classifier.predict(engine, unseen)[0]];
    std::cout << "The last wave is " << labels.back() << ", and was taken for " << predicted
              << ".\n";

    const shapejit::Matrix features = classifier.transform().transform(engine, unseen);
    std::cout << "It has " << features.columns() << " features for a classifier of your own.\n";
    return predicted == labels.back() ? 0 : 1;
  } catch (const shapejit::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
