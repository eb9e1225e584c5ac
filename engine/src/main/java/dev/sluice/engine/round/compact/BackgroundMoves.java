package dev.sluice.engine.round.compact;

import dev.sluice.cluster.Phase;
import dev.sluice.cluster.Shape;
import dev.sluice.config.Limits;
import dev.sluice.config.Placement;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.draft.Drafts;
import dev.sluice.engine.rules.Rules;
import dev.sluice.flow.graph.FlowGraph;
import dev.sluice.message.Decision;
import dev.sluice.placement.fragmentation.Descheduling;
import dev.sluice.placement.fragmentation.Fragmentation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** While nothing waits for room, moves jobs whose gain over an interval exceeds their restart. */
public final class BackgroundMoves {
  /** A job that might move, and the nodes that it might move to. */
  record Proposal(Job job, Predicate<Node> to) {}

  private record Gain(List<Move> moves, long milli, double netMilliMs) {}

  private final Pool pool;
  private final Drafts drafts;
  private final Consumer<Decision> decide;
  private final Consumer<FlowGraph> flowRounds;

  public BackgroundMoves(
      Pool pool, Drafts drafts, Consumer<Decision> decide, Consumer<FlowGraph> flowRounds) {
    this.flowRounds = flowRounds;
    this.pool = pool;
    this.drafts = drafts;
    this.decide = decide;
  }

  /** When it next runs after a round at this time. */
  public long dueMs(long roundMs) {
    long intervalMs = pool.get(Settings.COMPACTION_INTERVAL_MS);
    return pool.get(Settings.BACKGROUND_COMPACTION) == Placement.VictimRule.OFF
        ? Spans.NEVER
        : (Math.floorDiv(roundMs, intervalMs) + 1) * intervalMs;
  }

  public void run() {
    boolean roomWanted =
        pool.index().buckets().stream()
            .anyMatch(bucket -> Rules.refusal(pool.ledger(), bucket.first()).isEmpty());
    if (roomWanted || Move.budget(pool) <= 0) {
      return;
    }
    if (pool.get(Settings.BACKGROUND_COMPACTION) == Placement.VictimRule.FLOW) {
      Migrations.propose(drafts.open(), flowRounds).forEach(this::makeThoseThatPay);
      return;
    }
    List<Worker> victims =
        Descheduling.victims(
            pool.get(Settings.BACKGROUND_COMPACTION),
            pool.ledger().capacity(),
            pool.demand(),
            host ->
                pool.node(host).workers().stream()
                    .filter(
                        worker ->
                            worker.phase() == Phase.RUNNING
                                && Move.isPossible(worker.job(), pool.nowMs()))
                    .toList(),
            Math.min(Move.budget(pool), Limits.LIST_ITEMS));
    victims.stream()
        .map(Worker::job)
        .distinct()
        .toList()
        .forEach(job -> makeThoseThatPay(List.of(new Proposal(job, node -> true))));
  }

  /**
   * Tries the moves in turn, and makes as many as pay best together. One may pay only with the
   * next.
   */
  private void makeThoseThatPay(List<Proposal> proposals) {
    if (Move.budget(pool) <= 0) {
      return;
    }
    Draft draft = drafts.open();
    double before = Fragmentation.ofAll(draft.capacity(), pool.demand());
    List<Move> tried = new ArrayList<>();
    Gain best = new Gain(List.of(), 0, 0);
    double costMilliMs = 0;
    for (Proposal proposal : proposals.subList(0, Math.min(proposals.size(), Move.budget(pool)))) {
      Job job = proposal.job();
      draft.removeAll(job.live());
      Optional<Move> move = Move.find(draft, job, proposal.to());
      if (move.isEmpty()) {
        break;
      }
      tried.add(move.get());
      costMilliMs += (double) Worker.milli(job.live()) * pool.get(Settings.RESTART_COST_MS);
      long milli = (long) (before - Fragmentation.ofAll(draft.capacity(), pool.demand()));
      double netMilliMs = (double) milli * pool.get(Settings.COMPACTION_INTERVAL_MS) - costMilliMs;
      if (netMilliMs > best.netMilliMs()) {
        best = new Gain(List.copyOf(tried), milli, netMilliMs);
      }
    }
    String why =
        (best.moves().size() > 1
                ? "one of " + best.moves().size() + " moves that make "
                : "which makes ")
            + Shape.describeMilli(best.milli())
            + " of fragments usable";
    best.moves().forEach(move -> decide.accept(move.decision("", why)));
  }
}
