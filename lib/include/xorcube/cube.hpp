#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include <xorcube/arguments.hpp>
#include <xorcube/detail/call.hpp>
#include <xorcube/elements.hpp>
#include <xorcube/error.hpp>
#include <xorcube/link.hpp>
#include <xorcube/operators.hpp>
#include <xorcube/request.hpp>
#include <xorcube/settings.hpp>

namespace xorcube {

/// Ranges that outlive the expression that names them, as a non-blocking call needs.
template <class... Ranges>
concept Borrowed = (std::ranges::borrowed_range<Ranges> && ...);

/// The ranks of a communicator as a hypercube: rank r meets r XOR 2^j in dimension j.
///
/// Collectives work element by element across ranks, and all ranks make the same calls in the same
/// order. Operands combine in rank order, and the bits of a result do not depend on the length, the
/// root, the transport or the profile. `out` may overlap `in`. One thread at a time uses a cube.
class XORCUBE_API Cube {
  using Operation = detail::Operation;

 public:
  /// Collective. Takes its settings from rank 0's environment, and works on a private duplicate of
  /// the communicator.
  explicit Cube(MPI_Comm communicator);
  Cube(MPI_Comm communicator, const Settings& settings);
  explicit Cube(std::shared_ptr<Engine> engine);

  Cube(Cube&&) noexcept = default;
  Cube& operator=(Cube&&) noexcept = default;

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// ⌈log2 size()⌉
  int dimensions() const;

  /// The private duplicate, for collective MPI calls such as opening a file. Its errors return.
  /// Send no point-to-point messages on it.
  MPI_Comm communicator() const;
  const Settings& settings() const;

  /// Nodes are numbered from 0, in the order of their lowest ranks.
  int node_of(int rank) const;
  LinkClass link_class(int rank, int other) const;
  Transport transport(int rank, int other) const;
  /// Whether some node has more of this cube's ranks than processors to run them.
  bool oversubscribed() const;

  /// The ranks that differ from this one only in the dimensions set in `mask`. Collective.
  Cube subcube(unsigned mask);
  /// The ranks that pass the same colour, ordered by key and then by rank. Collective.
  Cube split(int colour, int key = 0);
  /// The same ranks, renumbered so that the lowest dimensions lie on the closest links. Collective.
  Cube by_locality();

  // Reductions

  /// Every rank gets the combination of all ranks' `in`.
  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
  void allreduce(In&& in, Out&& out, Op op, Options options = {}) {
    run(detail::describe(Operation::allreduce, in, out, op, options));
  }

  /// Only the root gets it; elsewhere `out` is untouched and may be empty.
  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
  void reduce(In&& in, Out&& out, Op op, Root root, Options options = {}) {
    run(detail::describe(Operation::reduce, in, out, op, options).at(root.rank));
  }

  /// Rank r gets block r of it.
  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
  void reduce_scatter(In&& in, Out&& out, Op op, Options options = {}) {
    run(detail::describe(Operation::reduce_scatter, in, out, op, options));
  }

  /// Rank r gets ranks 0…r combined.
  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
  void scan(In&& in, Out&& out, Op op, Options options = {}) {
    run(detail::describe(Operation::scan, in, out, op, options));
  }

  /// Rank r gets `init`, then ranks 0…r−1, combined.
  template <Input In, OutputFor<In> Out, InitFor<ElementOf<In>> Init, OperatorOn<ElementOf<In>> Op>
  void exscan(In&& in, Out&& out, const Init& init, Op op, Options options = {}) {
    const auto first = static_cast<ElementOf<In>>(init);
    run(detail::describe(Operation::exscan, in, out, op, options).from(&first));
  }

  // Moving data

  void barrier(Options options = {});

  template <Output Data>
  void broadcast(Data&& data, Root root, Options options = {}) {
    run(detail::describe(Operation::broadcast, data, data, options).at(root.rank));
  }

  /// Sends `in` to rank (rank() + distance) mod size().
  template <Input In, OutputFor<In> Out>
  void shift(In&& in, Out&& out, std::int64_t distance, Options options = {}) {
    run(detail::describe(Operation::shift, in, out, options).at(distance));
  }

  /// Swaps with rank() XOR 2^dimension, whose `in` has the length of this `out`. Where there is no
  /// such rank, returns false and leaves `out` untouched.
  template <Input In, OutputFor<In> Out>
  bool exchange(In&& in, Out&& out, int dimension) {
    run(detail::describe(Operation::exchange, in, out, {}).at(dimension));
    return has_partner(dimension);
  }

  /// Block r of `out` is rank r's `in`.
  template <Input In, OutputFor<In> Out>
  void allgather(In&& in, Out&& out, Options options = {}) {
    run(detail::describe(Operation::allgather, in, out, options));
  }

  /// Likewise on the root; elsewhere `out` is untouched and may be empty.
  template <Input In, OutputFor<In> Out>
  void gather(In&& in, Out&& out, Root root, Options options = {}) {
    run(detail::describe(Operation::gather, in, out, options).at(root.rank));
  }

  /// Rank r gets block r of the root's `in`; elsewhere `in` may be empty.
  template <Input In, OutputFor<In> Out>
  void scatter(In&& in, Out&& out, Root root, Options options = {}) {
    run(detail::describe(Operation::scatter, in, out, options).at(root.rank));
  }

  /// Block r of `out` is the block that rank r holds for this rank.
  template <Input In, OutputFor<In> Out>
  void alltoall(In&& in, Out&& out, Options options = {}) {
    run(detail::describe(Operation::alltoall, in, out, options));
  }

  // Uneven blocks, packed in rank order. All ranks pass the same `counts`.

  template <Input In, OutputFor<In> Out>
  void allgatherv(In&& in, Out&& out, Counts counts, Options options = {}) {
    run(detail::describe(Operation::allgather, in, out, options).with({counts}));
  }

  template <Input In, OutputFor<In> Out>
  void gatherv(In&& in, Out&& out, Counts counts, Root root, Options options = {}) {
    run(detail::describe(Operation::gather, in, out, options).with({counts}).at(root.rank));
  }

  template <Input In, OutputFor<In> Out>
  void scatterv(In&& in, Out&& out, Counts counts, Root root, Options options = {}) {
    run(detail::describe(Operation::scatter, in, out, options).with({counts}).at(root.rank));
  }

  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
  void reduce_scatterv(In&& in, Out&& out, Counts counts, Op op, Options options = {}) {
    run(detail::describe(Operation::reduce_scatter, in, out, op, options).with({counts}));
  }

  /// Each rank passes what it sends to every rank, and what it receives from every rank.
  template <Input In, OutputFor<In> Out>
  void alltoallv(In&& in, Counts send_counts, Out&& out, Counts receive_counts,
                 Options options = {}) {
    run(detail::describe(Operation::alltoallv, in, out, options)
            .with({send_counts, receive_counts}));
  }

  /// Sends parts of `in` and receives parts of `out`. Only the ranks named take part, and their
  /// lists must match, in order where two ranks have several messages. It is one step for them all:
  /// any of its messages may wait until every rank named has made its matching call.
  template <Input In, OutputFor<In> Out>
  void transfer(In&& in, Messages sends, Out&& out, Messages receives) {
    run(detail::describe(Operation::transfer, in, out, {})
            .with({.sends = sends, .receives = receives}));
  }

  // One value per rank

  template <PlainData T, OperatorOn<T> Op>
  [[nodiscard]] T allreduce(T value, Op op, Options options = {}) {
    T result = value;
    allreduce(one(value), one(result), std::move(op), options);
    return result;
  }

  template <PlainData T, OperatorOn<T> Op>
  [[nodiscard]] T scan(T value, Op op, Options options = {}) {
    T result = value;
    scan(one(value), one(result), std::move(op), options);
    return result;
  }

  template <PlainData T, InitFor<T> Init, OperatorOn<T> Op>
  [[nodiscard]] T exscan(T value, const Init& init, Op op, Options options = {}) {
    T result = value;
    exscan(one(value), one(result), init, std::move(op), options);
    return result;
  }

  template <PlainData T>
  [[nodiscard]] T shift(T value, std::int64_t distance, Options options = {}) {
    T result = value;
    shift(one(value), one(result), distance, options);
    return result;
  }

  // Non-blocking forms. The operator, `init` and the counts are copied.

  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
    requires Borrowed<In, Out>
  Request iallreduce(In&& in, Out&& out, Op op, Options options = {}) {
    return start(detail::describe(Operation::allreduce, in, out, op, options), op);
  }

  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
    requires Borrowed<In, Out>
  Request ireduce(In&& in, Out&& out, Op op, Root root, Options options = {}) {
    return start(detail::describe(Operation::reduce, in, out, op, options).at(root.rank), op);
  }

  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
    requires Borrowed<In, Out>
  Request ireduce_scatter(In&& in, Out&& out, Op op, Options options = {}) {
    return start(detail::describe(Operation::reduce_scatter, in, out, op, options), op);
  }

  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
    requires Borrowed<In, Out>
  Request iscan(In&& in, Out&& out, Op op, Options options = {}) {
    return start(detail::describe(Operation::scan, in, out, op, options), op);
  }

  template <Input In, OutputFor<In> Out, InitFor<ElementOf<In>> Init, OperatorOn<ElementOf<In>> Op>
    requires Borrowed<In, Out>
  Request iexscan(In&& in, Out&& out, const Init& init, Op op, Options options = {}) {
    const auto first = static_cast<ElementOf<In>>(init);
    return start(detail::describe(Operation::exscan, in, out, op, options).from(&first), op);
  }

  Request ibarrier(Options options = {});

  template <Output Data>
    requires Borrowed<Data>
  Request ibroadcast(Data&& data, Root root, Options options = {}) {
    return start(detail::describe(Operation::broadcast, data, data, options).at(root.rank));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request ishift(In&& in, Out&& out, std::int64_t distance, Options options = {}) {
    return start(detail::describe(Operation::shift, in, out, options).at(distance));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request iexchange(In&& in, Out&& out, int dimension) {
    return start(detail::describe(Operation::exchange, in, out, {}).at(dimension));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request iallgather(In&& in, Out&& out, Options options = {}) {
    return start(detail::describe(Operation::allgather, in, out, options));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request igather(In&& in, Out&& out, Root root, Options options = {}) {
    return start(detail::describe(Operation::gather, in, out, options).at(root.rank));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request iscatter(In&& in, Out&& out, Root root, Options options = {}) {
    return start(detail::describe(Operation::scatter, in, out, options).at(root.rank));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request ialltoall(In&& in, Out&& out, Options options = {}) {
    return start(detail::describe(Operation::alltoall, in, out, options));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request iallgatherv(In&& in, Out&& out, Counts counts, Options options = {}) {
    return start(detail::describe(Operation::allgather, in, out, options).with({counts}));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request igatherv(In&& in, Out&& out, Counts counts, Root root, Options options = {}) {
    return start(
        detail::describe(Operation::gather, in, out, options).with({counts}).at(root.rank));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request iscatterv(In&& in, Out&& out, Counts counts, Root root, Options options = {}) {
    return start(
        detail::describe(Operation::scatter, in, out, options).with({counts}).at(root.rank));
  }

  template <Input In, OutputFor<In> Out, OperatorOn<ElementOf<In>> Op>
    requires Borrowed<In, Out>
  Request ireduce_scatterv(In&& in, Out&& out, Counts counts, Op op, Options options = {}) {
    return start(detail::describe(Operation::reduce_scatter, in, out, op, options).with({counts}),
                 op);
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request ialltoallv(In&& in, Counts send_counts, Out&& out, Counts receive_counts,
                     Options options = {}) {
    return start(detail::describe(Operation::alltoallv, in, out, options)
                     .with({send_counts, receive_counts}));
  }

  template <Input In, OutputFor<In> Out>
    requires Borrowed<In, Out>
  Request itransfer(In&& in, Messages sends, Out&& out, Messages receives) {
    return start(detail::describe(Operation::transfer, in, out, {})
                     .with({.sends = sends, .receives = receives}));
  }

 private:
  friend Engine& engine_of(const Cube& cube) { return *cube.engine_; }

  template <class T>
  static std::span<T, 1> one(T& value) {
    return std::span<T, 1>{std::addressof(value), 1};
  }

  bool has_partner(int dimension) const {
    return dimension < 31 && (rank_ ^ (1 << dimension)) < size_;
  }

  void run(const detail::Call& call);
  Request start(const detail::Call& call);
  Request start_owning(const detail::Call& call, std::shared_ptr<const void> op);

  template <class Op>
  Request start(const detail::Call& call, Op& op) {
    if (call.combiner.op == nullptr) return start(call);
    return start_owning(call, std::make_shared<const Op>(std::move(op)));
  }

  std::shared_ptr<Engine> engine_;
  int rank_;
  int size_;
};

}  // namespace xorcube
