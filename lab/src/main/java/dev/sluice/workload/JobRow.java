package dev.sluice.workload;

import dev.sluice.cluster.JobSpec;
import dev.sluice.config.BadInputException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * A job as a file describes it.
 *
 * @param curve the name of its speed-up curve, or empty
 * @param actualWaitMs how long Slurm kept it waiting
 */
public record JobRow(
    String id,
    long submitMs,
    long durationMs,
    JobSpec spec,
    String curve,
    OptionalLong actualWaitMs,
    Source source) {

  /** Where a row starts, for refusals that come after its cells have been read. */
  public record Source(Path file, long line) {
    /** Makes something of this row's job, and names the row if that is refused. */
    public <T> T make(String id, Supplier<T> maker) {
      try {
        return maker.get();
      } catch (BadInputException e) {
        throw new BadInputException(about(id) + e.getMessage(), e);
      }
    }

    String about(String id) {
      return file + ", line " + line + ": job " + id + ": ";
    }
  }
}
