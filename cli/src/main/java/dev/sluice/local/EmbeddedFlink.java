package dev.sluice.local;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;

/** A real Flink cluster in this process, listening on loopback only, that runs one job. */
final class EmbeddedFlink implements AutoCloseable {
  private final MiniCluster cluster;
  private final JobID job;
  private final CompletableFuture<Optional<Throwable>> end;

  private EmbeddedFlink(MiniCluster cluster, JobID job) {
    this.cluster = cluster;
    this.job = job;
    ClassLoader loader = getClass().getClassLoader();
    end =
        cluster
            .requestJobResult(job)
            .thenApply(
                result -> result.getSerializedThrowable().map(e -> e.deserializeError(loader)));
  }

  /** Starts a cluster that keeps its temporary files in {@code scratch}, and the job on it. */
  static EmbeddedFlink run(
      Path scratch, Map<String, String> options, Consumer<StreamExecutionEnvironment> define)
      throws IOException {
    Configuration configuration = configuration(scratch, options);
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(configuration);
    define.accept(env);
    JobGraph graph = env.getStreamGraph().getJobGraph();
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setCommonBindAddress(Loopback.HOST)
                .setNumSlotsPerTaskManager(configuration.get(CoreOptions.DEFAULT_PARALLELISM))
                .build());
    try {
      cluster.start();
      cluster.submitJob(graph).get();
      return new EmbeddedFlink(cluster, graph.getJobID());
    } catch (Exception e) {
      cluster.closeAsync().join();
      throw new FlinkRuntimeException(
          "Flink did not start", ExceptionUtils.stripExecutionException(e));
    }
  }

  private static Configuration configuration(Path scratch, Map<String, String> options)
      throws IOException {
    Map<String, String> all = new TreeMap<>();
    all.put("parallelism.default", "1");
    all.put("rest.bind-port", "0");
    all.put("metrics.fetcher.update-interval", "1 s");
    // A laptop that sleeps, or a long pause for garbage, must not look like a lost TaskManager.
    all.put("heartbeat.timeout", "1 d");
    all.put("pekko.ask.timeout", "2 min");
    all.putAll(options);
    String temporary = Files.createDirectories(scratch).toAbsolutePath().toString();
    all.put("io.tmp.dirs", temporary);
    all.put("web.tmpdir", temporary);
    Stream.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")
        .forEach(key -> all.put(key, Loopback.HOST));
    return Configuration.fromMap(all);
  }

  /** Completes when the job ends, with the cause if it failed. */
  CompletableFuture<Optional<Throwable>> end() {
    return end;
  }

  /** Of the first subtask of the task whose name begins so; empty until Flink has fetched it. */
  OptionalDouble metric(String task, String name) throws IOException {
    AccessExecutionJobVertex vertex =
        cluster.getExecutionGraph(job).join().getAllVertices().values().stream()
            .filter(each -> each.getName().startsWith(task))
            .findAny()
            .orElse(null);
    if (vertex == null) {
      // A job that is still being set up has no tasks.
      return OptionalDouble.empty();
    }
    String path =
        "/jobs/%s/vertices/%s/metrics?get=0.%s".formatted(job, vertex.getJobVertexId(), name);
    try (InputStream answer = restAddress().resolve(path).toURL().openStream()) {
      JsonNode value = new ObjectMapper().readTree(answer).at("/0/value");
      return value.isMissingNode() ? OptionalDouble.empty() : OptionalDouble.of(value.asDouble());
    }
  }

  URI restAddress() {
    return cluster.getRestAddress().join();
  }

  CompletableFuture<String> checkpoint() {
    return cluster.triggerCheckpoint(job);
  }

  @Override
  public void close() {
    cluster.closeAsync().join();
  }
}
