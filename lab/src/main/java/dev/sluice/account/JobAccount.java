package dev.sluice.account;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.OnStop;
import dev.sluice.cluster.WorkerId;
import dev.sluice.config.Names;
import dev.sluice.fleet.Work;
import dev.sluice.policy.Estimates;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.Slot;
import dev.sluice.state.Checkpoints;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/**
 * One job's times and GPU use, by its decisions. Times are the broker's, and -1 until they come.
 * GPU amounts are milli-GPU times milliseconds.
 */
public final class JobAccount {
  private final String id;
  private final JobSpec spec;
  private final long submitMs;
  private final Map<WorkerId, Integer> heldMilliByWorker = new HashMap<>(4);
  private long eligibleMs;
  private long firstStartMs = -1;
  private long endMs = -1;
  private String outcome = "";
  private boolean endedInLine;
  private int preemptions;
  private int size;
  private long heldMilli;
  private long readAtMs;
  private long restartUntilMs;
  private long waitMs;
  private long progressMs;
  private Checkpoints checkpoints = Checkpoints.NONE;
  private int checkpointsReported;
  private long attempt;
  private double workMs;
  private double heldMilliMs;
  private double lostMilliMs;
  private double busyMilliMs = -1;

  JobAccount(String id, JobSpec spec, long submitMs, boolean gated) {
    this.eligibleMs = gated ? -1 : submitMs;
    this.id = id;
    this.spec = spec;
    this.submitMs = submitMs;
    this.readAtMs = submitMs;
  }

  public String id() {
    return id;
  }

  public JobSpec spec() {
    return spec;
  }

  public long submitMs() {
    return submitMs;
  }

  /** When it joined the line. Its wait and its completion time count from then. */
  public long eligibleMs() {
    return eligibleMs;
  }

  public boolean isGated() {
    return eligibleMs < 0;
  }

  public long firstStartMs() {
    return firstStartMs;
  }

  public long endMs() {
    return endMs;
  }

  public boolean isFinished() {
    return endMs >= 0;
  }

  /** Whether it has ended after joining the line. Others have no completion time. */
  public boolean hasJct() {
    return isFinished() && !isGated();
  }

  /** Whether it ended while it had no workers. */
  public boolean endedInLine() {
    return endedInLine;
  }

  /** In lower case; empty while it is unfinished. */
  public String outcome() {
    return outcome;
  }

  public int preemptions() {
    return preemptions;
  }

  public long jctMs() {
    return isGated() ? 0 : endMs - eligibleMs;
  }

  /** The work that it did, as time on one worker. */
  public double workMs() {
    return workMs;
  }

  /** How long its work takes at the size it asked for: as simulated, or else as it ran. */
  public long durationMs() {
    OptionalLong whole =
        outcome.equals("succeeded") ? Work.ms(spec.launch().labels()) : OptionalLong.empty();
    return Math.round(
        (whole.isPresent() ? (double) whole.getAsLong() : workMs) / speed(spec.workers()));
  }

  /**
   * All the time so far in which it made no progress that it kept: in line, restarting, or on work
   * that a stop undid.
   */
  public long waitMs() {
    return waitMs;
  }

  /** Whether it has ended and given back all its room, so that no figure of it will change. */
  public boolean isClosed() {
    return isFinished() && heldMilliByWorker.isEmpty();
  }

  public double heldMilliMs() {
    return heldMilliMs;
  }

  /** What it held while restarting or stopping, and for work that a stop undid. */
  public double lostMilliMs() {
    return lostMilliMs;
  }

  /** Its GPU time weighted by measured utilisation; empty if none was measured. */
  public OptionalDouble busyMilliMs() {
    return busyMilliMs < 0 ? OptionalDouble.empty() : OptionalDouble.of(busyMilliMs);
  }

  /** The progress that its last stop undid. */
  public long lastLostMs() {
    return checkpoints.lastLostMs();
  }

  /** As it stated or, failing that, the mean between those that it reported; 0 if it has none. */
  public long checkpointEveryMs() {
    return spec.checkpointEveryMs() > 0 || checkpointsReported == 0
        ? spec.checkpointEveryMs()
        : Math.max(1000, checkpoints.reportedAtMs() / checkpointsReported);
  }

  void measured(double milliMs) {
    busyMilliMs = Math.max(0, busyMilliMs) + milliMs;
  }

  void book(Decision decision, long restartMs) {
    read(decision.getTimeMs());
    // The broker's clock can step back. A job's own does not.
    long nowMs = readAtMs;
    for (Slot slot :
        decision.getKind() == DecisionKind.MOVE ? List.<Slot>of() : decision.getWorkers()) {
      int milli = slot.getMilli() * slot.getDevices().size();
      heldMilliByWorker.put(new WorkerId(slot.getIndex(), decision.getSeq()), milli);
      heldMilli += milli;
    }
    boolean resumes = spec.onStop() == OnStop.RESUME && spec.bag() == null;
    switch (decision.getKind()) {
      case ENQUEUE -> eligibleMs = isGated() ? nowMs : eligibleMs;
      case PLACE -> {
        attempt = decision.getSeq();
        size = decision.getWorkers().size();
        restartUntilMs = resumes && firstStartMs >= 0 ? nowMs + restartMs : nowMs;
        firstStartMs = firstStartMs >= 0 ? firstStartMs : nowMs;
      }
      case RESIZE, COMPACT -> {
        size += decision.getWorkers().size() - decision.getStopped().size();
        restartUntilMs = resumes ? nowMs + restartMs : nowMs;
      }
      case PREEMPT, MOVE, REQUEUE -> {
        if (size > 0) {
          checkpoints =
              checkpoints.stopped(checkpoints.atRiskMs(spec, progressMs), heldMilli, speed(size));
          undo(checkpoints.lastLostMs());
        }
        size = 0;
        preemptions += decision.getKind() == DecisionKind.PREEMPT ? 1 : 0;
      }
      case FINISH -> {
        endedInLine = size <= 0;
        size = 0;
        endMs = nowMs;
        outcome = decision.getOutcome() == null ? "unknown" : Names.of(decision.getOutcome());
      }
      default ->
          decision
              .getStopped()
              .forEach(
                  worker ->
                      heldMilli -=
                          Objects.requireNonNullElse(
                              heldMilliByWorker.remove(
                                  new WorkerId(worker.getIndex(), worker.getAttempt())),
                              0));
    }
  }

  void checkpoint(long ofAttempt, long nowMs) {
    if (isFinished()
        || spec.onStop() != OnStop.RESUME
        || spec.bag() != null
        || (ofAttempt != 0 && ofAttempt < attempt)) {
      return;
    }
    read(nowMs);
    if (size <= 0) {
      undo(-checkpoints.lastLostMs());
      checkpoints = checkpoints.savedOnTheWayOut();
    }
    checkpoints = checkpoints.reported(progressMs);
    checkpointsReported++;
  }

  /** Takes back so much of the progress before its last stop. */
  private void undo(long lostMs) {
    progressMs -= lostMs;
    waitMs += lostMs;
    workMs = progressMs == 0 ? 0 : Math.max(0, workMs - checkpoints.lastSpeed() * (double) lostMs);
    lostMilliMs += (double) lostMs * checkpoints.lastMilli();
  }

  /** Brings the totals up to this time. */
  void read(long nowMs) {
    long elapsedMs = Math.max(0, nowMs - readAtMs);
    long workingMs = size <= 0 ? 0 : Math.max(0, nowMs - Math.max(readAtMs, restartUntilMs));
    waitMs += isFinished() || isGated() ? 0 : elapsedMs - workingMs;
    progressMs += workingMs;
    heldMilliMs += (double) heldMilli * elapsedMs;
    lostMilliMs += (double) heldMilli * (elapsedMs - workingMs);
    workMs += workingMs == 0 ? 0 : speed(size) * workingMs;
    readAtMs = Math.max(readAtMs, nowMs);
  }

  private double speed(int workers) {
    return Estimates.NONE.speedup(spec, workers);
  }
}
