package dev.sluice.local;

import static dev.sluice.local.FlinkProcesses.JOB_JAR;
import static dev.sluice.schema.DecisionKind.ACCEPT;
import static dev.sluice.schema.DecisionKind.FINISH;
import static dev.sluice.schema.DecisionKind.FORCE;
import static dev.sluice.schema.DecisionKind.LOSE;
import static dev.sluice.schema.DecisionKind.PLACE;
import static dev.sluice.schema.DecisionKind.REJECT;
import static dev.sluice.schema.DecisionKind.REQUEUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.audit.Audit;
import dev.sluice.client.Topics;
import dev.sluice.cluster.OnStop;
import dev.sluice.command.Sluice;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.engine.Engine;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.Physics;
import dev.sluice.message.Decision.Answer;
import dev.sluice.options.ConfigOptions;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.JournalEntry;
import dev.sluice.schema.Outcome;
import dev.sluice.wire.Wire;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * The shaded jar on a cluster of separate processes, which meets one disaster after another while
 * jobs come and go.
 */
@Timeout(900)
@SuppressWarnings("NullAway.Init") // The story sets its fields as it starts.
@Tag("slow")
class CrashIT {
  /** With three brokers and a standby JobManager, which is too much for every build. */
  private static final boolean REPLICATED = Boolean.getBoolean("replicated");

  private static final String SECRET = "not-for-logs";
  private static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(8);
  private static final Duration OUTAGE = HEARTBEAT_TIMEOUT.plusSeconds(1);
  private static final Physics PHYSICS = new Physics(0, 100, 100);

  /** Runs from the first disaster to the last. */
  private static final String RESIDENT = "resident";

  /** Keeps the logs of a failure. */
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path dir;

  private final long startNanos = System.nanoTime();
  private FlinkProcesses flink;
  private FlinkRest rest;
  private Path config;
  private Traffic traffic;
  private List<LivePool> pools;
  private String job;

  @Test
  void losesNothingAndKillsNothing() throws Exception {
    try (var broker =
            new Brokers(
                dir.resolve("kafka"),
                REPLICATED ? 3 : 1,
                // One broker alone must flush every write.
                "log.flush.interval.messages=" + (REPLICATED ? Long.MAX_VALUE : 1),
                // A broker that comes back waits this long for its former self to be given up.
                "broker.session.timeout.ms=" + (REPLICATED ? 9000 : 3000));
        var cluster =
            new FlinkProcesses(
                dir.resolve("flink"),
                Jvms.SMALL,
                "taskmanager.numberOfTaskSlots: 4",
                // Tasks go on for this long without their JobManager.
                "heartbeat.timeout: " + (REPLICATED ? "30s" : "6s"))) {
      flink = cluster;
      rest = flink.rest();
      if (REPLICATED) {
        flink.startZooKeeper();
      }
      Process jobManager = flink.startJobManager();
      Process taskManager = flink.startTaskManager();
      Deployment deployment = deploy(broker);
      try (var watcher = new Traffic(deployment);
          var a = new LivePool(deployment, "a", PHYSICS);
          var b = new LivePool(deployment, "b", PHYSICS)) {
        traffic = watcher;
        pools = List.of(a, b);
        start();

        killTheTaskManager(taskManager);
        sluice("configure", "--pool=a", "--set=policy=elastic-tiresias");
        startASecondCopy();
        if (REPLICATED) {
          failOver(jobManager);
          killTheLeader(broker, deployment.topic(Topic.JOURNAL));
          killTheLeader(broker, deployment.topic(Topic.DECISIONS));
        } else {
          killTheJobManager(jobManager);
          killTheBroker(broker.leader(deployment.topic(Topic.JOURNAL)));
        }
        Path nextJar = NextVersion.addTo(JOB_JAR, dir.resolve("next.jar"));
        upgradeAndRescale(nextJar);
        loseTheCheckpoints(nextJar);
        rollBack();

        assertEveryJobRanToItsEnd();
        assertTheAuditIsClean();
        var shown = new ObjectMapper().readTree(sluice("configure", "--pool=a", "--json"));
        assertThat(shown.at("/settings/policy").asText()).isEqualTo("elastic-tiresias");
        assertNoSecretShows();
      }
    }
  }

  /** Nothing but the heartbeat timeout stands between a node that seems silent and its loss. */
  private Deployment deploy(Brokers broker) throws IOException {
    config =
        Files.writeString(
            dir.resolve("sluice.yaml"),
            """
            bootstrap: "%s"
            pools: [a, b]
            heartbeat-timeout: %ds
            node.loss-delay: 0s
            node.mass-silence: 1
            min-run-time: 1s
            resize-interval: 1s
            teams.vision.guarantee: 32
            teams.speech.guarantee: 32
            kafka.ssl.key.password: %s
            flink.execution.checkpointing.interval: 3 s
            """
                .formatted(broker.bootstrap(), HEARTBEAT_TIMEOUT.toSeconds(), SECRET));
    Deployment deployment = new Deployment(ConfigOptions.read(config));
    broker.awaitReady();
    new Topics(deployment).create(3, Optional.of(broker.size()));
    return deployment;
  }

  private void start() throws Exception {
    rest.awaitValue("/overview", "/taskmanagers", "1");
    job = flink.run(JOB_JAR, config, "-p", "2");
    for (LivePool pool : pools) {
      pool.plug(20, 8, Duration.ofSeconds(2));
      pool.submit(RESIDENT, JobBuilder.workers(6).each(4).onStop(OnStop.NEVER));
    }
    pools.forEach(pool -> pool.await(PLACE, RESIDENT));
    pools.forEach(pool -> pool.arrivals(2, number -> pool.submit("j" + number, job(number))));
    awaitService("start");
  }

  private static JobBuilder job(int number) {
    JobBuilder job =
        switch (number % 5) {
          case 0 -> JobBuilder.workers(3).each(2);
          case 1 -> JobBuilder.share(300, 1000);
          case 2 -> JobBuilder.workers(2).between(1, 4).scaling(0.8);
          case 3 -> JobBuilder.workers(2).between(1, 2).bag(4, 1);
          default -> JobBuilder.gpus(4);
        };
    return job.team(number % 2 == 0 ? "vision" : "speech").takesMs(300 + number % 7 * 200L);
  }

  private void killTheTaskManager(Process victim) throws Exception {
    flink.startTaskManager();
    rest.awaitValue("/overview", "/taskmanagers", "2");
    rest.awaitCheckpoint(job);
    awaitService("checkpoint");
    Jvms.kill(victim);
    awaitService("task-manager-killed");
    assertThat(rest.get(job + "/checkpoints").at("/counts/restored").asInt()).isPositive();
  }

  /** It has no state, so it decides the whole journal again while the first goes on. */
  private void startASecondCopy() throws Exception {
    int repeats = traffic.repeats();
    String copy = flink.run(JOB_JAR, config, "-p", "1");
    int decisions = traffic.decisions().size();
    pools.get(0).await("the copy's decisions", () -> traffic.repeats() >= repeats + decisions);
    awaitService("two-copies");
    assertThat(rest.get("/overview").path("jobs-running").asInt()).isEqualTo(2);
    rest.cancel(copy);
  }

  /** This cluster has no high availability, so the job is started from its last checkpoint. */
  private void killTheJobManager(Process victim) throws Exception {
    Jvms.kill(victim);
    flink.startJobManager();
    rest.awaitValue("/overview", "/taskmanagers", "1");
    awaitOutage();
    Path checkpoint = flink.checkpoints().latest().orElseThrow();
    job = flink.run(JOB_JAR, config, "-p", "2", "-s", checkpoint.toString());
    awaitService("job-manager-killed");
  }

  private void killTheBroker(BrokerProcess broker) throws IOException {
    broker.kill();
    awaitOutage();
    broker.restart();
    awaitService("broker-killed");
  }

  private void failOver(Process leader) throws Exception {
    rest = flink.startStandbyJobManager();
    rest.awaitValue(job + "/status", "/status", "RUNNING");
    Jvms.kill(leader);
    rest.awaitValue(job + "/checkpoints", "/counts/restored", "1");
    rest.awaitCheckpoint(job);
    awaitService("job-manager-failed-over");
  }

  /** Decisions must go on before it is back. */
  private void killTheLeader(Brokers brokers, String topic) throws IOException {
    BrokerProcess leader = brokers.leader(topic);
    leader.kill();
    awaitService(topic + "-leader-killed");
    leader.restart();
  }

  private void upgradeAndRescale(Path nextJar) throws Exception {
    runNextVersion(nextJar, rest.stopWithSavepoint(job));
    awaitService("upgraded");
  }

  /** A cancellation can cut a round in half, which only the same version can complete. */
  private void loseTheCheckpoints(Path nextJar) throws Exception {
    rest.cancel(job);
    Checkpoints.delete(flink.checkpoints().directory());
    String savepoint = rebuild("rebuilt");
    awaitOutage();
    runNextVersion(nextJar, savepoint);
    awaitService("rebuilt");
  }

  private void rollBack() throws Exception {
    rest.stopWithSavepoint(job);
    job = flink.run(JOB_JAR, config, "-p", "2", "-s", rebuild("rolled-back"));
    awaitService("rolled-back");
  }

  private void runNextVersion(Path jar, String savepoint) throws Exception {
    job = flink.run(jar, config, "-c", NextVersion.class.getName(), "-p", "1", "-s", savepoint);
  }

  private String rebuild(String name) {
    String savepoint = dir.resolve(name).toString();
    sluice("rebuild", savepoint);
    return savepoint;
  }

  private void assertEveryJobRanToItsEnd() {
    pools.forEach(LivePool::stopArrivals);
    for (LivePool pool : pools) {
      pool.await(FINISH, pool.submitted().size() - 1);
      assertThat(pool.decided(ACCEPT)).containsExactlyInAnyOrderElementsOf(pool.submitted());
      assertThat(pool.decided(FINISH)).doesNotHaveDuplicates().doesNotContain(RESIDENT);
      assertThat(pool.decided(PLACE)).containsOnlyOnce(RESIDENT);
    }
    List<Decision> decisions = traffic.decisions();
    Set<DecisionKind> harm = Set.of(LOSE, REQUEUE, FORCE, REJECT);
    assertThat(decisions).filteredOn(decision -> harm.contains(decision.getKind())).isEmpty();
    assertThat(decisions)
        .filteredOn(decision -> decision.getKind() == FINISH)
        .map(Decision::getOutcome)
        .containsOnly(Outcome.SUCCEEDED);
  }

  private void assertTheAuditIsClean() throws IOException {
    Audit audit = traffic.assertSound();
    for (String pool : List.of("a", "b")) {
      List<Audit.Stretch> stretches =
          audit.stretches().stream().filter(stretch -> stretch.pool().equals(pool)).toList();
      var own = tuple(Engine.VERSION, true);
      var next = tuple(NextVersion.VERSION, false);
      assertThat(stretches)
          .map(Audit.Stretch::engineVersion, Audit.Stretch::derived)
          .startsWith(own, next)
          .endsWith(own)
          .containsOnly(own, next);
      // Of the entries that the next version left unread, this one takes over only the requests.
      List<Long> answered =
          traffic.decisions().stream()
              .filter(decision -> decision.getPool().equals(pool))
              .filter(decision -> Wire.fromAvro(decision).decision() instanceof Answer)
              .map(Decision::getJournalOffset)
              .toList();
      assertThat(stretches.subList(1, stretches.size() - 1))
          .filteredOn(Audit.Stretch::derived)
          .allSatisfy(
              stretch ->
                  assertThat(LongStream.rangeClosed(stretch.fromOffset(), stretch.toOffset()))
                      .isSubsetOf(answered));
    }
    log(audit.decisions() + " decisions audited, and " + traffic.repeats() + " repeats compared");
  }

  private void assertNoSecretShows() throws Exception {
    assertThat(rest.get(job + "/config") + " " + rest.get(job))
        .contains("sluice")
        .doesNotContain(SECRET);
    assertThat(traffic.all(Topic.JOURNAL, JournalEntry.class).toString()).doesNotContain(SECRET);
    assertThat(flink.logs().lines().filter(line -> line.contains("ssl.key.password")))
        .isNotEmpty()
        .noneMatch(line -> line.contains(SECRET));
  }

  /** Until a job that is submitted now has run to its end, in each pool. */
  private void awaitService(String id) {
    pools.forEach(pool -> pool.submit(id, JobBuilder.gpus(1).priority(1).takesMs(200)));
    pools.forEach(pool -> pool.await(FINISH, id));
    log(id);
  }

  /** Until nothing has been decided for longer than a node may be silent. */
  private void awaitOutage() {
    pools.forEach(pool -> pool.await("an outage", () -> pool.quiet().compareTo(OUTAGE) > 0));
  }

  private String sluice(String... words) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        Sluice.commandLine()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(
                Stream.concat(Stream.of(words), Stream.of("--config=" + config))
                    .toArray(String[]::new));
    assertThat(status).as("%s: %s%s", words[0], out, err).isZero();
    return out.toString();
  }

  private void log(String event) {
    System.err.println(
        Duration.ofNanos(System.nanoTime() - startNanos).toSeconds() + " s: " + event);
  }
}
