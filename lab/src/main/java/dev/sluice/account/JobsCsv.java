package dev.sluice.account;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Shape;
import dev.sluice.workload.CsvOut;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row for each job of one or more runs. */
public final class JobsCsv implements AutoCloseable {
  private static final double MILLI_MS_PER_GPU_SECOND = 1e6;

  private final CsvOut csv;

  public JobsCsv(Path file) {
    csv =
        CsvOut.create(
            file,
            "run",
            "id",
            "team",
            "user",
            "gpus",
            "submit",
            "first_start",
            "end",
            "outcome",
            "duration",
            "jct",
            "wait",
            "preemptions",
            "held_gpu_s",
            "lost_gpu_s",
            "slurm_wait",
            "eligible");
  }

  /** Times are in seconds. {@code slurmWaitsMs} has the waits that jobs really had, where known. */
  public void add(String run, List<JobAccount> jobs, Map<String, Long> slurmWaitsMs) {
    for (JobAccount job : jobs) {
      JobSpec spec = job.spec();
      boolean ended = job.isFinished();
      Long slurmWaitMs = slurmWaitsMs.get(job.id());
      csv.row(
          run,
          job.id(),
          spec.team(),
          spec.user(),
          (double) spec.workers() * spec.shape().gpus() * spec.shape().milli() / Shape.WHOLE,
          seconds(job.submitMs(), true),
          seconds(job.firstStartMs(), job.firstStartMs() >= 0),
          seconds(job.endMs(), ended),
          job.outcome(),
          seconds(job.durationMs(), ended),
          seconds(job.jctMs(), job.hasJct()),
          seconds(job.waitMs(), job.hasJct()),
          job.preemptions(),
          job.heldMilliMs() / MILLI_MS_PER_GPU_SECOND,
          job.lostMilliMs() / MILLI_MS_PER_GPU_SECOND,
          slurmWaitMs == null ? null : seconds(slurmWaitMs, true),
          seconds(job.eligibleMs(), !job.isGated()));
    }
  }

  @Override
  public void close() {
    csv.close();
  }

  private static @Nullable Double seconds(long ms, boolean known) {
    return known ? ms / 1000.0 : null;
  }
}
