package dev.sluice.agent;

import com.sun.management.OperatingSystemMXBean;
import dev.sluice.agent.device.Inventory;
import dev.sluice.agent.device.Probe;
import dev.sluice.agent.worker.Site;
import dev.sluice.client.Connection;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.config.Spans;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Sizes;
import dev.sluice.options.Terminal;
import dev.sluice.schema.Heartbeat;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice agent}. */
@Command(
    name = "agent",
    description =
        "Runs this machine as a node: reports its GPUs, and starts and stops workers. Workers go on running when the agent ends, and the next one adopts them.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice agent --bootstrap kafka:9092 --allow vision=ann,bo --allow 'speech=*'",
      "  sluice agent --dcgm http://localhost:9400/metrics --rack r12 --run-as trainer",
      "  sluice agent --node a --address 127.0.0.1 --gpus 2     # no real GPU needed"
    })
public final class AgentCommand implements Callable<Integer> {
  @Option(
      names = {"--node", "--name"},
      paramLabel = "NAME",
      description = "Default: the host's name.")
  @Nullable String node;

  @Option(names = "--pool", paramLabel = "NAME", description = "Default: the first pool.")
  @Nullable String pool;

  @Option(
      names = "--address",
      paramLabel = "HOST",
      description = "Where other nodes reach its workers. Default: the host's name.")
  @Nullable String address;

  @Option(names = "--rack", paramLabel = "NAME", description = "Its rack.")
  String rack = "";

  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      description = "A label that jobs can select.")
  Map<String, String> labels = new LinkedHashMap<>();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "For state and logs, on a local disk. Default: ~/.sluice/nodes/NAME.")
  @Nullable Path directory;

  @Option(names = "--cpus", paramLabel = "N", description = "Cores for workers. Default: all.")
  double cpus = Runtime.getRuntime().availableProcessors();

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description = "Main memory for workers, such as 900G. Default: all.")
  @Nullable String memory;

  @Option(
      names = "--machine-id",
      paramLabel = "TEXT",
      description =
          "What tells this machine from another that has the node's name. Default: derived from its hardware and names.")
  String machineId = "";

  @Option(
      names = "--interval",
      paramLabel = "SPAN",
      description =
          "Between heartbeats, and between readings. Default: 10s, or a third of heartbeat-timeout if that is less.")
  @Nullable String interval;

  @Mixin DeviceOptions devices;
  @Mixin LaunchOptions launch;
  @Mixin UpkeepOptions upkeep;
  @Mixin ConfigOptions config;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Deployment deployment = Connection.withoutMetrics(config.deployment());
    Heartbeat machine = machine(deployment);
    Path home =
        (directory != null
                ? directory
                : Path.of(System.getProperty("user.home"), ".sluice", "nodes", machine.getNode()))
            .toAbsolutePath()
            .normalize();
    long timeoutMs = deployment.get(Deployment.HEARTBEAT_TIMEOUT_MS);
    long intervalMs = interval == null ? Math.min(10_000, timeoutMs / 3) : Spans.parseMs(interval);
    Limits.range("--interval in milliseconds", intervalMs, 100, timeoutMs / 2);
    Probe probe = devices.probe(machine.getNode());
    Path lock = Files.createDirectories(home).resolve("agent.lock");
    try (var channel =
        FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      Limits.check(channel.tryLock() != null, home + " is in use by another agent");
      var inventory = new Inventory(probe, home.resolve("devices.json"));
      Site site = site(machine, inventory);
      site.launcher().check();
      Agent.run(
          new Agent.Config(
              machine,
              home,
              machineId,
              inventory,
              devices.processes(),
              site,
              upkeep.upkeep(),
              launch.sshPort(),
              intervalMs),
          deployment);
    }
    return Terminal.OK;
  }

  private Heartbeat machine(Deployment deployment) throws IOException {
    String host = Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0);
    String name = node == null ? host : node;
    String inPool = pool == null ? deployment.pools().get(0) : pool;
    deployment.partition(inPool);
    Limits.name("--node", name, Limits.NAME_CHARS);
    Limits.label("--rack", rack, Limits.NAME_CHARS);
    Limits.label("--address", address == null ? host : address, 253);
    Limits.check(cpus >= 0 && cpus <= 1_000_000, "--cpus must be 0 to 1000000");
    long allMib =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() >> 20;
    return Heartbeat.newBuilder()
        .setPool(inPool)
        .setNode(name)
        .setIncarnation(0)
        .setCounter(0)
        .setAddress(address == null ? host : address)
        .setRack(rack)
        .setLabels(Limits.labels("labels", labels))
        .setCpuMilli((int) Math.round(cpus * 1000))
        .setMemoryMib(memory == null ? (int) allMib : Sizes.mib("--memory", memory))
        .build();
  }

  private Site site(Heartbeat machine, Inventory inventory) {
    return new Site(
        launch.launcher(machine, inventory::layout),
        upkeep.health(),
        Spans.parseMs(launch.resizeGrace),
        upkeep.localLogBytes(),
        launch.overShare == LaunchOptions.OverShare.STOP);
  }
}
