package dev.sluice.workload;

import dev.sluice.pipeline.Precedence;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Puts each job after those that it waits for, since a pool refuses a name that it does not know.
 */
final class PipelineOrder {
  private PipelineOrder() {}

  /**
   * The jobs come in order of time, and stay so. One that names a later job is submitted with it.
   */
  static List<JobDraft> of(Path file, List<JobDraft> jobs) {
    if (jobs.stream().allMatch(job -> job.after.isEmpty())) {
      return jobs;
    }
    List<JobDraft> sorted =
        Precedence.sort(
            jobs, job -> job.id, job -> job.after, (job, problem) -> job.error(file, problem));
    Set<String> earlier = new HashSet<>();
    long nowMs = Long.MIN_VALUE;
    for (JobDraft job : sorted) {
      for (String name : job.after) {
        if (!earlier.contains(name)) {
          throw job.error(
              file,
              "it waits for " + Column.quote(name) + ", which is the id of no job that is read");
        }
      }
      earlier.add(job.id);
      nowMs = Math.max(nowMs, job.submitMs);
      job.submitMs = nowMs;
    }
    return sorted;
  }
}
