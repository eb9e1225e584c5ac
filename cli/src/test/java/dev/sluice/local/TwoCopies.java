package dev.sluice.local;

import dev.sluice.client.Topics;
import dev.sluice.config.Deployment;
import dev.sluice.fleet.Physics;
import dev.sluice.schema.DecisionKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Two copies of the job, each in a TaskManager of its own, and a pool of simulated nodes. */
final class TwoCopies implements AutoCloseable {
  final BrokerProcess broker;
  final FlinkProcesses flink;
  private final Path dir;

  Deployment deployment;
  LivePool pool;
  String firstJob;
  Process first;
  Process second;

  TwoCopies(Path dir) throws IOException {
    this.dir = dir;
    broker = new BrokerProcess(dir.resolve("kafka"), Jvms.SMALL, "broker.session.timeout.ms=3000");
    flink = new FlinkProcesses(dir.resolve("flink"), Jvms.SMALL, "heartbeat.timeout: 60s");
  }

  /** Returns once the nodes have joined. The settings are lines of YAML. */
  void start(int nodes, String settings) throws Exception {
    flink.startJobManager();
    first = flink.startTaskManager();
    deployment = new Deployment(Map.of("bootstrap", broker.bootstrap()));
    broker.awaitReady();
    new Topics(deployment).create(1, Optional.empty());
    run(1, settings);
    firstJob = flink.rest().runningJob();
    pool = new LivePool(deployment, "default", Physics.FREE);
    pool.plug(nodes, 8, Duration.ofSeconds(10));
    second = flink.startTaskManager();
    run(2, "second-copy: true\n" + settings);
    pool.await(DecisionKind.JOIN, nodes);
  }

  private void run(int copy, String settings) throws Exception {
    flink.rest().awaitValue("/overview", "/taskmanagers", "" + copy);
    flink.run(
        FlinkProcesses.JOB_JAR,
        Files.writeString(
            dir.resolve(copy + ".yaml"), "bootstrap: " + broker.bootstrap() + "\n" + settings));
  }

  @Override
  public void close() {
    try (broker;
        flink) {
      if (pool != null) {
        pool.close();
      }
    }
  }
}
