package dev.sluice.agent;

import static java.util.stream.Collectors.toSet;

import dev.sluice.agent.device.Gpu;
import dev.sluice.agent.device.GpuProcess;
import dev.sluice.agent.device.Inventory;
import dev.sluice.agent.health.Condition;
import dev.sluice.agent.health.DiskSpace;
import dev.sluice.agent.host.Bell;
import dev.sluice.agent.host.Text;
import dev.sluice.agent.launch.WorkerKey;
import dev.sluice.agent.output.Outbox;
import dev.sluice.agent.output.Shipper;
import dev.sluice.agent.ssh.Visits;
import dev.sluice.agent.worker.Owner;
import dev.sluice.agent.worker.Site;
import dev.sluice.agent.worker.Workers;
import dev.sluice.client.Connection;
import dev.sluice.config.Deployment;
import dev.sluice.config.Spans;
import dev.sluice.config.Topic;
import dev.sluice.schema.Device;
import dev.sluice.schema.GpuUsage;
import dev.sluice.schema.Heartbeat;
import dev.sluice.schema.Reading;
import dev.sluice.schema.WorkerReport;
import dev.sluice.schema.WorkerState;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a node. One thread looks after the workers. Each thing that can block (Kafka, the GPUs'
 * driver, the health check) has a thread of its own, so that none holds up the workers or the
 * heartbeats.
 */
public final class Agent {
  /**
   * How a node is set up.
   *
   * @param node what every heartbeat says of the machine
   * @param home where state and logs are kept
   * @param machineId the operator's name for this machine; empty to derive one
   * @param gpuProcesses asks the driver what runs on the devices
   */
  record Config(
      Heartbeat node,
      Path home,
      String machineId,
      Inventory inventory,
      Supplier<Optional<List<GpuProcess>>> gpuProcesses,
      Site site,
      Upkeep upkeep,
      OptionalInt sshPort,
      long intervalMs) {}

  /**
   * How the node is kept fit.
   *
   * @param shippedLogBytes how much of each worker's output goes to Kafka
   * @param allLogsBytes the most that all logs together take on the node
   */
  record Upkeep(
      long healthIntervalMs,
      long leastFreeMib,
      long shippedLogBytes,
      long allLogsBytes,
      long keepLogsMs) {}

  /** What the workers' thread shows to the others. */
  private record State(
      Workers.Identity identity,
      String installation,
      boolean standsBack,
      List<Device> devices,
      List<WorkerReport> workers,
      Condition condition) {

    /** Whether it tells more than that workers were heard of or have begun, which frees nothing. */
    boolean isUrgentAfter(State before) {
      return identity.incarnation() != before.identity.incarnation()
          || !installation.equals(before.installation)
          || !devices.equals(before.devices)
          || !condition.equals(before.condition)
          || !before.ends().containsAll(ends());
    }

    private Set<WorkerReport> ends() {
      return workers.stream()
          .filter(w -> w.getState() != WorkerState.STARTING && w.getState() != WorkerState.RUNNING)
          .collect(toSet());
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

  private static final long STEP_MS = 50;

  /**
   * How long news that is not urgent waits for some that is. A short job then costs one heartbeat.
   */
  private static final long LINGER_MS = 100;

  private static final long LOOK_AROUND_MS = 1000;
  private static final long TRIM_LOGS_MS = 30_000;

  /** Beyond this many workers their texts could make a heartbeat too large to send. */
  private static final int MOST_WORKERS_WITH_TEXT = 256;

  private final Config config;
  private final Deployment deployment;
  private final Seat seat;
  private final Workers workers;
  private final Standing standing;
  private final DiskSpace disk;
  private final Visits visits;
  private final Shipper shipper;
  private final Queue<Inbox.News> inbox = new ConcurrentLinkedQueue<>();
  private final AtomicReference<List<GpuProcess>> measured = new AtomicReference<>();
  private final Bell news = new Bell();
  private final CompletableFuture<Void> bug = new CompletableFuture<>();
  private volatile State state;
  private volatile List<Outbox> outboxes = List.of();
  private volatile List<String> setupWarnings = List.of();
  private long counter;
  private long tellAtMs = Long.MIN_VALUE;

  private Agent(Config config, Deployment deployment, Seat seat, Owner owner) throws IOException {
    this.config = config;
    this.deployment = deployment;
    this.seat = seat;
    workers = new Workers(config.home(), config.node().getNode(), owner, config.site());
    standing =
        new Standing(
            workers, new Installation(config.home(), config.machineId(), workers.isAnyRunning()));
    disk = new DiskSpace(config.home(), config.upkeep().leastFreeMib());
    shipper =
        new Shipper(
            new Outbox.Sender(
                config.node().getPool(),
                config.node().getNode(),
                config.upkeep().shippedLogBytes()),
            () -> outboxes);
    visits = new Visits(config.site().launcher());
    config
        .sshPort()
        .ifPresent(
            port ->
                visits.open(config.node().getAddress(), port, config.home().resolve("host-key")));
    workers.step(nowMs(), Long.MIN_VALUE);
    outboxes = workers.outboxes();
    lookAround();
    state = state();
  }

  /**
   * Until the process ends. Workers are left running, for the next agent to adopt. The caller must
   * hold the lock of the home directory.
   */
  static void run(Config config, Deployment deployment) throws IOException, InterruptedException {
    Heartbeat node = config.node();
    // Before Kafka is waited for, since it refuses a wrong directory.
    Workers.stored(config.home(), node.getNode());
    String id = clusterId(deployment);
    String prefix = deployment.get(Deployment.PREFIX);
    var owner =
        new Owner(
            Text.digest(id, prefix),
            node.getPool(),
            Text.digest(id, prefix, node.getPool(), node.getNode(), config.machineId()));
    try (Seat seat = Seat.take(Seat.SHARED, owner.mark(), node.getNode())) {
      new Agent(config, deployment, seat, owner).serve();
    }
  }

  public static long nowMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  /** One cluster has many addresses, and one address may come to serve another cluster. */
  private static String clusterId(Deployment deployment) throws InterruptedException {
    var id = new AtomicReference<>("");
    Chore.untilDone(
        "reach Kafka",
        () -> {
          try (Admin admin = Admin.create(deployment.kafka())) {
            var options = new DescribeClusterOptions().timeoutMs(15_000);
            id.set(Connection.get(admin.describeCluster(options).clusterId()));
          }
        });
    return String.valueOf(id.get());
  }

  private void serve() throws IOException, InterruptedException {
    String pool = config.node().getPool();
    String node = config.node().getNode();
    LOG.info(
        "Node {} has {} devices and {} workers; its state is in {}",
        node,
        state.devices().size(),
        state.workers().size(),
        config.home());
    state.condition().logChangesSince(Condition.WELL);
    Upkeep upkeep = config.upkeep();
    var reader =
        new Inbox(
            deployment, pool + "/" + node, () -> state.identity().appliedSeq(), this::receive);

    start("read assignments", reader, 0);
    start("send heartbeats", new Link(deployment, this::beat), 0);
    start("report the GPUs' usage", new Link(deployment, this::measure), config.intervalMs());
    start("send output", new Link(deployment, shipper::once), 0);
    start("check the node's health", config.site().health()::atInterval, upkeep.healthIntervalMs());
    start("look at the machine", this::lookAround, LOOK_AROUND_MS);
    start("delete old logs", this::trimLogs, TRIM_LOGS_MS);
    while (!bug.isDone()) {
      step(reader.informedMs());
      workers.await(STEP_MS);
    }
    bug.join();
  }

  private void start(String what, Chore chore, long pauseMs) {
    Chore.repeat(what, chore, pauseMs, bug::completeExceptionally);
  }

  private void receive(Inbox.News read) {
    inbox.add(read);
    workers.wake();
  }

  private void step(long informedMs) throws IOException {
    for (Inbox.News each = inbox.poll(); each != null; each = inbox.poll()) {
      standing.hear(each, nowMs());
    }
    outboxes = workers.outboxes();
    List<GpuProcess> processes = measured.getAndSet(null);
    if (processes != null) {
      workers.measure(processes, nowMs());
    }
    workers.step(nowMs(), informedMs);
    for (WorkerKey deserted : visits.tend(workers.visitable(), nowMs())) {
      workers.hangUp(deserted);
    }
    State next = state();
    if (!next.equals(state)) {
      next.condition().logChangesSince(state.condition());
      tellAtMs = Math.min(tellAtMs, nowMs() + (next.isUrgentAfter(state) ? 0 : LINGER_MS));
      state = next;
    }
    if (nowMs() >= tellAtMs) {
      tellAtMs = Spans.NEVER;
      news.ring();
    }
    if (outboxes.stream().anyMatch(Outbox::isOverdue)) {
      shipper.hurry();
    }
  }

  private State state() {
    Inventory inventory = config.inventory();
    List<String> problems =
        Stream.of(inventory.problem(), disk.problem(), config.site().health().problem())
            .flatMap(Optional::stream)
            .toList();
    List<String> warnings =
        Stream.concat(setupWarnings.stream(), workers.warnings().stream()).toList();
    return new State(
        workers.identity(),
        standing.installation(),
        standing.standsBack(),
        inventory.devices(),
        workers.reports(),
        Condition.of(problems, warnings));
  }

  private void lookAround() throws IOException {
    disk.look();
    List<String> warnings = new ArrayList<>(config.site().launcher().warnings());
    seat.keep().ifPresent(clash -> warnings.add(0, clash));
    config.inventory().warning().ifPresent(warnings::add);
    visits.warning().ifPresent(warnings::add);
    setupWarnings = warnings;
  }

  private void beat(Connection connection) throws InterruptedException {
    news.await(config.intervalMs());
    State now = state;
    Heartbeat heartbeat =
        Heartbeat.newBuilder(config.node())
            .setIncarnation(now.identity().incarnation())
            .setInstallation(now.installation())
            .setFeatures(
                Stream.concat(
                        config.site().launcher().features().stream(), visits.features().stream())
                    .toList())
            .setCounter(++counter)
            .setAppliedSeq(now.identity().appliedSeq())
            .setProblem(now.condition().problem())
            .setWarnings(now.condition().warnings())
            .setDevices(now.devices())
            .setWorkers(
                now.workers().size() <= MOST_WORKERS_WITH_TEXT
                    ? now.workers()
                    : now.workers().stream()
                        .map(full -> WorkerReport.newBuilder(full).setLog("").setDetail("").build())
                        .toList())
            .build();
    try {
      Connection.get(connection.send(Topic.HEARTBEATS, heartbeat.getNode(), heartbeat));
    } catch (RuntimeException e) {
      news.ring();
      throw e;
    }
  }

  private void measure(Connection connection) throws IOException {
    List<Reading> readings = config.inventory().refresh(System.currentTimeMillis());
    Optional<List<GpuProcess>> processes = config.gpuProcesses().get();
    if (processes.isPresent()) {
      measured.set(processes.get());
      for (Reading reading : readings) {
        long count =
            processes.get().stream().filter(p -> p.uuid().equals(reading.getUuid())).count();
        reading.setProcesses(Gpu.isWhole(reading.getUuid()) ? Integer.valueOf((int) count) : null);
      }
    }
    String node = config.node().getNode();
    if (!readings.isEmpty() && !state.standsBack()) {
      Connection.get(connection.send(Topic.GPU_USAGE, node, new GpuUsage(node, readings)));
    }
  }

  private void trimLogs() throws IOException {
    workers
        .logs()
        .trim(
            Instant.now().minusMillis(config.upkeep().keepLogsMs()),
            config.upkeep().allLogsBytes(),
            () -> outboxes.stream().map(Outbox::log).collect(toSet()));
  }
}
