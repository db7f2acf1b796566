#include "schedule/expressions.hpp"

namespace xorcube {

Expressions::Id Expressions::join(Id left, Id right) {
  if (latest_ > init_ && children(latest_) == Children{left, right}) return latest_;
  const auto [entry, is_new] = ids_.try_emplace(static_cast<std::uint64_t>(left) << 32 | right,
                                                init_ + 1 + static_cast<Id>(joins_.size()));
  if (is_new) joins_.emplace_back(left, right);
  return latest_ = entry->second;
}

std::vector<Expressions::Id> Expressions::leaves(Id expression) const {
  std::vector<Id> found;
  std::vector<Id> stack{expression};
  while (!stack.empty()) {
    const Id top = stack.back();
    stack.pop_back();
    if (top <= init_) {
      found.push_back(top);
    } else {
      stack.insert(stack.end(), {children(top).second, children(top).first});
    }
  }
  return found;
}

std::string Expressions::to_string(Id expression) const {
  if (expression <= init_) return expression == init_ ? "init" : std::to_string(expression);
  const auto [left, right] = children(expression);
  std::string text = "(";
  return text.append(to_string(left)).append(" ").append(to_string(right)).append(")");
}

}  // namespace xorcube
