package dev.sluice.flink;

import dev.sluice.config.Deployment;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;

/** The options that the job gives Flink. */
final class FlinkOptions {
  /** The cluster's own configuration wins over these, and {@code flink.*} settings over both. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "pipeline.name", "sluice",
          "state.backend.type", "rocksdb",
          "execution.checkpointing.incremental", "true",
          "execution.checkpointing.interval", "10 s",
          "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION",
          // The journal is the truth, so a failed checkpoint only makes a recovery longer.
          "execution.checkpointing.tolerable-failed-checkpoints", "100",
          "execution.buffer-timeout.interval", "0 ms",
          "restart-strategy.type", "exponential-delay",
          "restart-strategy.exponential-delay.max-backoff", "10 s");

  private static final Map<String, String> FIXED =
      Map.of(
          // Unaligned checkpoints weaken the order of records on rescaling.
          "execution.checkpointing.unaligned.enabled", "false",
          "execution.checkpointing.mode", "EXACTLY_ONCE",
          "pipeline.generic-types", "false",
          "pipeline.object-reuse", "true",
          "pipeline.auto-generate-uids", "false",
          // The cleaner reflects on the JDK's own classes, which needs JVM flags.
          "pipeline.closure-cleaner-level", "NONE",
          "pipeline.max-parallelism", Integer.toString(StateLayout.MAX_PARALLELISM));

  private FlinkOptions() {}

  static Configuration of(Deployment deployment, Map<String, String> cluster) {
    Map<String, String> options = new TreeMap<>(DEFAULTS);
    options.keySet().removeAll(cluster.keySet());
    options.putAll(deployment.flink());
    options.putAll(FIXED);
    return Configuration.fromMap(options);
  }
}
