package dev.sluice.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.client.Connection;
import dev.sluice.client.PlainJson;
import dev.sluice.client.TopicFormat;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.history.History;
import dev.sluice.local.EmbeddedKafka;
import dev.sluice.options.ConfigOptions;
import dev.sluice.schema.Cause;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.DeviceStatus;
import dev.sluice.schema.EntryKind;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobState;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.JournalEntry;
import dev.sluice.schema.LineStatus;
import dev.sluice.schema.NodeState;
import dev.sluice.schema.NodeStatus;
import dev.sluice.schema.Origin;
import dev.sluice.schema.PoolStatus;
import dev.sluice.schema.Rejected;
import dev.sluice.schema.Status;
import dev.sluice.schema.TeamStatus;
import dev.sluice.wire.TopicReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The client commands against a real broker, with the test in the scheduler's place. */
@Timeout(120)
class ClientCommandsIT {
  private record Run(int status, String out, String err) {}

  @TempDir static Path dir;
  private static EmbeddedKafka kafka;
  private static int deployments;

  private final Map<String, Long> answered = new HashMap<>();
  private Path config;
  private Connection connection;
  private long seq;

  @BeforeAll
  static void startKafka() {
    kafka = EmbeddedKafka.start(dir.resolve("kafka"), 0, Map.of());
  }

  @AfterAll
  static void stopKafka() {
    kafka.close();
  }

  @BeforeEach
  void createTopics() throws IOException {
    config =
        Files.writeString(
            dir.resolve("sluice.yaml"),
            "{bootstrap: '%s', prefix: d%d., team-topics: vision}"
                .formatted(kafka.bootstrap(), deployments++));
    connection = new Connection(new Deployment(ConfigOptions.read(config)));
    assertThat(run("topics --partitions 1").out()).contains("jobs.vision", "created");
  }

  @AfterEach
  void disconnect() {
    connection.close();
  }

  @Test
  void topicsRefusesAJournalThatExpires() {
    assertThat(run("topics check").status()).isZero();
    try (Admin admin = Admin.create(connection.deployment().kafka())) {
      Connection.get(
          admin.createTopics(List.of(new NewTopic("lossy.journal", 1, (short) 1))).all());
      // The broker hears of it a moment after the controller has answered.
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> admin.listTopics().names().get().contains("lossy.journal"));
    }
    Run run = run("topics --partitions 1 --set prefix=lossy.");
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).containsPattern("lossy.journal .*UNFIT.*retention.ms");
  }

  @Test
  void sendsAndTails() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("in.jsonl"),
            "\uFEFF{\"kind\":\"HOLD\",\"job\":\"é\"}\r\n\n{\"kind\":\"HOLD\",\"jbo\":\"b\"}\n");
    Run sent = run("send jobs " + file);
    assertThat(sent.status()).isEqualTo(2);
    assertThat(sent.err()).contains("line 3: unknown field 'jbo'", "sent 1 record before");
    assertThat(run("tail jobs --from-beginning").out().lines())
        .singleElement()
        .asString()
        .startsWith("{\"kind\":\"HOLD\",\"pool\":\"default\",\"job\":\"é\"");
    assertThat(run("send journal " + file).err()).contains("only the scheduler");

    LongStream.of(1, 2, 1, 2, 4, 3, 4)
        .forEach(n -> write(Topic.DECISIONS, "default", decision(n, 0)));
    assertThat(
            run("tail decisions --from-beginning")
                .out()
                .lines()
                .map(line -> PlainJson.read(line, Decision.class).getSeq()))
        .containsExactly(1L, 2L, 3L, 4L);
    assertThat(run("tail decisions --from-beginning --follow --max 2").out()).hasLineCount(2);
  }

  @Test
  void submitsAnArrayAndWaitsForIt() {
    write(job("sweep-1", JobState.SUCCEEDED), 1); // Of an earlier job with this id.
    var submit =
        start("submit --id sweep --team vision --array 0-2%2 --wait -- fit --seed={index}");
    List<JobEvent> events = answer("jobs.vision", JobEvent.class, 3, DecisionKind.ACCEPT);
    assertThat(events)
        .extracting(JobEvent::getJob)
        .containsExactly("sweep-0", "sweep-1", "sweep-2");
    var spec = events.get(1).getSpec();
    assertThat(List.of(spec.getGroup(), spec.getGroupLimit())).isEqualTo(List.of("sweep", 2));
    assertThat(spec.getLaunch().getCommand()).containsExactly("fit", "--seed=1");
    assertThat(spec.getLaunch().getEnvironment()).isEqualTo(Map.of("SLUICE_ARRAY_INDEX", "1"));
    write(job("sweep-0", JobState.SUCCEEDED), 9);
    write(job("sweep-2", JobState.SUCCEEDED), 9);
    write(job("sweep-1", JobState.FAILED).setExitCode(42).setReason("out of memory"), 9);
    assertThat(submit.join()).isEqualTo(new Run(42, "sweep\n", "sweep-1 failed: out of memory\n"));
  }

  @Test
  void submitSaysWhyItWasRefusedOrThatNobodyAnswered() {
    var refused = start("submit --id a");
    answer("jobs", JobEvent.class, 1, DecisionKind.REJECT);
    assertThat(refused.join()).isEqualTo(new Run(2, "", "a: refused: because\n"));

    try (TopicReader jobs = connection.fromNow(Topic.JOBS)) {
      var invalid = start("submit --id b --workers 0 --json");
      while (jobs.poll().isEmpty()) {
        assertThat(invalid).isNotDone();
      }
      Origin origin = new Origin(connection.deployment().topic(Topic.JOBS), "", 0, 1L);
      write(
          Topic.REJECTED,
          "b",
          Rejected.newBuilder().setOrigin(origin).setReason("workers is 0").build());
      assertThat(invalid.join().status()).isEqualTo(2);
      assertThat(invalid.join().out())
          .contains("\"verdict\":\"REFUSED\",\"reason\":\"workers is 0\"");
    }

    Run unanswered = run("submit --id c --timeout 200ms");
    assertThat(unanswered.status()).isEqualTo(1);
    assertThat(unanswered.err()).contains("No scheduler answered within 200ms");
  }

  @Test
  void sendsEachBrakeWithWhoAndWhy() {
    Map<String, String> requests =
        Map.of(
            "cancel j", "\"kind\":\"END\".*\"outcome\":\"CANCELLED\"",
            "hold j", "\"kind\":\"HOLD\"",
            "release j", "\"kind\":\"UNHOLD\"",
            "requeue j", "\"kind\":\"REQUEUE\"",
            "update j --time-limit 2s", "\"priority\":null,\"timeLimitMs\":2000",
            "configure --set policy=fifo --set kafka.client.id=secret --unset seed",
                "\"set\":\\{\"policy\":\"fifo\"},\"unset\":\\[\"seed\"]",
            "pause", "\"paused\":\"on\"",
            "resume", "\"paused\":\"off\"",
            "drain n --device x,y", "\"DRAIN\".*\"node\":\"n\",\"devices\":\\[\"x\",\"y\"]",
            "retire n", "\"RETIRE\".*\"node\":\"n\"");
    requests.forEach(
        (command, pattern) -> {
          boolean ofJob = command.contains(" j");
          TopicFormat format = TopicFormat.of(connection.deployment(), ofJob ? "jobs" : "control");
          var run = start(command + " --reason why");
          String sent =
              PlainJson.write(answer(format.name(), format.type(), 1, DecisionKind.ACCEPT).get(0));
          assertThat(sent)
              .containsPattern(pattern)
              .contains("\"sender\":\"" + RequestOptions.userName() + "\",\"reason\":\"why\"");
          assertThat(run.join())
              .isEqualTo(new Run(0, (ofJob ? "j" : "default") + ": accepted: because\n", ""));
        });
    assertThat(run("configure --set polcy=fifo").err()).contains("nearest: policy");
    assertThat(run("configure --set heartbeat-timeout=5s").err())
        .contains("belongs to the deployment");
  }

  @Test
  void showsStatus() throws IOException {
    var pool =
        PoolStatus.newBuilder()
            .setNodes(1)
            .setTotalMilli(2000)
            .setFreeMilli(500)
            .setSettings(Map.of("paused", "on"))
            .build();
    write(Topic.STATUS, "default/pool", status(1).setSummary(pool).build());
    var device =
        DeviceStatus.newBuilder().setUuid("gpu0").setModel("T4").setProblem("XID 79").build();
    write(
        Topic.STATUS,
        "default/node/n",
        status(1)
            .setNode(
                NodeStatus.newBuilder()
                    .setName("n")
                    .setState(NodeState.READY)
                    .setDevices(List.of(device))
                    .build())
            .build());
    write(
        Topic.STATUS,
        "default/team/t",
        status(1).setTeam(TeamStatus.newBuilder().setName("t").setHeldMilli(1500).build()).build());
    write(job("early", JobState.WAITING).setArrival(1).setReason("no \033[2Jroom"), 5);
    write(job("early", JobState.RUNNING), 4); // Repeated after a crash.
    write(job("urgent", JobState.WAITING).setArrival(2).setPriority(1).setUser("ada"), 5);
    write(
        Topic.STATUS,
        "default/line",
        status(5).setLine(new LineStatus(List.of(2L, 1L), List.of())).build());
    write(job("held", JobState.WAITING).setCause(Cause.HELD), 5);
    write(job("bag", JobState.RUNNING).setItems(200).setItemsDone(50).setLog("n:/logs/bag"), 5);
    for (int i = 0; i < 6; i++) {
      write(
          i % 4 == 0
              ? job("s-" + i, JobState.SUCCEEDED).setGroup("s")
              : job("s-" + i, JobState.FAILED).setGroup("s").setExitCode(3).setReason("bad seed"),
          5);
    }

    assertThat(run("status").out())
        .contains(
            "0.5 of 2 GPUs free",
            "PAUSED",
            "gpu0: XID 79",
            "50 of 200 items (25%)",
            "6 jobs: 2 succeeded, 4 failed")
        .containsPattern("urgent +waiting +1 .*\nearly +waiting +2 ")
        .doesNotContain("\033");
    assertThat(run("status s").out()).containsPattern("1-3,5 +failed +3 +bad seed");
    assertThat(run("status bag").out()).containsPattern("Log +n:/logs/bag");
    JsonNode json = new ObjectMapper().readTree(run("status --user ada --json").out());
    assertThat(json.get("jobs")).hasSize(1);
    assertThat(json.at("/jobs/0/place_in_line").asInt()).isEqualTo(1);
    assertThat(run("status nothing").status()).isEqualTo(2);
    assertThat(run("configure").out())
        .containsPattern("paused +on +off")
        .containsPattern("policy +tiresias");
  }

  @Test
  void exportsAHistoryAndReportsWhatIsWrongWithIt() throws IOException {
    for (int i = 0; i < 5; i++) {
      write(Topic.JOURNAL, "default", JournalEntry.newBuilder().setKind(EntryKind.TICK).build());
    }
    Decision unfinished = Decision.newBuilder(decision(4, 4)).setLast(false).build();
    List.of(
            decision(1, 1),
            decision(2, 2),
            decision(2, 2),
            decision(1, 1),
            decision(3, 3),
            unfinished)
        .forEach(each -> write(Topic.DECISIONS, "default", each));
    Path file = dir.resolve("history.avro");
    Run export = run("export --json " + file);
    assertThat(export.status()).as(export.err()).isZero();
    assertThat(export.out())
        .startsWith("{\"entries\":4,\"decisions\":3,\"undecided\":1,\"problems\":[],");
    List<String> order = new ArrayList<>();
    History.of(file, null, History.END)
        .read(r -> order.add((r.getEntry() == null ? "d" : "e") + r.getJournalOffset()));
    assertThat(order).containsExactly("e0", "e1", "d1", "e2", "d2", "e3", "d3");

    write(Topic.DECISIONS, "default", decision(2, 1));
    write(Topic.DECISIONS, "default", decision(6, 4));
    try (Admin admin = Admin.create(connection.deployment().kafka())) {
      var journal = new TopicPartition(connection.deployment().topic(Topic.JOURNAL), 0);
      Connection.get(admin.deleteRecords(Map.of(journal, RecordsToDelete.beforeOffset(1))).all());
    }
    Run damaged = run("export " + file);
    assertThat(damaged.status()).isEqualTo(1);
    assertThat(damaged.err())
        .contains(
            "offsets 0 to 0 are missing", "seq 2 is repeated with other bytes", "seq 5 is missing");
    assertThat(History.of(file, null, History.END).read(r -> {}).problems()).hasSize(3);
  }

  /** Waits for the next requests in a topic, and answers each. */
  private <T extends SpecificRecordBase> List<T> answer(
      String topic, Class<T> type, int count, DecisionKind kind) {
    String name = TopicFormat.of(connection.deployment(), topic).name();
    List<T> requests = new ArrayList<>();
    try (TopicReader reader = TopicReader.fromStart(connection.deployment(), name)) {
      while (requests.size() < count) {
        for (var record : reader.poll()) {
          if (record.offset() > answered.getOrDefault(name, -1L)) {
            answered.put(name, record.offset());
            requests.add(connection.codec(type).decode(record.value()));
            Origin origin = new Origin(name, "", record.partition(), record.offset());
            write(
                Topic.DECISIONS,
                "default",
                Decision.newBuilder(decision(++seq, 5))
                    .setKind(kind)
                    .setReason("because")
                    .setOrigin(origin)
                    .build());
          }
        }
      }
    }
    return requests;
  }

  private static Decision decision(long seq, long journalOffset) {
    return Decision.newBuilder()
        .setPool("default")
        .setSeq(seq)
        .setTimeMs(0)
        .setPoolTimeMs(0)
        .setJournalOffset(journalOffset)
        .setEngineVersion("1")
        .setKind(DecisionKind.WAIT)
        .setLast(true)
        .build();
  }

  private static JobStatus.Builder job(String id, JobState state) {
    return JobStatus.newBuilder().setId(id).setState(state);
  }

  private static Status.Builder status(long journalOffset) {
    return Status.newBuilder().setPool("default").setJournalOffset(journalOffset).setTimeMs(0);
  }

  private void write(JobStatus.Builder job, long journalOffset) {
    write(
        Topic.STATUS,
        "default/job/" + job.getId(),
        status(journalOffset).setJob(job.build()).build());
  }

  private void write(Topic topic, String key, SpecificRecordBase value) {
    Connection.get(connection.send(topic, key, value));
  }

  private CompletableFuture<Run> start(String command) {
    return CompletableFuture.supplyAsync(() -> run(command));
  }

  private Run run(String command) {
    List<String> words = new ArrayList<>(List.of(command.split(" ", -1)));
    words.add(1, "--config=" + config);
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Sluice.commandLine()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(words.toArray(String[]::new));
    return new Run(status, out.toString(), err.toString());
  }
}
