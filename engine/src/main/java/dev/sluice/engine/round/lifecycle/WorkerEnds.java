package dev.sluice.engine.round.lifecycle;

import static java.util.Comparator.comparingInt;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Phase;
import dev.sluice.cluster.WorkerReport;
import dev.sluice.cluster.WorkerReport.State;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import dev.sluice.message.Outcome;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Decides what follows when workers end, fail or overstay, and when a job's time is up. */
public final class WorkerEnds {
  /** Launches that may fail, each on another node if there is one, before the job is to blame. */
  private static final int MOST_LAUNCH_FAILURES = 5;

  /** From most to least the job's own fault. */
  private static final List<Cause> BLAME =
      List.of(
          Cause.WORKER_FAILED,
          Cause.WORKER_VANISHED,
          Cause.LAUNCH_FAILED,
          Cause.NODE_LOST,
          Cause.DEVICE_FAULT,
          Cause.OPERATOR);

  private final Pool pool;
  private final Consumer<Decision> decide;

  public WorkerEnds(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  /** A job goes on without some workers if it can, and is otherwise stopped whole. */
  static Decision without(Job job, List<Worker> casualties, Cause cause, String reason) {
    List<Worker> started = job.started();
    long left =
        started.stream()
            .filter(
                worker ->
                    worker.slot().lane() == 0 && !worker.isGone() && !casualties.contains(worker))
            .count();
    boolean ownFault = cause == Cause.WORKER_FAILED && job.bag() == null;
    return job.isResizable() && left >= job.spec().minWorkers() && !ownFault
        ? new Decision.Resize(job.id(), List.of(), Worker.ids(casualties), cause, "", reason)
        : new Decision.Requeue(job.id(), Worker.ids(started), cause, reason);
  }

  public void check(Job job) {
    if (!job.hasEnded()) {
      Batches.verdict(job).or(() -> onCasualties(job)).ifPresent(decide);
    }
    List<Worker> gone = job.workers(Worker::isGone);
    if (!gone.isEmpty()) {
      decide.accept(new Decision.Release(job.id(), Worker.ids(gone), describe(gone)));
    }
    if (!job.hasEnded()
        && job.attempts().succeeded() > 0
        && job.attempts().succeeded() == job.gang().worldSize()) {
      decide.accept(
          new Decision.Finish(job.id(), List.of(), Outcome.SUCCEEDED, "every worker succeeded"));
    }
    if (!job.hasEnded() && job.timeUpMs() <= pool.nowMs()) {
      decide.accept(
          new Decision.Finish(
              job.id(),
              Worker.ids(job.started()),
              Outcome.TIMED_OUT,
              "reached its time limit of " + Spans.format(job.timeLimitMs())));
    }
    JobSpec.Warning warning = job.spec().warning();
    if (warning != null && job.warningDueMs() <= pool.nowMs()) {
      decide.accept(
          new Decision.Signal(
              job.id(),
              warning.signal(),
              Cause.NONE,
              "its time limit is " + Spans.format(job.timeUpMs() - pool.nowMs()) + " away"));
    }

    List<Worker> overdue =
        !job.isStopping()
            ? List.of()
            : job.workers(
                worker -> worker.phase() == Phase.STOPPING && worker.deadlineMs() <= pool.nowMs());
    if (!overdue.isEmpty()) {
      decide.accept(
          new Decision.Force(
              job.id(),
              Worker.ids(overdue),
              "still not gone from "
                  + Words.nodes(overdue)
                  + " after its grace period; its room stays out of use until it is"));
    }
  }

  private Optional<Decision> onCasualties(Job job) {
    // The workers of a bag or a service run until they are stopped, so any exit is a failure.
    List<Worker> casualties =
        job.workers(
            worker ->
                worker.phase().isLive()
                    && (worker.isGone()
                        ? worker.fate() != State.SUCCEEDED
                            || job.bag() != null
                            || job.spec().service()
                        : worker.cannotGoOn(pool) || worker.failedToLaunch(pool.nowMs())));
    if (casualties.isEmpty()) {
      return Optional.empty();
    }
    // When one member falls the others often crash, so the cause least its own fault is the one.
    Worker worst =
        Collections.max(casualties, comparingInt(worker -> BLAME.indexOf(cause(worker))));
    Cause cause = cause(worst);
    String reason = explain(worst, cause);
    int retries =
        job.spec().bag() == null
            ? job.spec().retries()
            : job.spec().retries() + job.spec().bag().maxAttempts() - 1;
    boolean givenUp =
        cause == Cause.WORKER_FAILED
            ? job.attempts().failures() >= retries
            : cause == Cause.LAUNCH_FAILED
                && job.attempts().launchFailures().size() + 1 >= MOST_LAUNCH_FAILURES;
    return Optional.of(
        givenUp && !job.spec().service()
            ? new Decision.Finish(job.id(), Worker.ids(job.started()), Outcome.FAILED, reason)
            : without(job, casualties, cause, reason));
  }

  private Cause cause(Worker worker) {
    if (worker.isOnFaultyDevice() || worker.isAdvice()) {
      return worker.isAdvice() ? Cause.OPERATOR : Cause.DEVICE_FAULT;
    }
    if (worker.failedToLaunch(pool.nowMs())) {
      return Cause.LAUNCH_FAILED;
    }
    if (worker.job().live().stream().anyMatch(peer -> peer.node().report().silent())) {
      return Cause.NODE_LOST;
    }
    return worker.fate() == State.FAILED || worker.fate() == State.SUCCEEDED
        ? Cause.WORKER_FAILED
        : Cause.WORKER_VANISHED;
  }

  private static String explain(Worker worker, Cause cause) {
    WorkerReport report = worker.report();
    String detail = report == null || report.detail().isEmpty() ? "" : ": " + report.detail();
    String exit =
        report == null || report.exitCode() == null ? "" : " with exit code " + report.exitCode();
    return "worker "
        + worker.slot().index()
        + " on "
        + worker.node().name()
        + switch (cause) {
          case OPERATOR -> " was only advice, and the pool now acts";
          case DEVICE_FAULT -> " has a device that is faulty or gone";
          case LAUNCH_FAILED ->
              worker.isGone() ? " could not be launched" + detail : " did not start in time";
          case NODE_LOST -> " ended while a node of the job is silent" + detail;
          case WORKER_FAILED ->
              (worker.fate() == State.FAILED
                      ? " failed"
                      : worker.job().spec().service() ? " exited" : " exited with work left")
                  + exit
                  + detail;
          default -> " is gone, though nobody here stopped it" + detail;
        };
  }

  private static String describe(List<Worker> gone) {
    Worker first = gone.get(0);
    return first.isAdvice()
        ? "it never ran"
        : Words.nodes(gone)
            + (first.report() == null ? " no longer listed " : " confirmed the exit of ")
            + Words.workers(gone.size());
  }
}
