package dev.sluice.engine.round.compact;

import dev.sluice.config.Settings;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.StopCost;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.engine.rules.Need;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Where a running job would go. It is promised that room first, and only then told to stop. */
record Move(Job job, List<Worker> to) {
  /** How many more jobs may be on the move. */
  static int budget(Pool pool) {
    return pool.is(Settings.PREEMPTION)
        ? pool.get(Settings.MOVE_BUDGET) - pool.index().moving()
        : 0;
  }

  static boolean isPossible(Job job, long nowMs) {
    return job.spec().isMovable()
        && StopCost.isLow(job, nowMs)
        && job.bag() == null
        && job.attempts().succeeded() == 0
        && job.isDisplaceable();
  }

  /** Places a job that the draft has removed. */
  static Optional<Move> find(Draft draft, Job job, Predicate<Node> where) {
    boolean placed =
        Need.options(draft, job, 0, job.live().size()).stream()
            .anyMatch(need -> draft.place(need.only(where)));
    return placed ? Optional.of(new Move(job, List.copyOf(draft.workers(job)))) : Optional.empty();
  }

  Decision decision(String by, String why) {
    return new Decision.Move(
        job.id(),
        Worker.ids(job.live()),
        Worker.slots(to),
        Cause.FRAGMENTATION,
        by,
        "moves from " + Words.nodes(job.live()) + " to " + Words.nodes(to) + ", " + why);
  }
}
