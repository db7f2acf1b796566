// Some ranks of a Machine: what a cube there would choose, and how long its steps would take.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <xorcube/machine.hpp>

#include "model/choice.hpp"
#include "model/wiring.hpp"

namespace xorcube {

class PaperCube {
 public:
  /// Throws an Error if the machine cannot have that many ranks. The machine must outlive it.
  PaperCube(const Machine& machine, int ranks);
  /// A copy of a running cube.
  PaperCube(const Machine& machine, Placement placement, Model model)
      : machine_{machine}, placement_{std::move(placement)}, model_{std::move(model)} {}

  int size() const { return placement_.size(); }
  Network network() const { return machine_.network; }
  /// Null unless the network routes messages.
  const Wiring* wiring() const { return wiring_.get(); }
  const Placement& placement() const { return placement_; }
  const Model& model() const { return model_; }
  const Profile& profile() const { return machine_.profile; }

  /// `bytes` is the length of the vector, or of one block in an operation on blocks.
  Load load(Operation operation, double bytes, Freedom freedom = Freedom::none) const;

  /// None if the network lacks links for the algorithm's messages.
  std::optional<Choice> tune(const Algorithm& algorithm, const Load& load) const;
  /// The best eligible algorithm, or the one named. Throws if the name does not fit the job.
  Choice choose(const Load& load, std::string_view name = {}) const;

  /// The cost of one tile, as this network would run it.
  Cost cost(const Choice& choice, const Load& load) const;
  LinkClass link_class(const Edge& edge) const;
  Strain strain(const Edge& edge) const;
  double seconds(const Traffic& traffic) const;
  double local_seconds(const Cost& cost) const;
  double seconds(const Cost& cost) const;

  // The terms of the formulas, in seconds.

  /// With the algorithm that the cube would choose.
  double collective(Operation operation, double bytes, Freedom freedom = Freedom::none) const;
  /// Every rank swaps `bytes` with its neighbour in one dimension.
  double exchange(int dimension, double bytes) const;
  /// The rounds in which a scan along an array passes on its blocks' summaries.
  double sweep(double summary_bytes) const;
  /// One rank's work on `bytes`, at the profile's rate of that name. Where it has none, the work
  /// counts as that many `passes` at γ.
  double local(std::string_view work, double bytes, double passes) const;

 private:
  Tariff tariff() const;
  bool carries(const Choice& choice) const;
  Cost as_run(const Algorithm& algorithm, Cost cost) const;

  const Machine& machine_;
  Placement placement_;
  Model model_;
  std::unique_ptr<const Wiring> wiring_;
};

/// Such as "8 ranks to a node, hypercube network".
std::string describe(const Machine& machine);

}  // namespace xorcube
