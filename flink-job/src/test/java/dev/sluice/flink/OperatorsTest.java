package dev.sluice.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.cluster.NodeReport;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.engine.Engine;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.intake.Format;
import dev.sluice.intake.PoolRecords;
import dev.sluice.intake.Samples;
import dev.sluice.message.Entry;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Origin;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.Status;
import dev.sluice.wire.Codec;
import dev.sluice.wire.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Each operator goes on from its snapshot, at the same parallelism or another. */
class OperatorsTest {
  static final List<Arguments> RESCALINGS =
      List.of(Arguments.of(1, 1), Arguments.of(1, 3), Arguments.of(3, 2));

  /** Names of pools or nodes. */
  private static final List<String> KEYS = List.of("a", "b", "c", "d", "e", "f");

  private final Format<Entry, ?> entries = Format.ofEntries(Codec.WriterSchemas.NONE);

  /** Where the tracker's probes go. Nothing else here needs a broker. */
  private ServerSocket deaf;

  private Deployment deployment;
  private String journal;

  @BeforeEach
  void deploy() throws IOException {
    deaf = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    deployment =
        new Deployment(
            Map.of(
                "bootstrap",
                "127.0.0.1:" + deaf.getLocalPort(),
                "kafka.request.timeout.ms",
                "100",
                "pools",
                String.join(",", KEYS)));
    journal = deployment.topic(Topic.JOURNAL);
  }

  @AfterEach
  void close() throws IOException {
    deaf.close();
  }

  @ParameterizedTest(name = "from {0} to {1}")
  @FieldSource("RESCALINGS")
  void theSequencerStartsEachPoolOnceAndChainsItsRequests(int before, int after) throws Exception {
    Subtasks.Snapshot snapshot;
    try (var first = new Subtasks(this::sequencer, before, null)) {
      for (String pool : KEYS) {
        first.send(request(pool, 7));
      }
      snapshot = first.snapshot();
    }
    try (var second = new Subtasks(this::sequencer, after, snapshot)) {
      assertThat(second.take(journal))
          .allMatch(record -> entries.decode(record.value) instanceof Entry.Start)
          .allMatch(record -> record.partition == deployment.partition(record.key))
          .map(record -> record.key)
          .containsExactlyInAnyOrderElementsOf(KEYS);
      for (String pool : KEYS) {
        second.send(request(pool, 7));
        second.send(request(pool, 9));

        assertThat(second.take(journal))
            .map(record -> entries.decode(record.value))
            .filteredOn(entry -> !(entry instanceof Entry.Tick))
            .map(Entry.Job.class::cast)
            .map(job -> job.origin().offset(), Entry.Job::previousOffset)
            .containsExactly(tuple(9L, 7L));
      }
    }
  }

  @Test
  void theSequencerStopsAtAPoolThatWasRemoved() throws Exception {
    try (var subtasks = new Subtasks(this::sequencer, 1, null)) {
      assertThatThrownBy(() -> subtasks.send(request("gone", 0)))
          .hasStackTraceContaining("Pools can only be appended");
    }
  }

  @ParameterizedTest(name = "from {0} to {1}")
  @FieldSource("RESCALINGS")
  void theTrackerRemembersItsNodesAndNoticesTheirSilence(int before, int after) throws Exception {
    Supplier<WriteBehindOperator> tracker =
        () -> new TrackerOperator(deployment, (unused, pool) -> List.of());
    long timeoutMs = deployment.get(Deployment.HEARTBEAT_TIMEOUT_MS);
    Subtasks.Snapshot snapshot;
    try (var first = new Subtasks(tracker, before, null)) {
      for (String node : KEYS) {
        first.send(beat(node, 1, 0));
      }
      assertThat(first.take(journal)).hasSameSizeAs(KEYS);
      snapshot = first.snapshot();
    }
    try (var second = new Subtasks(tracker, after, snapshot)) {
      for (long timeMs = 500; timeMs < 3 * timeoutMs; timeMs += 500) {
        second.send(beat("a", timeMs, timeMs));
        second.watermark(timeMs);
      }

      assertThat(second.take(journal))
          .map(record -> ((Entry.Node) entries.decode(record.value)).report())
          .filteredOn(NodeReport::silent)
          .as("all but the node that went on beating")
          .map(report -> report.heartbeat().node())
          .containsExactlyInAnyOrderElementsOf(KEYS.subList(1, KEYS.size()));
    }
  }

  @ParameterizedTest(name = "from {0} to {1}")
  @FieldSource("RESCALINGS")
  void theSchedulerDecidesAsIfItHadNeverStopped(int before, int after) throws Exception {
    List<Entry> all = journal();
    Subtasks.Snapshot snapshot;
    List<Decision> unbroken;
    try (var first = new Subtasks(this::scheduler, before, emptyPools())) {
      decide(first, all.subList(0, all.size() / 2));
      snapshot = first.snapshot();
      unbroken = decide(first, all);
    }

    try (var second = new Subtasks(this::scheduler, after, snapshot)) {
      assertThat(decide(second, all)).isEqualTo(unbroken);
    }
    assertThat(unbroken)
        .filteredOn(decision -> decision.getKind() == DecisionKind.PLACE)
        .map(Decision::getPool)
        .as("the second job of each pool takes the device that is left")
        .isEqualTo(KEYS);
  }

  @Test
  void theSchedulerWritesItsStatusesBeforeASnapshotForgetsThem() throws Exception {
    try (var subtasks = new Subtasks(this::scheduler, 1, emptyPools())) {
      decide(subtasks, journal());
      subtasks.snapshot();

      var statuses = new Codec<>(Status.class, Codec.WriterSchemas.NONE);
      assertThat(subtasks.take(deployment.topic(Topic.STATUS)))
          .filteredOn(record -> record.key.startsWith("a/job/"))
          .map(record -> statuses.decode(record.value).getJob().getId())
          .containsExactlyInAnyOrder("j0", "j1", "j2");
    }
  }

  @ParameterizedTest(name = "after {0} jobs")
  @CsvSource({"3, true", "2000, false"})
  void statusesWaitForTheEndOfABurst(int jobs, boolean writtenAtOnce) throws Exception {
    String status = deployment.topic(Topic.STATUS);
    List<Entry> all = journal();
    IntStream.range(3, jobs).forEach(i -> all.add(submit(i, i - 1)));
    try (var subtasks = new Subtasks(this::scheduler, 1, emptyPools())) {
      decide(subtasks, all);
      subtasks.time(200);
      assertThat(subtasks.take(status).isEmpty()).isNotEqualTo(writtenAtOnce);
      subtasks.time(300);
      assertThat(subtasks.take(status).isEmpty()).isEqualTo(writtenAtOnce);
    }
  }

  @Test
  void aCopyThatLagsWritesNoStatusAndStillOwesThemAfterARestore() throws Exception {
    Subtasks.Snapshot snapshot;
    try (var lagging = new Subtasks(() -> scheduler(true), 1, emptyPools())) {
      decide(lagging, journal());
      snapshot = lagging.snapshot();
      assertThat(lagging.take(deployment.topic(Topic.STATUS))).isEmpty();
    }
    try (var level = new Subtasks(this::scheduler, 1, snapshot)) {
      level.snapshot();
      assertThat(level.take(deployment.topic(Topic.STATUS)))
          .map(record -> record.key)
          .contains("a/job/j0", "a/job/j2", "a/node/n", "a/pool");
    }
  }

  private WriteBehindOperator sequencer() {
    return new SequencerOperator(deployment, Engine.VERSION);
  }

  private WriteBehindOperator scheduler() {
    return scheduler(false);
  }

  private WriteBehindOperator scheduler(boolean lags) {
    return new SchedulerOperator(deployment, Engine.VERSION, (unused, pool) -> new OtherCopy(lags));
  }

  private record OtherCopy(boolean isAhead) implements Peers {
    @Override
    public boolean mayBeAhead(long seq, long entryTimeMs) {
      return isAhead;
    }

    @Override
    public long highestSeq() {
      return 0;
    }

    @Override
    public long disagreements() {
      return 0;
    }

    @Override
    public void close() {}
  }

  /** Three jobs for a node of two devices. The first half ends with one of them placed. */
  private List<Entry> journal() throws Exception {
    List<Entry> all = new ArrayList<>();
    try (var sequencer = new Subtasks(this::sequencer, 1, null)) {
      all.add(entries.decode(sequencer.take(journal).get(0).value));
    }
    all.add(new Entry.Node(new NodeReport(Samples.heartbeat("n", 1, 0), false, false, List.of())));
    for (int i = 0; i < 3; i++) {
      all.add(submit(i, i - 1));
      all.add(new Entry.Tick());
    }
    return all;
  }

  /** Gives every pool this journal from its start, as a source that is behind would. */
  private List<Decision> decide(Subtasks subtasks, List<Entry> all) throws Exception {
    var codec = new Codec<>(Decision.class, Codec.WriterSchemas.NONE);
    List<Decision> decisions = new ArrayList<>();
    for (String pool : KEYS) {
      for (int offset = 0; offset < all.size(); offset++) {
        byte[] value = entries.encode(all.get(offset));
        subtasks.send(
            Envelope.of(journal, deployment.partition(pool), pool, value)
                .at(offset, offset * 1000L));
      }
      subtasks
          .take(deployment.topic(Topic.DECISIONS))
          .forEach(record -> decisions.add(codec.decode(record.value)));
    }
    return decisions;
  }

  /** With no state at all, the scheduler would ask the broker where the journal ends. */
  private Subtasks.Snapshot emptyPools() throws Exception {
    try (var subtasks = new Subtasks(() -> new EmptyPools(deployment), 1, null)) {
      return subtasks.snapshot();
    }
  }

  private static final class EmptyPools extends WriteBehindOperator {
    private static final long serialVersionUID = 1L;

    EmptyPools(Deployment deployment) {
      super(deployment);
    }

    @Override
    public void processElement(StreamRecord<Envelope> element) {}

    @Override
    void save() {
      ownPools().forEach(pool -> PoolRecords.fresh(0).forEach(store(pool)::put));
    }
  }

  private Envelope request(String pool, long offset) {
    return Envelope.of(deployment.topic(Topic.JOBS), 0, pool, entries.encode(submit(offset, -1)));
  }

  private static Entry submit(long offset, long previous) {
    var event = new JobEvent.Submit("j" + offset, "", JobBuilder.gpus(1).build());
    return new Entry.Job(new Origin("sluice.jobs", "id", 0, offset), previous, "", event);
  }

  private Envelope beat(String node, long counter, long timeMs) {
    var codec = new Codec<>(dev.sluice.schema.Heartbeat.class, Codec.WriterSchemas.NONE);
    byte[] value = codec.encode(Wire.HEARTBEAT.toAvro(Samples.heartbeat(node, counter, 0)));
    return Envelope.of(deployment.topic(Topic.HEARTBEATS), 0, node, value).at(counter, timeMs);
  }
}
