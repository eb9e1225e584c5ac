package dev.sluice.account;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** How long some jobs waited. */
public record Waits(long jobs, double meanWaitS, double maxWaitS) {
  /** Null if there are none. */
  public static @Nullable Waits of(LongStream waitsMs) {
    LongSummaryStatistics all = waitsMs.summaryStatistics();
    return all.getCount() == 0
        ? null
        : new Waits(all.getCount(), all.getAverage() / 1000, all.getMax() / 1000.0);
  }

  /** Of the unfinished, which {@link Figures} leaves out of its times. */
  public static @Nullable Waits soFar(List<JobAccount> jobs) {
    return of(
        jobs.stream()
            .filter(job -> !job.isFinished() && !job.isGated())
            .mapToLong(JobAccount::waitMs));
  }
}
