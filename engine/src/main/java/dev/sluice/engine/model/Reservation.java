package dev.sluice.engine.model;

import dev.sluice.message.Cause;
import dev.sluice.state.StoredJob;
import java.util.Arrays;
import java.util.List;

/**
 * Nodes that are set aside for a waiting job. This is the only way in which room is held for
 * anything but a worker.
 *
 * @param untilMs when the owner should start; 0 if that cannot be told
 */
public record Reservation(
    Job owner, Reason reason, List<String> nodes, long fromMs, long untilMs, long journalOffset) {
  /** Why the room is held. A decision names it by its cause. */
  public enum Reason {
    /** The owner has waited too long. */
    STARVATION(Cause.CLAIM),
    /** The owner outranks the jobs there, which have yet to have their minimum run time. */
    PRIORITY(Cause.PRIORITY),
    /** The same, for an owner within its team's guarantee. */
    GUARANTEE(Cause.GUARANTEE),
    /** The owner is first in line, and jobs behind it would take each gap. */
    FIRST_IN_LINE(Cause.QUEUE_ORDER),

    /** Jobs are being moved off the nodes. */
    COMPACTION(Cause.FRAGMENTATION);

    private final Cause cause;

    Reason(Cause cause) {
      this.cause = cause;
    }

    public Cause cause() {
      return cause;
    }

    /** Whether the wait may be long, so that the nodes take jobs which cannot delay the owner. */
    public boolean backfills() {
      return this == STARVATION || this == FIRST_IN_LINE;
    }

    static Reason of(Cause cause) {
      return Arrays.stream(values())
          .filter(reason -> reason.cause == cause)
          .findFirst()
          .orElseThrow();
    }
  }

  /**
   * Whether an admitted job came to its nodes after they were set aside. One that was promised its
   * room earlier did not, nor did one that the owner had to leave for. Otherwise two jobs could
   * take the nodes from each other for ever.
   */
  public boolean isBackfilledBy(Job job) {
    return job.turn().round() >= journalOffset
        && job.turn().round() != -owner.turn().round()
        && job.startedMs() >= fromMs
        && job.startedMs() > owner.waitingSinceMs();
  }

  static Reservation restore(Job owner, StoredJob.Claim stored) {
    return new Reservation(
        owner,
        Reason.of(stored.cause()),
        stored.nodes(),
        stored.sinceMs(),
        stored.expectedStartMs(),
        stored.journalOffset());
  }

  StoredJob.Claim stored() {
    return new StoredJob.Claim(nodes, fromMs, untilMs, reason.cause, journalOffset);
  }
}
