#include "common/sim/exec/decode/flow.hpp"

#include <queue>
#include <span>
#include <utility>

namespace hostside::exec {
namespace {

/// One instruction in the graph of a function. Indices count from the function's start.
struct Node {
  std::vector<std::uint32_t> successors;
  std::vector<std::uint32_t> forward_successors;
  std::vector<std::uint32_t> predecessors;
  std::vector<std::uint32_t> latches;  ///< Where the loops that begin here come round from.
  std::uint32_t loop_depth = 0;
};
using Graph = std::vector<Node>;

Graph build_graph(const Code& code, std::uint32_t start) {
  Graph graph(code.instructions.size() - start);
  for (std::uint32_t i = 0; i < graph.size(); ++i) {
    const Instruction& instruction = code.instructions[start + i];
    std::vector<std::uint32_t>& successors = graph[i].successors;
    if (instruction.leads == Instruction::Leads::onward || instruction.guard.is_register) {
      successors.push_back(i + 1);
    }
    if (instruction.kind == Instruction::Kind::branch) {
      successors.push_back(instruction.immediate - start);
    } else if (instruction.leads == Instruction::Leads::through_table) {
      for (const std::uint32_t target : code.branch_tables[instruction.immediate]) {
        successors.push_back(target - start);
      }
    }
  }
  return graph;
}

/// A depth-first walk, in which an edge to a node that is still open closes a loop.
void classify_edges(Graph& graph) {
  enum class Visit : std::uint8_t { unseen, open, closed };
  std::vector<Visit> visits(graph.size());
  std::vector<std::pair<std::uint32_t, std::size_t>> stack{{0, 0}};
  visits[0] = Visit::open;
  while (!stack.empty()) {
    const std::uint32_t from = stack.back().first;
    const std::size_t edge = stack.back().second++;
    if (edge == graph[from].successors.size()) {
      visits[from] = Visit::closed;
      stack.pop_back();
      continue;
    }
    const std::uint32_t to = graph[from].successors[edge];
    graph[to].predecessors.push_back(from);
    if (visits[to] == Visit::open) {
      graph[to].latches.push_back(from);
      continue;
    }
    graph[from].forward_successors.push_back(to);
    if (visits[to] == Visit::unseen) {
      visits[to] = Visit::open;
      stack.emplace_back(to, 0);
    }
  }
}

/// A loop's first instruction is counted outside it, so that entering a loop is never preferred to
/// finishing the one before.
void measure_loops(Graph& graph) {
  std::vector<std::uint32_t> counted_for(graph.size(), UINT32_MAX);
  for (std::uint32_t head = 0; head < graph.size(); ++head) {
    counted_for[head] = head;
    std::vector<std::uint32_t> pending = graph[head].latches;
    while (!pending.empty()) {
      const std::uint32_t node = pending.back();
      pending.pop_back();
      if (std::exchange(counted_for[node], head) == head) continue;
      ++graph[node].loop_depth;
      pending.insert(pending.end(), graph[node].predecessors.begin(),
                     graph[node].predecessors.end());
    }
  }
}

/// A topological sort that stays in the deepest loop, and on its latest path, as long as it can.
void assign_ranks(const Graph& graph, unsigned order, std::span<Instruction> instructions) {
  std::vector<std::size_t> awaited;
  for (const Node& node : graph) awaited.push_back(node.predecessors.size() - node.latches.size());
  std::priority_queue<std::array<std::uint32_t, 3>> ready;  // Loop depth, arrival and node.
  ready.push({0, 0, 0});
  std::uint32_t arrivals = 0;
  for (std::uint32_t rank = 0; !ready.empty(); ++rank) {
    const std::uint32_t node = ready.top().back();
    ready.pop();
    instructions[node].rank[order] = rank;
    const std::vector<std::uint32_t>& successors = graph[node].forward_successors;
    for (std::size_t i = 0; i < successors.size(); ++i) {
      const std::uint32_t next = successors[order == 0 ? i : successors.size() - 1 - i];
      if (--awaited[next] == 0) ready.push({graph[next].loop_depth, ++arrivals, next});
    }
  }
}

/// Walks back from each write to shared memory, as far as the barriers before it.
void mark_barriers_before_shared_writes(const Graph& graph, std::span<Instruction> instructions) {
  std::vector<std::uint32_t> pending;
  for (std::uint32_t i = 0; i < graph.size(); ++i) {
    Instruction& instruction = instructions[i];
    if (instruction.stops_block || instruction.kind == Instruction::Kind::compute ||
        instruction.kind == Instruction::Kind::branch) {
      instruction.may_write_shared = false;
    }
    if (instruction.may_write_shared) pending.push_back(i);
  }
  while (!pending.empty()) {
    const Node& node = graph[pending.back()];
    pending.pop_back();
    for (const std::uint32_t before : node.predecessors) {
      const bool was_marked = std::exchange(instructions[before].may_write_shared, true);
      if (!was_marked && !instructions[before].stops_block) pending.push_back(before);
    }
  }
}

}  // namespace

void analyse_flow(Code& code, std::uint32_t start) {
  Graph graph = build_graph(code, start);
  classify_edges(graph);
  measure_loops(graph);
  const auto instructions = std::span(code.instructions).subspan(start);
  assign_ranks(graph, 0, instructions);
  assign_ranks(graph, 1, instructions);
  mark_barriers_before_shared_writes(graph, instructions);

  const auto in_loop = [&](std::uint32_t node) {
    return graph[node].loop_depth != 0 || !graph[node].latches.empty();
  };
  for (std::uint32_t i = 0; i < graph.size(); ++i) {
    Instruction& instruction = instructions[i];
    instruction.is_join |= graph[i].predecessors.size() > 1;
    if (instruction.kind != Instruction::Kind::branch) continue;
    const std::uint32_t target = instruction.immediate - start;
    // Lanes also wait on either side of a branch that has split them.
    instructions[target].is_join = instructions[i + 1].is_join = true;
    instruction.closes_loop = target <= i && in_loop(i) && in_loop(target);
  }
}

}  // namespace hostside::exec
