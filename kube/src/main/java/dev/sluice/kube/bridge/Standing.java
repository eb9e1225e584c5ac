package dev.sluice.kube.bridge;

import dev.sluice.kube.object.Node;
import dev.sluice.message.Cause;
import dev.sluice.message.Status;

/**
 * What the pool last said of a job.
 *
 * @param offset of the journal, as far as the pool had read it
 */
record Standing(
    long offset,
    Status.JobState state,
    Cause cause,
    String reason,
    long arrival,
    String group,
    boolean isProtected) {
  static Standing of(long offset, Status.JobStatus job) {
    return new Standing(
        offset,
        job.state(),
        job.cause(),
        job.reason(),
        job.arrival(),
        job.group(),
        job.isProtected());
  }

  /** Whether the job is one of pods. */
  static boolean isOfPods(Status.JobStatus job) {
    return job.shape().selector().containsKey(Node.EXECUTOR);
  }

  boolean isWaiting() {
    return state == Status.JobState.WAITING || state == Status.JobState.RESERVED;
  }

  /** Whether it waits for its pods, or for a hold to be lifted. */
  boolean isKeptOutOfLine() {
    return cause == Cause.HELD || cause == Cause.INCOMPLETE;
  }

  boolean isStarted() {
    return state == Status.JobState.STARTING || state == Status.JobState.RUNNING;
  }

  boolean hasEnded() {
    return !isWaiting() && !isStarted();
  }

  /** Whether it was ended on purpose, so that new pods must not bring it back. */
  boolean isBarred() {
    return state == Status.JobState.TIMED_OUT
        || (state == Status.JobState.CANCELLED && !isSigned("cancelled"));
  }

  boolean isHeldByBridge() {
    return cause == Cause.HELD && isSigned("held");
  }

  private boolean isSigned(String what) {
    return reason.startsWith(what + " by " + BridgeConfig.SENDER + ":");
  }
}
