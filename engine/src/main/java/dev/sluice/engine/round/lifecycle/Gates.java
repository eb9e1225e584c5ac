package dev.sluice.engine.round.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Deadlines;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import dev.sluice.message.Outcome;
import dev.sluice.pipeline.Condition;
import dev.sluice.pipeline.Gate;
import dev.sluice.pipeline.Verdict;
import java.util.List;
import java.util.SortedSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Lets jobs into the line once nothing bars them, and until then says what does. */
public final class Gates {
  private final Pool pool;
  private final Consumer<Decision> decide;

  public Gates(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  /** When the next job's begin time comes, in pool time. */
  public long dueMs() {
    SortedSet<Job> beginning = pool.index().beginning();
    return beginning.isEmpty() ? Spans.NEVER : pool.poolTimeAt(beginning.first().gate().beginMs());
  }

  public void run() {
    // A job that is cancelled may doom others, or free them.
    long seq;
    do {
      seq = pool.position().seq();
      pool.index().due().stream().filter(Job::isBarred).toList().forEach(this::check);
    } while (pool.position().seq() != seq);
    while (dueMs() <= pool.nowMs()) {
      check(pool.index().beginning().first());
    }
  }

  private void check(Job job) {
    Cause obstacle = Deadlines.obstacle(pool, job);
    if (obstacle == Cause.NONE) {
      decide.accept(
          new Decision.Enqueue(
              job.id(),
              job.gate().after().isEmpty()
                  ? "it is no longer held"
                  : "what it waited for has happened"));
    } else if (obstacle == Cause.BEGIN_TIME && job.gate().beginMs() <= pool.position().timeMs()) {
      decide.accept(new Decision.Enqueue(job.id(), "its begin time has come"));
    } else if (obstacle == Cause.BACK_OFF && job.barrier().untilMs() <= pool.nowMs()) {
      decide.accept(new Decision.Enqueue(job.id(), "its pause is over"));
    } else if (obstacle == Cause.DEPENDENCY_FAILED && !job.gate().keep()) {
      decide.accept(
          new Decision.Finish(job.id(), List.of(), Outcome.CANCELLED, obstacle, doom(job)));
    } else if (obstacle != job.cause()) {
      decide.accept(new Decision.Wait(job.id(), obstacle, Limits.clip(words(job, obstacle))));
    }
  }

  private String words(Job job, Cause obstacle) {
    return switch (obstacle) {
      case DEPENDENCY ->
          "waits for " + Words.some(conditions(job, Verdict.PENDING).map(Gates::describe).toList());
      case DEPENDENCY_FAILED -> doom(job) + "; it is kept for a retry";
      case BEGIN_TIME -> "begins at " + Spans.formatTime(job.gate().beginMs());
      case INCOMPLETE -> "waits for its members to come back";
      case BACK_OFF ->
          "restarts after a pause of " + Spans.format(job.barrier().untilMs() - pool.nowMs());
      default -> "held";
    };
  }

  private String doom(Job job) {
    Gate.After after = conditions(job, Verdict.DOOMED).findFirst().orElseThrow();
    Job named = pool.findJob(after.job());
    String fate =
        named != null
            ? "it " + pastTense(requireNonNull(named.outcome()))
            : after.condition() == Condition.FAILURE
                ? "all its jobs succeeded"
                : "one of its jobs did not";
    return "it needed " + describe(after) + ", and " + fate;
  }

  private Stream<Gate.After> conditions(Job job, Verdict verdict) {
    return job.gate().after().stream()
        .filter(after -> pool.index().dependencies().verdict(job, after) == verdict);
  }

  private static String describe(Gate.After after) {
    return after.job() + " to " + after.condition().verb();
  }

  private static String pastTense(Outcome outcome) {
    return outcome == Outcome.CANCELLED ? "was cancelled" : Names.of(outcome).replace('-', ' ');
  }
}
