package dev.sluice.agent.worker;

import static org.awaitility.Awaitility.await;

import dev.sluice.agent.Agent;
import dev.sluice.agent.device.Layout;
import dev.sluice.agent.health.HealthCheck;
import dev.sluice.agent.host.Proc;
import dev.sluice.agent.host.Text;
import dev.sluice.agent.launch.Accounts;
import dev.sluice.agent.launch.Fence;
import dev.sluice.agent.launch.Launcher;
import dev.sluice.agent.launch.Secrets;
import dev.sluice.agent.launch.Variables;
import dev.sluice.agent.launch.Wrapper;
import dev.sluice.agent.output.Outbox;
import dev.sluice.schema.Assignment;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.Launch;
import dev.sluice.schema.Stop;
import dev.sluice.schema.Task;
import dev.sluice.schema.WorkerReport;
import dev.sluice.schema.WorkerState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecordBase;

/** {@link Workers} with real processes, a clock that can be put forward, and lists for topics. */
public final class TestNode implements AutoCloseable {

  public static final String USER = System.getProperty("user.name");

  final List<SpecificRecordBase> sent = new ArrayList<>();
  final Path work;
  Path home;
  String owner = Text.digest(UUID.randomUUID().toString());
  String cluster = "c";
  String pool = "p";
  Accounts accounts = new Accounts(Map.of(), USER);
  Wrapper wrapper = new Wrapper(List.of(), "", "");
  Fence fence = new Fence.Absent("a test");
  Layout layout = new Layout(List.of(), Map.of());
  Secrets secrets = new Secrets(Optional.empty());
  HealthCheck health = new HealthCheck(List.of(), Duration.ZERO);
  long logBytes;
  boolean stopOverShare;
  public Workers workers;
  boolean kafkaUp = true;
  long aheadMs;
  public long seq;

  public TestNode(Path home) throws IOException {
    this(home, home);
  }

  /** Its workers run in {@code work}. */
  TestNode(Path home, Path work) throws IOException {
    this.home = home;
    this.work = work;
    restart();
  }

  /** As after SIGKILL: nothing is closed, and only the disk is left. */
  void restart() throws IOException {
    workers =
        new Workers(
            home,
            "n",
            new Owner(cluster, pool, owner),
            new Site(launcher(), health, 30_000, logBytes, stopOverShare));
  }

  Launcher launcher() {
    return new Launcher(
        accounts,
        wrapper,
        new Variables(Map.of(), false, Optional.empty()),
        secrets,
        fence,
        () -> layout);
  }

  public Task.Builder task(String... command) {
    return Task.newBuilder()
        .setJob("j")
        .setIndex(0)
        .setAttempt(1)
        .setLaunch(
            Launch.newBuilder().setCommand(List.of(command)).setDirectory(work.toString()).build());
  }

  public Task.Builder script(String text) {
    return task("sh", "-c", text);
  }

  void assign(Task.Builder... tasks) throws IOException {
    obey(Stream.of(tasks).map(Task.Builder::build).toList(), List.of());
  }

  void stop(long graceMs) throws IOException {
    obey(List.of(), List.of(new Stop("j", 0, 1L, graceMs)));
  }

  void obey(List<Task> tasks, List<Stop> stops) throws IOException {
    workers.obey(
        new Assignment("p", "n", ++seq, workers.identity().incarnation(), tasks, stops), nowMs());
    step();
  }

  void step() throws IOException {
    workers.step(nowMs(), kafkaUp ? nowMs() : Long.MIN_VALUE);
    for (Outbox outbox : kafkaUp ? workers.outboxes() : List.<Outbox>of()) {
      Optional<Outbox.Parcel> parcel = outbox.next(new Outbox.Sender("p", "n", 1 << 20));
      if (parcel.isPresent()) {
        sent.addAll(parcel.get().records());
        outbox.acknowledge(parcel.get());
      }
    }
  }

  public void until(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              step();
              return condition.call();
            });
  }

  /** Long enough for the agent to look at the processes twice. */
  public void idle() {
    long endMs = nowMs() + 500;
    until(() -> nowMs() > endMs);
  }

  public void awaitOutput(String text) {
    until(() -> output().contains(text));
  }

  WorkerReport awaitEnd() {
    until(() -> !Set.of(WorkerState.STARTING, WorkerState.RUNNING).contains(state()));
    return workers.reports().get(0);
  }

  WorkerState state() {
    return workers.reports().get(0).getState();
  }

  String output() throws IOException {
    Path log = home.resolve("logs/j.1.0.log");
    return Files.exists(log) ? Files.readString(log) : "";
  }

  void touch(String name) throws IOException {
    Files.createFile(work.resolve(name));
  }

  /** Whether the process runs whose id a worker wrote to this file. */
  public boolean isAlive(String pidFile) throws IOException {
    return Proc.read(Path.of("/proc", Files.readString(work.resolve(pidFile)).strip(), "stat"))
        .filter(Proc::isAlive)
        .isPresent();
  }

  List<JobEvent> events() {
    return sent.stream().filter(JobEvent.class::isInstance).map(JobEvent.class::cast).toList();
  }

  @Override
  public void close() throws IOException {
    kafkaUp = true;
    assign();
    aheadMs += 60_000;
    until(() -> workers.outboxes().isEmpty() && workers.reports().isEmpty());
  }

  private long nowMs() {
    return Agent.nowMs() + aheadMs;
  }
}
