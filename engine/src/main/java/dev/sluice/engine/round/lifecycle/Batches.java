package dev.sluice.engine.round.lifecycle;

import dev.sluice.cluster.Batch;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobBag;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import dev.sluice.message.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Sends a bag's batches to its workers, and takes them back. A job without a bag is left alone. */
public final class Batches {
  private final Pool pool;
  private final Consumer<Decision> decide;

  public Batches(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  public void dispatch(Job job) {
    JobBag bag = job.bag();
    while (bag != null && !job.hasEnded() && bag.next().isPresent()) {
      Batch batch = bag.next().orElseThrow();
      decide.accept(
          new Decision.Dispatch(
              job.id(),
              batch,
              "items "
                  + batch.start()
                  + " to "
                  + (batch.end() - 1)
                  + " go to worker "
                  + batch.worker().index()));
    }
  }

  /** Takes back overdue batches, and gives up the workers that have nothing left to do. */
  public void expire(Job job) {
    JobBag bag = job.bag();
    if (bag == null || job.hasEnded()) {
      return;
    }
    for (Batch batch : bag.overdue(pool.nowMs())) {
      decide.accept(
          new Decision.Revoke(job.id(), batch, Cause.WORKER_FAILED, "the batch timed out"));
    }
    List<Worker> spare = bag.spare();
    if (!spare.isEmpty()) {
      decide.accept(
          new Decision.Resize(
              job.id(),
              List.of(),
              Worker.ids(spare),
              Cause.ELASTICITY,
              "",
              "no items are left for " + Words.workers(spare.size())));
    }
  }

  void takeBack(Worker lost, String reason) {
    JobBag bag = lost.job().bag();
    for (Batch batch : bag == null ? List.<Batch>of() : bag.batches(lost)) {
      decide.accept(new Decision.Revoke(lost.job().id(), batch, Cause.NODE_LOST, reason));
    }
  }

  /** The job's end, if its bag is done or has failed. */
  static Optional<Decision> verdict(Job job) {
    JobBag bag = job.bag();
    if (bag == null || !(bag.isDone() || bag.hasFailed())) {
      return Optional.empty();
    }
    return Optional.of(
        new Decision.Finish(
            job.id(),
            Worker.ids(job.started()),
            bag.isDone() ? Outcome.SUCCEEDED : Outcome.FAILED,
            bag.isDone()
                ? "all " + bag.itemsDone() + " items are done"
                : "a batch of " + bag.itemsFailed() + " items has used up its attempts"));
  }
}
