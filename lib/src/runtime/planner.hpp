#pragma once

#include <map>
#include <string>
#include <tuple>

#include "model/choice.hpp"
#include "runtime/checked_shape.hpp"
#include "runtime/fabric.hpp"
#include "runtime/plan.hpp"
#include "runtime/recipe.hpp"

namespace xorcube {

/// Checks a call, chooses its algorithm and builds this rank's schedule.
class Planner {
 public:
  Planner(const Fabric& fabric, const Model& model) : fabric_{fabric}, model_{model} {}

  /// Throws if the arguments make no sense.
  Plan plan(const detail::Call& call);
  Plan plan(const detail::Call& call, const Recipe& recipe) const;

 private:
  std::function<bool(int peer)> streams(std::size_t element_size) const;
  const Choice& choice_for(const detail::Call& call, const CheckedShape& checked);

  const Fabric& fabric_;
  const Model& model_;
  /// Choosing takes far longer than building, so calls of about the same size share a choice.
  std::map<std::tuple<Operation, Freedom, double, double, double, std::string>, Choice> choices_;
};

}  // namespace xorcube
