package dev.sluice.engine.round.draft;

import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Topology;
import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Worker;
import dev.sluice.message.Decision;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Turns a draft's net difference into decisions. */
public final class Commit {
  private record Change(Plan plan, List<Worker> lost, List<Worker> gained) {}

  private final Pool pool;
  private final Consumer<Decision> decide;

  public Commit(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  /** Stops come first, so that the room they give up can be promised. */
  public void of(Draft draft) {
    List<Change> changes = new ArrayList<>();
    draft.plans().forEach(plan -> changes.add(new Change(plan, plan.lost(), plan.gained())));
    changes.sort((a, b) -> JobOrder.LINE.compare(a.plan.job(), b.plan.job()));
    for (Change change : changes) {
      if (!change.lost.isEmpty()) {
        decide.accept(change.plan.stop(change.lost));
      }
    }
    for (Change change : changes) {
      if (!change.gained.isEmpty()) {
        decide.accept(give(change.plan.job(), change.gained));
      }
    }
  }

  private Decision give(Job job, List<Worker> workers) {
    return Starts.canStart(job, workers)
        ? Starts.start(job, workers, chosen(workers))
        : new Decision.Reserve(
            job.id(),
            Worker.slots(workers),
            "is promised " + chosen(workers) + ", which others are leaving");
  }

  /** Says where, and by what measure. */
  private String chosen(List<Worker> workers) {
    Node first = workers.get(0).node();
    String where = Shape.describeMilli(Worker.milli(workers)) + " on " + Words.nodes(workers);
    String placement = Names.of(pool.get(Settings.PLACEMENT));
    if (first == workers.get(workers.size() - 1).node()) {
      return where
          + ", the best by "
          + placement
          + ", with "
          + Shape.describeMilli(pool.ledger().room(first).freeMilli())
          + " to choose from";
    }
    return where
        + (workers.get(0).job().spec().topology() == Topology.SPREAD
            ? ", each the best by " + placement
            : ", the fewest nodes that hold it");
  }
}
