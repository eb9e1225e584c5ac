package dev.sluice.engine.round.lifecycle;

import dev.sluice.cluster.Phase;
import dev.sluice.cluster.Topology;
import dev.sluice.engine.model.AssignmentBudget;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Ledger;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Starts;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.engine.rules.BookedNode;
import dev.sluice.engine.rules.Need;
import dev.sluice.engine.rules.Refusal;
import dev.sluice.message.Decision;
import dev.sluice.message.Window;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Starts the jobs whose promised room has come free, and takes back promises that cannot be kept.
 */
public final class Promises {
  private final Pool pool;
  private final Consumer<Decision> decide;

  public Promises(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  public void keep() {
    for (Job job : pool.index().promised()) {
      List<Worker> planned = job.promised();
      if (Starts.canStart(job, planned)) {
        decide.accept(
            Starts.start(
                job, planned, "the room promised on " + Words.nodes(planned) + " is free"));
      }
    }
  }

  /**
   * A job whose promise cannot be kept goes back in line. So do those behind it, whose room it may
   * need now.
   */
  public void dropVoid() {
    Job first = null;
    for (Job job : pool.index().promised()) {
      Optional<String> reason = Optional.empty();
      for (Worker worker : job.live()) {
        reason = reason.isEmpty() && worker.phase() == Phase.PLANNED ? whyVoid(worker) : reason;
      }
      if (reason.isPresent()) {
        decide.accept(new Decision.Unreserve(job.id(), reason.get()));
        first = first == null && job.isWaiting() ? job : first;
      } else if (first != null && !job.isMoving()) {
        decide.accept(
            new Decision.Unreserve(
                job.id(), first.id() + " is ahead of it, and chooses again first"));
      }
    }
  }

  private Optional<String> whyVoid(Worker worker) {
    Node node = worker.node();
    Ledger ledger = pool.ledger();
    if (!node.takesWork() || !worker.hasItsModel() || !node.host().isSelectedBy(worker.shape())) {
      return Optional.of(node.name() + " no longer takes it");
    }
    if (!ledger
            .room(node)
            .plus(worker.shape(), worker.devices())
            .fits(worker.shape(), worker.devices())
        || ledger.assignmentBytes(node) > AssignmentBudget.NODE_BYTES) {
      return Optional.of("the room promised on " + node.name() + " will not be free");
    }
    Job job = worker.job();
    if (job.spec().topology() == Topology.ONE_RACK
        && !node.host().rack().equals(job.live().get(0).node().host().rack())) {
      return Optional.of("its nodes are no longer in one rack");
    }
    Optional<Window> window = BookedNode.against(pool, job, node);
    if (window.isPresent()) {
      return Optional.of(node.name() + " is reserved " + window.get().describe());
    }
    if (job.isStarted() && !job.isResizable()) {
      return Optional.of("the job is ending");
    }
    return Need.toKeep(ledger, worker).refusal().map(Refusal::reason);
  }
}
