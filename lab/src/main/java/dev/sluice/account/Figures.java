package dev.sluice.account;

import dev.sluice.cluster.Shape;
import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Some jobs in a few numbers. A percentile is the value at rank ceil(q n).
 *
 * @param meanJctS of the finished jobs that are counted, as are the times up to {@code makespanS};
 *     null if there is none. A job that never joined the line has no times
 */
public record Figures(
    String policy,
    String placement,
    int jobs,
    int finished,
    @Nullable Double meanJctS,
    @Nullable Double medianJctS,
    @Nullable Double p95JctS,
    @Nullable Double p99JctS,
    @Nullable Double meanWaitS,
    @Nullable Double maxWaitS,
    @Nullable Double makespanS,
    long preemptions,
    double heldGpuS,
    double lostGpuS,
    long violations) {

  public static Figures of(Accounts accounts, long violations) {
    return of(accounts.settings(), accounts.jobs(), violations);
  }

  public static Figures of(Map<String, String> settings, List<JobAccount> jobs, long violations) {
    return of(
        settings,
        jobs.size(),
        (int) jobs.stream().filter(JobAccount::isFinished).count(),
        jobs,
        violations);
  }

  /**
   * For a comparison, in which so many jobs finished but only those that did on every side are
   * counted.
   */
  public static Figures of(
      Map<String, String> settings,
      int jobs,
      int finished,
      List<JobAccount> counted,
      long violations) {
    List<JobAccount> ended = counted.stream().filter(JobAccount::hasJct).toList();
    long[] jctsMs = ended.stream().mapToLong(JobAccount::jctMs).sorted().toArray();
    long[] waitsMs = ended.stream().mapToLong(JobAccount::waitMs).sorted().toArray();

    long[] endsMs =
        ended.stream().mapToLong(job -> job.endMs() - counted.get(0).submitMs()).sorted().toArray();
    return new Figures(
        Names.of(Settings.POLICY.in(settings)),
        Names.of(Settings.PLACEMENT.in(settings)),
        jobs,
        finished,
        mean(jctsMs),
        percentile(jctsMs, 50),
        percentile(jctsMs, 95),
        percentile(jctsMs, 99),
        mean(waitsMs),
        percentile(waitsMs, 100),
        percentile(endsMs, 100),
        counted.stream().mapToLong(JobAccount::preemptions).sum(),
        seconds(counted.stream().mapToDouble(JobAccount::heldMilliMs).sum() / Shape.WHOLE),
        seconds(counted.stream().mapToDouble(JobAccount::lostMilliMs).sum() / Shape.WHOLE),
        violations);
  }

  private static @Nullable Double mean(long[] valuesMs) {
    return valuesMs.length == 0 ? null : seconds(Arrays.stream(valuesMs).average().orElseThrow());
  }

  private static @Nullable Double percentile(long[] sortedMs, int percent) {
    return sortedMs.length == 0
        ? null
        : seconds((double) sortedMs[(int) ((percent * (long) sortedMs.length + 99) / 100) - 1]);
  }

  private static double seconds(double ms) {
    return Math.round(ms * 10) / 10_000.0;
  }
}
