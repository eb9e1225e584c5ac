package dev.sluice.state;

import dev.sluice.cluster.Grade;
import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Phase;
import dev.sluice.cluster.Slot;
import dev.sluice.cluster.Usage;
import dev.sluice.config.Spans;
import dev.sluice.dispatch.Bag;
import dev.sluice.message.Cause;
import dev.sluice.message.Outcome;
import dev.sluice.policy.Estimates;
import dev.sluice.policy.Turn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job.
 *
 * @param submittedMs by the broker's clock
 * @param favouredUntilMs until when it is safe because nodes were set aside for it
 * @param launchFailures the nodes that failed to launch it since it last ran
 * @param failedOn the nodes on which it has lately failed
 * @param eligibleMs when it passed its gate, by the broker's clock; 0 if it had none
 * @param successor the replica that is to take its place; empty for none
 * @param crashes how often in a row a replica has ended soon after its start
 */
public record StoredJob(
    String id,
    JobSpec spec,
    long arrival,
    long submittedMs,
    int priority,
    long timeLimitMs,
    boolean held,
    @Nullable Outcome outcome,
    long finishedMs,
    Usage usage,
    Grade grade,
    Turn turn,
    Estimates estimates,
    long firstStartMs,
    long waitingSinceMs,
    long startedMs,
    long resizedMs,
    long favouredUntilMs,
    Gang gang,
    int succeeded,
    @Nullable Claim claim,
    boolean moving,
    boolean advisedIdle,
    Cause cause,
    String reason,
    int preemptions,
    int failures,
    List<String> launchFailures,
    @Nullable Integer exitCode,
    String log,
    Bag.@Nullable Snapshot bag,
    List<Worker> workers,
    List<String> failedOn,
    boolean heldByOperator,
    Checkpoints checkpoints,
    long eligibleMs,
    boolean isProtected,
    Barrier barrier,
    Signals signals,
    String successor,
    int crashes,
    Dates dates) {
  /**
   * By the broker's clock; 0 if it has not happened, or did under format 1.
   *
   * @param describedMs of the journal entry that holds its spec, which for a retry or a replica is
   *     an earlier job's
   * @param startedMs of its latest attempt
   */
  public record Dates(long describedMs, long startedMs, long endedMs) {
    public static final Dates NONE = new Dates(0, 0, 0);
  }

  /**
   * What keeps it out of the line: its gate ({@code DEPENDENCY}), its missing members, or a
   * back-off.
   *
   * @param untilMs when a back-off ends
   */
  public record Barrier(Cause cause, long untilMs) {
    public static final Barrier NONE = new Barrier(Cause.NONE, 0);
    public static final Barrier GATE = new Barrier(Cause.DEPENDENCY, 0);
    public static final Barrier MEMBERS = new Barrier(Cause.INCOMPLETE, 0);
  }

  /**
   * The latest signal, and the {@code seq} that sent it.
   *
   * @param warned whether it has been told that its time limit is near
   */
  public record Signals(String latest, long seq, boolean warned) {
    public static final Signals NONE = new Signals("", 0, false);

    public Signals unwarned() {
      return new Signals(latest, seq, false);
    }
  }

  /**
   * A worker that holds room or is promised it.
   *
   * @param rank -1 unless it belongs to the job's latest gang
   * @param deadlineMs when it must have started or stopped
   * @param listed whether its node has ever reported it
   * @param confirmed whether its node has ever reported it running
   * @param gone whether there is evidence that it has ended
   */
  public record Worker(
      Slot slot,
      String model,
      long attempt,
      Phase phase,
      int rank,
      long deadlineMs,
      boolean listed,
      boolean confirmed,
      boolean gone,
      boolean advice) {}

  /**
   * The membership of a job's latest start.
   *
   * @param attempt the {@code seq} of that start
   * @param generation the {@code seq} of the last change since
   */
  public record Gang(
      long attempt, long generation, int worldSize, String master, int port, List<String> peers) {
    public static final Gang NONE = new Gang(0, 0, 0, "", 0, List.of());
  }

  /**
   * A reservation of nodes for the job.
   *
   * @param journalOffset of the round that granted it; 0 under format 1
   */
  public record Claim(
      List<String> nodes, long sinceMs, long expectedStartMs, Cause cause, long journalOffset) {}

  /** A job that is accepted now, by the given journal entry. */
  public static StoredJob submitted(
      String id, JobSpec spec, long arrival, long offset, long timeMs, long nowMs) {
    return new StoredJob(
        id,
        spec,
        arrival,
        timeMs,
        spec.priority(),
        spec.timeLimitMs(),
        spec.gate().held(),
        null,
        0,
        Usage.none(nowMs),
        Grade.first(spec.queue()),
        Turn.onArrival(offset),
        Estimates.NONE,
        Spans.NEVER,
        nowMs,
        0,
        0,
        0,
        Gang.NONE,
        0,
        null,
        false,
        false,
        Cause.NONE,
        "",
        0,
        0,
        List.of(),
        null,
        "",
        null,
        List.of(),
        List.of(),
        false,
        Checkpoints.NONE,
        0,
        false,
        spec.gate().isOpen() ? Barrier.NONE : Barrier.GATE,
        Signals.NONE,
        "",
        0,
        Dates.NONE);
  }
}
