package dev.sluice.account;

import dev.sluice.config.Names;
import dev.sluice.message.Outcome;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An ended job: what it asked for, and what it had. Times are the broker's, and 0 if they never
 * came.
 *
 * @param gpus of each worker, as are {@code cpus} and {@code memoryMib}
 * @param nodes of its last attempt
 * @param busyGpuHours those held, weighted by measured utilisation; null if none was measured
 */
public record PastJob(
    String pool,
    String id,
    String title,
    String team,
    String user,
    String group,
    String state,
    String reason,
    @Nullable Integer exitCode,
    long submittedMs,
    long eligibleMs,
    long startedMs,
    long endedMs,
    long waitedMs,
    int workers,
    double gpus,
    double cpus,
    int memoryMib,
    long timeLimitMs,
    int attempts,
    List<String> nodes,
    double heldGpuHours,
    @Nullable Double busyGpuHours,
    long lastStartedMs) {

  /** Null and empty stand for any. The times are those of the end. */
  public record Filter(
      @Nullable String pool,
      @Nullable String team,
      @Nullable String user,
      @Nullable String name,
      List<String> states,
      long fromMs,
      long toMs)
      implements Predicate<PastJob> {

    public Filter {
      states =
          states.stream()
              .map(state -> Names.of(Names.parse(Outcome.class, "state", state)))
              .toList();
    }

    @Override
    public boolean test(PastJob job) {
      return is(pool, job.pool)
          && is(team, job.team)
          && is(user, job.user)
          && (is(name, job.id) || is(name, job.group))
          && (states.isEmpty() || states.contains(job.state))
          && fromMs <= job.endedMs
          && job.endedMs <= toMs;
    }

    private static boolean is(@Nullable String wanted, String value) {
      return wanted == null || wanted.equals(value);
    }
  }
}
