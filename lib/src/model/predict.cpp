#include <xorcube/predict.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include <xorcube/error.hpp>

#include "model/formulas.hpp"
#include "plot/chart.hpp"
#include "plot/table.hpp"

namespace xorcube {
namespace {

constexpr std::uint64_t most_elements = std::uint64_t{1} << 60;

const Formula& formula_named(std::string_view name) {
  const auto found = std::ranges::find(all_formulas(), name, &Formula::name);
  if (found != all_formulas().end()) return *found;
  throw Error{fmt::format("there is no formula for '{}'; choose from {}", name,
                          fmt::join(predictable_operations(), ", "))};
}

/// One formula on one number of ranks, beside the same on one rank.
struct Comparison {
  const Formula& formula;
  const PaperCube& alone;
  const PaperCube& cube;

  ScalingPoint at(std::uint64_t elements) const {
    const auto seconds_on = [&](const PaperCube& ranks) {
      const auto block = ceil_div<std::uint64_t>(elements, ranks.size());
      return formula.seconds(ranks, static_cast<double>(block) * sizeof(double));
    };
    const double seconds = seconds_on(cube);
    const double speed_up = seconds_on(alone) / seconds;
    return {cube.size(), seconds, speed_up, speed_up / cube.size()};
  }

  /// Whole blocks only, to three digits. Efficiency can dip again where the data outgrows a cache.
  std::optional<std::uint64_t> fewest_elements_for(double efficiency) const {
    const auto suffices = [&](std::uint64_t block) {
      return at(block * cube.size()).efficiency >= efficiency;
    };
    std::uint64_t enough = 1;
    while (!suffices(enough)) {
      enough *= 4;
      if (enough > most_elements / cube.size()) return std::nullopt;
    }
    for (std::uint64_t too_few = enough / 4; enough - too_few > 1 + enough / 4096;) {
      const std::uint64_t middle = (too_few + enough) / 2;
      (suffices(middle) ? enough : too_few) = middle;
    }
    return enough * cube.size();
  }
};

std::string describe(const ScalingPoint& point) {
  return fmt::format("p = {}, with time {}, speed-up {} and efficiency {}", point.ranks,
                     plot::format_seconds(point.seconds), plot::format_number(point.speed_up),
                     plot::format_percent(point.efficiency));
}

std::string format_ranks(double ranks) {
  return ranks < 1e4 ? plot::format_number(ranks) : fmt::format("2^{:.0f}", std::log2(ranks));
}

std::string iso_efficiency_heading(const Prediction& prediction) {
  return "elements for " + plot::format_percent(prediction.efficiency);
}

}  // namespace

std::vector<std::string_view> predictable_operations() {
  std::vector<std::string_view> names;
  for (const Formula& formula : all_formulas()) names.push_back(formula.name);
  return names;
}

Prediction predict(std::string_view operation, std::uint64_t elements, const Machine& machine,
                   const PredictOptions& options) {
  const Formula& formula = formula_named(operation);
  if (elements < 1 || elements > most_elements) {
    throw Error{fmt::format("the model covers 1 to 2^60 elements, not {}", elements)};
  }
  if (std::isnan(options.efficiency) || options.efficiency <= 0 || options.efficiency >= 1) {
    throw Error{fmt::format("the efficiency must lie between 0 and 1, not {}", options.efficiency)};
  }
  if (options.most_ranks < 1 || options.most_ranks > most_predicted_ranks) {
    throw Error{fmt::format("the model covers 1 to {} ranks, not {}", most_predicted_ranks,
                            options.most_ranks)};
  }

  Prediction prediction{fmt::format("{} of {} doubles; {}", operation, elements, describe(machine)),
                        options.efficiency};
  const PaperCube alone{machine, 1};
  for (int ranks = 1; ranks <= options.most_ranks; ranks *= 2) {
    const PaperCube cube{machine, ranks};
    const Comparison comparison{formula, alone, cube};
    ScalingPoint& point = prediction.points.emplace_back(comparison.at(elements));
    point.iso_efficiency_elements = comparison.fewest_elements_for(options.efficiency);
    if (point.efficiency >= options.efficiency) prediction.cost_optimal = point;
  }
  prediction.fastest = std::ranges::min(prediction.points, {}, &ScalingPoint::seconds);
  return prediction;
}

std::string to_text(const Prediction& prediction) {
  plot::Table table{{"p", "time", "speed-up", "efficiency", iso_efficiency_heading(prediction)}};
  for (const auto& [ranks, seconds, speed_up, efficiency, elements] : prediction.points) {
    table.push_back({std::to_string(ranks), plot::format_seconds(seconds),
                     plot::format_number(speed_up), plot::format_percent(efficiency),
                     elements ? plot::format_number(static_cast<double>(*elements)) : "none"});
  }
  return fmt::format(
      "{}\n\n{}\nMinimum time: {}.\nCost-optimal, the most ranks that hold {}: {}.\n",
      prediction.title, plot::to_text(table), describe(prediction.fastest),
      plot::format_percent(prediction.efficiency), describe(prediction.cost_optimal));
}

std::string to_svg(const Prediction& prediction) {
  using Scale = plot::Axis::Scale;
  const auto chart_of = [&](const plot::Axis& axis, auto value) {
    const auto place = [&](const ScalingPoint& point) {
      return plot::Point{static_cast<double>(point.ranks), std::invoke(value, point)};
    };
    plot::Series curve{"predicted", plot::faint_ink};
    for (const ScalingPoint& point : prediction.points) curve.curve.push_back(place(point));
    plot::Chart chart;
    chart.description = axis.title;
    chart.x = {"ranks", Scale::log2, format_ranks};
    chart.y = axis;
    chart.series = {curve,
                    {"minimum time", plot::series_colour(1), {}, {place(prediction.fastest)}},
                    {"cost-optimal", plot::series_colour(0), {}, {place(prediction.cost_optimal)}}};
    return plot::draw(chart);
  };
  const std::array charts{
      chart_of({"time", Scale::log10, plot::format_seconds}, &ScalingPoint::seconds),
      chart_of({"speed-up", Scale::log10}, &ScalingPoint::speed_up),
      chart_of({"efficiency", Scale::linear, plot::format_percent}, &ScalingPoint::efficiency),
      chart_of({iso_efficiency_heading(prediction) + " efficiency", Scale::log10},
               [](const ScalingPoint& point) {
                 return static_cast<double>(point.iso_efficiency_elements.value_or(0));
               })};
  return plot::sheet_of(prediction.title, charts, 2).str();
}

}  // namespace xorcube
