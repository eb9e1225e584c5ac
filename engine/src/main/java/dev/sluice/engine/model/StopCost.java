package dev.sluice.engine.model;

import dev.sluice.cluster.Usage;
import dev.sluice.config.Spans;

/**
 * What stopping a job would cost it, and so when it may be stopped merely to give another a turn.
 */
public final class StopCost {
  /** How long after a checkpoint a stop counts as cheap. */
  private static final long FRESH_MS = 60_000;

  private static final long LOSS_ALLOWED_MS = 300_000;

  private StopCost() {}

  /**
   * Whether it may ever be stopped for a turn. A job that is only assumed to resume may be losing
   * all its work, so it is once at most.
   */
  public static boolean takesTurns(Job job) {
    return job.resumes()
        && !job.spec().service()
        && (!isUnknown(job) || job.checkpoints().turnsTaken() == 0);
  }

  public static boolean isLow(Job job, long nowMs) {
    return takesTurns(job)
        && (!job.checkpoints().areKnown(job.spec())
            || (atRiskMs(job, nowMs) < FRESH_MS && !losesMoreThanItKeeps(job, nowMs)));
  }

  /**
   * Turns that are shorter than the time between its checkpoints would otherwise undo its work for
   * ever.
   */
  public static boolean losesMoreThanItKeeps(Job job, long nowMs) {
    return job.checkpoints().lostMilliMs()
        > (double) (job.usage().at(nowMs).progressMs() + LOSS_ALLOWED_MS)
            * Math.max(1, Worker.milli(job.live));
  }

  /** Whether it is low at any moment of the job's next attempt. */
  public static boolean isAlwaysLow(Job job) {
    return takesTurns(job) && !job.checkpoints().areKnown(job.spec());
  }

  /** The GPU time that a stop would undo, at worst. */
  public static double milliMs(Job job, long nowMs) {
    long lostMs = isUnknown(job) ? job.usage().at(nowMs).progressMs() : atRiskMs(job, nowMs);
    return (double) lostMs * Math.max(1, Worker.milli(job.live));
  }

  /** When a job that states its checkpoints makes its first after this time. */
  static long nextCheckpointMs(Job job, long afterMs) {
    long everyMs = job.spec().checkpointEveryMs();
    if (everyMs == 0) {
      return Spans.NEVER;
    }
    Usage usage = job.usage().at(Math.max(afterMs, job.usage().atMs()));
    return usage.whenProgressIs((usage.progressMs() / everyMs + 1) * everyMs);
  }

  private static boolean isUnknown(Job job) {
    return job.spec().onStopUnstated()
        && job.resumes()
        && job.bag() == null
        && !job.checkpoints().areKnown(job.spec());
  }

  private static long atRiskMs(Job job, long nowMs) {
    return job.checkpoints().atRiskMs(job.spec(), job.usage().at(nowMs).progressMs());
  }
}
