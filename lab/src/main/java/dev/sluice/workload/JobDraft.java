package dev.sluice.workload;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.constraint.Term;
import dev.sluice.cluster.constraint.Toleration;
import dev.sluice.config.BadInputException;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.pipeline.Gate;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A {@link JobRow} in the making. A format sets a worker's needs here, and the rest in the spec.
 */
final class JobDraft {
  /** A share is one device of less than 1000 thousandths; a job without GPUs has 0 of both. */
  record Size(int workers, int gpusPerWorker, int milliPerGpu) {}

  final String id;
  long submitMs;
  final long durationMs;
  final Size size;
  final JobBuilder spec;
  long line;
  int gpuMemoryMib;
  int cpuMilli;
  int memoryMib;
  List<String> models = List.of();
  List<Term> terms = List.of();
  List<Toleration> tolerations = List.of();
  Map<String, Long> resources = Map.of();
  List<String> after = List.of();
  String curve = "";
  OptionalLong actualWaitMs = OptionalLong.empty();

  JobDraft(String id, long submitMs, long durationMs, Size size) {
    this.id = id;
    this.submitMs = submitMs;
    this.durationMs = durationMs;
    this.size = size;
    this.spec = JobBuilder.workers(size.workers);
  }

  BadInputException error(Path file, String problem) {
    return new BadInputException(new JobRow.Source(file, line).about(id) + problem);
  }

  JobRow toRow(Path file, long originMs) {
    var source = new JobRow.Source(file, line);
    return new JobRow(
        id,
        submitMs - originMs,
        durationMs,
        source.make(id, this::build),
        curve,
        actualWaitMs,
        source);
  }

  private JobSpec build() {
    return spec.each(
            new Shape(
                size.gpusPerWorker,
                size.milliPerGpu,
                gpuMemoryMib,
                cpuMilli,
                memoryMib,
                models,
                Map.of(),
                terms,
                tolerations,
                resources))
        .gate(Gate.after(after))
        .build();
  }
}
