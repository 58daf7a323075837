#include "scan/settings.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "read/options.hpp"

namespace shapejit::scan {

ReadOptions reading_for(const AnyModel& model, ReadOptions given) {
  if (given.layout != ReadOptions::Layout::automatic &&
      given.layout != ReadOptions::Layout::long_form)
    reject("a scan reads a recording with a row for each time step, which is {}",
           option_named("layout", "long"));
  given.layout = ReadOptions::Layout::long_form;
  given.keeps_times = true;
  ReadOptions read = read::with_remembered(model.reading(given));
  if (read.window == 0) read.window = read.to_predict->schema.length();
  if (read.window < 2)
    reject("the model's training series differ in length, so a scan needs {}",
           option_named("window"));
  if (read.step == 0) read.step = std::max<std::size_t>(read.window / 4, 1);
  // Training windows that do not overlap would place an event only roughly.
  if (given.step == 0) read.step = std::min(read.step, std::max<std::size_t>(read.window / 2, 1));
  return read;
}

Smoother::Duration duration_of(const std::string& text, const ReadOptions& read) {
  if (text.empty())
    return {
        static_cast<double>(std::max(read.window / 2, read.step < read.window ? read.step + 1 : 0)),
        false, read.step};
  if (const auto rows = parse_finite(text); rows >= 0) return {*rows, false, read.step};
  try {
    return {read::parse_duration(text), true, read.step};
  } catch (const InputError& error) {
    reject("{}: {}", option_named("min_duration"), error.diagnostic());
  }
}

}  // namespace shapejit::scan
