package dev.sluice.server.view;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.ThreadUtils;

/**
 * Keeps a job that was just accepted from being called unknown. Its status follows the answer, at
 * once as a rule, but only after a burst of decisions has passed.
 */
final class Settling {
  private static final long USUAL_MS = 2000;
  private static final long LATE_MS = 1000;
  private static final long LONGEST_MS = 10_000;

  /** A pool's first acceptance that no status has caught up with. */
  private record Owed(long journalOffset, long sinceMs) {}

  private final Map<String, Owed> owedByPool = new ConcurrentHashMap<>();
  private final Map<String, Long> reportedOffsetByPool = new HashMap<>();
  private final LongSupplier clockMs;
  private volatile long acceptedMs;

  Settling(LongSupplier clockMs) {
    this.clockMs = clockMs;
  }

  void expectNews() {
    acceptedMs = clockMs.getAsLong();
  }

  /** On the view's thread, as is {@link #reported}. */
  void accepted(String pool, long journalOffset) {
    expectNews();
    if (journalOffset > reportedOffsetByPool.getOrDefault(pool, -1L)) {
      owedByPool.putIfAbsent(pool, new Owed(journalOffset, clockMs.getAsLong()));
    }
  }

  void reported(String pool, long journalOffset) {
    reportedOffsetByPool.merge(pool, journalOffset, Math::max);
    owedByPool.computeIfPresent(
        pool, (name, owed) -> owed.journalOffset > journalOffset ? owed : null);
  }

  /** What the search finds, which it repeats for as long as the answer may be on its way. */
  <T> List<T> settled(Supplier<List<T>> search) {
    long untilMs = acceptedMs + USUAL_MS;
    long latestMs = acceptedMs + LONGEST_MS;
    while (true) {
      List<T> found = search.get();
      long nowMs = clockMs.getAsLong();
      if (owedByPool.values().stream().anyMatch(owed -> nowMs - owed.sinceMs >= LATE_MS)) {
        // The first of the late statuses is not the last.
        untilMs = Math.min(nowMs + USUAL_MS, latestMs);
      }
      if (!found.isEmpty() || nowMs >= untilMs) {
        return found;
      }
      ThreadUtils.sleepQuietly(Duration.ofMillis(10));
    }
  }
}
