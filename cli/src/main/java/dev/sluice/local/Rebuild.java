package dev.sluice.local;

import static java.util.Objects.requireNonNull;

import dev.sluice.client.Connection;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.config.Topic;
import dev.sluice.engine.Engine;
import dev.sluice.flink.StateLayout;
import dev.sluice.history.History;
import dev.sluice.history.Replayer;
import dev.sluice.intake.NodeTracker;
import dev.sluice.intake.PoolRecords;
import dev.sluice.intake.Sequencer;
import dev.sluice.intake.Store;
import dev.sluice.schema.JournalEntry;
import dev.sluice.state.StoredPool;
import dev.sluice.wire.Codec;
import dev.sluice.wire.TopicReader;
import io.javalin.http.Context;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.api.java.typeutils.runtime.kryo.JavaSerializer;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.state.api.OperatorIdentifier;
import org.apache.flink.state.api.OperatorTransformation;
import org.apache.flink.state.api.SavepointWriter;
import org.apache.flink.state.api.functions.KeyedStateBootstrapFunction;
import org.apache.flink.state.api.runtime.SavepointLoader;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.kafka.common.TopicPartition;

/**
 * Makes a savepoint from the journal and the stored decisions. It decides nothing, so it serves for
 * the history of any engine version, and it writes nothing to Kafka.
 */
public final class Rebuild {
  /**
   * A pool as rebuilt: up to the last journal entry whose decisions are all stored.
   *
   * @param decisionsLeftOut those that rested on entries which the journal has lost
   */
  public record Pool(
      String name,
      long journalOffset,
      long seq,
      int nodes,
      int unfinishedJobs,
      long decisionsLeftOut) {}

  private static final long TICK_SLACK_MS = 2000;

  private final Deployment deployment;
  private final NodeTracker tracker;

  /** For each operator's uid, its records as key, name and value. */
  private final Map<String, List<Tuple3<String, String, byte[]>>> state = new TreeMap<>();

  private Rebuild(Deployment deployment) {
    this.deployment = deployment;
    tracker =
        new NodeTracker(
            deployment.get(Deployment.HEARTBEAT_TIMEOUT_MS),
            Codec.WriterSchemas.NONE,
            report -> {});
  }

  /** No scheduler may be running on the topics, and {@code savepoint} must not exist. */
  public static List<Pool> into(Path savepoint, Deployment deployment, boolean fromSnapshots)
      throws IOException {
    return into(savepoint, deployment, fromSnapshots, tickDueMs(deployment));
  }

  /** For a caller that runs the broker itself, and so need not wait to see that no job runs. */
  static void intoAtOnce(Path savepoint, Deployment deployment) throws IOException {
    into(savepoint, deployment, true, 0);
  }

  private static List<Pool> into(
      Path savepoint, Deployment deployment, boolean fromSnapshots, long tickDueMs)
      throws IOException {
    Limits.check(!Files.exists(savepoint), savepoint + " exists already; name a new directory");
    Files.createDirectories(savepoint.toAbsolutePath().getParent());
    Rebuild rebuild = new Rebuild(deployment);
    Map<String, Long> ends = journalEnds(deployment);
    List<Pool> pools = new ArrayList<>();
    for (String pool : deployment.pools()) {
      pools.add(rebuild.replay(pool, ends.getOrDefault(pool, 0L), fromSnapshots));
    }
    rebuild.tracker.save(node -> rebuild.store(StateLayout.TRACKER, node));
    rebuild.write(savepoint);
    while (System.currentTimeMillis() < tickDueMs && ends.equals(journalEnds(deployment))) {
      LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
    }
    if (!ends.equals(journalEnds(deployment))) {
      Checkpoints.delete(savepoint);
      throw new BadInputException("the journal is still being written; stop the scheduler first");
    }
    return pools;
  }

  /** By when a scheduler that still runs will have written again, however idle its pools are. */
  private static long tickDueMs(Deployment deployment) {
    List<Long> duesMs = new ArrayList<>();
    try (var connection = new Connection(deployment);
        var reader = TopicReader.fromLast(deployment, deployment.topic(Topic.JOURNAL), 1)) {
      Codec<JournalEntry> codec = connection.codec(JournalEntry.class);
      reader.readToEnd(
          last ->
              duesMs.add(
                  Math.min(last.timestamp(), System.currentTimeMillis())
                      + codec.decode(last.value()).getPauseMs()
                      + TICK_SLACK_MS));
    } catch (BadInputException e) {
      // Reading the history says what is wrong with it.
    }
    return duesMs.stream().min(Comparator.naturalOrder()).orElse(0L);
  }

  /** By pool, the offset that its next entry will have. */
  static Map<String, Long> journalEnds(Deployment deployment) {
    String topic = deployment.topic(Topic.JOURNAL);
    try (TopicReader reader = TopicReader.fromStart(deployment, topic)) {
      Map<TopicPartition, Long> ends = reader.endOffsets();
      return deployment.pools().stream()
          .collect(
              Collectors.toMap(
                  pool -> pool,
                  pool ->
                      ends.getOrDefault(
                          new TopicPartition(topic, deployment.partition(pool)), 0L)));
    }
  }

  private Pool replay(String pool, long journalEnd, boolean fromSnapshots) throws IOException {
    History history =
        History.of(deployment, pool, History.END)
            .since(fromSnapshots ? History.END : Long.MIN_VALUE);
    Replayer replay = new Replayer(pool, history.start(pool));
    List<String> problems = history.read(replay).problems();
    if (!problems.isEmpty() && !deployment.get(Deployment.ACCEPT_DATA_LOSS)) {
      throw new BadInputException(
          "the history is not whole: "
              + problems.get(0)
              + ". Set accept-data-loss=on to rebuild from what there is");
    }
    Engine engine = replay.finish();
    new PoolRecords(Codec.WriterSchemas.NONE)
        .rebuild(engine, journalEnd, store(StateLayout.SCHEDULER, pool));
    StoredPool stored = engine.stored();
    Sequencer.rebuild(stored, store(StateLayout.SEQUENCER, pool));
    engine
        .nodes()
        .forEach(
            node ->
                tracker.rebuild(engine.storedNode(node).orElseThrow().report(), stored.timeMs()));
    var summary = requireNonNull(engine.statuses().summary().summary());
    return new Pool(
        pool,
        engine.offset(),
        engine.seq(),
        summary.nodes(),
        summary.unfinishedJobs(),
        replay.leftOut());
  }

  private Store store(String uid, String key) {
    return (name, value) ->
        state.computeIfAbsent(uid, unused -> new ArrayList<>()).add(Tuple3.of(key, name, value));
  }

  private void write(Path savepoint) throws IOException {
    Path scratch = Files.createTempDirectory("sluice-rebuild");
    // The writer passes its results between operators with Kryo, which needs the JDK opened.
    // These options have them handed over as they are, or in Java's own serialization.
    Map<String, String> options =
        Map.of(
            "pipeline.closure-cleaner-level",
            "NONE",
            "pipeline.object-reuse",
            "true",
            "pipeline.serialization-config",
            "[{%s: {type: kryo, kryo-type: default, class: %s}}]"
                .formatted(OperatorState.class.getName(), JavaSerializer.class.getName()));
    try (EmbeddedFlink flink = EmbeddedFlink.run(scratch, options, env -> define(env, savepoint))) {
      Optional<Throwable> failure = flink.end().join();
      if (failure.isPresent()) {
        throw new FlinkRuntimeException("Cannot write " + savepoint, failure.get());
      }
    } finally {
      Checkpoints.delete(scratch);
    }
    // The writer swallows its own tasks' failures, and then leaves their state out.
    long written =
        SavepointLoader.loadSavepointMetadata(savepoint.toAbsolutePath().toString())
            .getOperatorStates()
            .stream()
            .filter(operator -> operator.getNumberCollectedStates() > 0)
            .count();
    if (written != state.size()) {
      Checkpoints.delete(savepoint);
      throw new IOException("Flink could not write the state to " + savepoint);
    }
  }

  private void define(StreamExecutionEnvironment env, Path savepoint) {
    env.setRuntimeMode(RuntimeExecutionMode.BATCH);
    SavepointWriter writer = SavepointWriter.newSavepoint(env, StateLayout.MAX_PARALLELISM);
    state.forEach(
        (uid, records) ->
            writer.withOperator(
                OperatorIdentifier.forUid(uid),
                OperatorTransformation.bootstrapWith(
                        env.fromData(
                            records,
                            Types.TUPLE(
                                Types.STRING,
                                Types.STRING,
                                PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)))
                    .keyBy(record -> record.f0, Types.STRING)
                    .transform(new Put())));
    writer.write(savepoint.toAbsolutePath().toString());
  }

  private static final class Put
      extends KeyedStateBootstrapFunction<String, Tuple3<String, String, byte[]>> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Tuple3<String, String, byte[]> record, Context context)
        throws Exception {
      getRuntimeContext().getMapState(StateLayout.records()).put(record.f1, record.f2);
    }
  }
}
