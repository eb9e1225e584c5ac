package dev.sluice.policy;

import dev.sluice.cluster.Grade;
import dev.sluice.cluster.Rank;
import dev.sluice.config.Mutator;
import dev.sluice.config.Spans;
import java.util.Optional;

/**
 * Orders and sizes jobs. The engine walks the line in order of rank and gives each job what it
 * asks, displacing later jobs if need be. Then the policy may grow elastic jobs into what is spare.
 *
 * <p>A policy object holds nothing that lasts. What it keeps about a job is in the job's {@link
 * Grade}, and what it keeps about the pool is in its {@link Memory}.
 */
public interface Policy {
  Rank rank(JobView job);

  /** How many workers the job is admitted with. */
  default int ask(JobView job) {
    return job.spec().minWorkers();
  }

  /** The fewest workers that its {@link #growth} might cut the job to. */
  default int keeps(JobView job) {
    return ask(job);
  }

  /** Whether a job that does not fit keeps those behind it waiting, and displaces none. */
  default boolean blocks() {
    return false;
  }

  /** Whether it ranks by remaining work. A rank may then fall as its job runs, but never rise. */
  default boolean needsDurations() {
    return false;
  }

  /** How it hands out spare room; empty if it gives no job more than it asks. */
  default Optional<Growth> growth() {
    return Optional.empty();
  }

  /** Whether its growth may start a waiting job, at less than it asks. */
  default boolean startsBelowAsk() {
    return false;
  }

  /** When {@link #review} will next have something to say, if nothing happens to the job. */
  default long reviewAtMs(JobView job) {
    return Spans.NEVER;
  }

  /** The job's new grade, once its time has come. */
  default Review review(JobView job) {
    throw new IllegalStateException("this policy never reviews a job");
  }

  /** Learns from a job that is about to get this grade. */
  @Mutator
  default void regraded(JobView job, Grade grade) {}

  /** Learns from a job that has ended. */
  @Mutator
  default void ended(JobView job) {}
}
