package dev.sluice.command;

import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.engine.Engine;
import dev.sluice.history.Restore;
import dev.sluice.intake.StopException;
import dev.sluice.local.LocalStack;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import dev.sluice.server.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice up}. */
@Command(
    name = "up",
    description = {
      "Runs Kafka and the scheduler on this machine, until Ctrl-C.",
      "They listen on loopback only, and go on from the directory's data at the next start."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice up --ui",
      "  sluice up --dir /var/lib/sluice --port 19092 --set pools=research,batch"
    })
final class UpCommand implements Callable<Integer> {
  private static final int DEFAULT_PORT = 9092;
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where the data is kept. Default: ${DEFAULT-VALUE}.")
  Path directory = Path.of("sluice-data");

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "Kafka's; 0 for any free one. Default: the bootstrap setting's, or 9092.")
  @Nullable Integer port;

  @Option(
      names = "--rebuild",
      description = "Discard the checkpoints, and rebuild the state from the topics.")
  boolean rebuild;

  @Option(
      names = "--serve",
      arity = "0..1",
      paramLabel = "PORT",
      fallbackValue = ServerOptions.DEFAULT_PORT,
      description = "Serve the API too, as `sluice serve` does. Default port: ${FALLBACK-VALUE}.")
  @Nullable Integer apiPort;

  @Mixin ServerOptions serving;

  @Option(
      names = "--restore",
      paramLabel = "BACKUP",
      description = "Go on from this backup, as `sluice restore` does. --dir must have no history.")
  @Nullable String backup;

  @Mixin UiCommand.Beside ui;
  @Mixin ConfigOptions config;
  @Mixin Output output;

  private record Running(
      String bootstrap,
      List<String> pools,
      String dir,
      String flink,
      @Nullable String ui,
      @Nullable String api) {}

  @Override
  public Integer call() throws IOException {
    Deployment deployment = config.deployment();
    Restore restore = backup == null ? null : ArchiveCommands.read(backup, deployment);
    var options =
        new LocalStack.Options(
            port == null ? portOf(deployment) : port, true, rebuild, Engine.VERSION, restore);
    output.err().println("Starting Kafka and Flink...");
    try (Server page = ui.open();
        Server api = apiPort == null ? null : serving.open(apiPort);
        LocalStack stack = LocalStack.start(directory, deployment, options)) {
      Runtime.getRuntime().addShutdownHook(new Thread(stack::close, "sluice-stop"));
      if (!stack.awaitReady(PATIENCE)) {
        return Terminal.OK;
      }
      Stream.of(page, api)
          .filter(Objects::nonNull)
          .forEach(server -> server.show(stack.deployment()));
      if (restore != null) {
        ArchiveCommands.print(restore, output.err());
      }
      var running =
          new Running(
              stack.deployment().get(Deployment.BOOTSTRAP),
              deployment.pools(),
              directory.toAbsolutePath().toString(),
              stack.restAddress().toString(),
              page == null ? null : page.url(),
              api == null ? null : api.url());
      output.print(running, out -> explain(running, stack.deployment(), out));
      stack.awaitEnd();
      return Terminal.OK;
    } catch (StopException e) {
      output.warn("sluice up: " + e.getMessage());
      output.err().println("Here, `sluice up --rebuild` does the work of `sluice rebuild`.");
      return Terminal.CHECK_FAILED;
    }
  }

  /** So that other commands find the broker by the same settings. */
  private static int portOf(Deployment deployment) {
    String bootstrap = deployment.get(Deployment.BOOTSTRAP);
    Matcher local = Pattern.compile("(?:127\\.0\\.0\\.1|localhost):(\\d{1,5})").matcher(bootstrap);
    Limits.check(
        local.matches(),
        "bootstrap is " + bootstrap + ", but this broker listens on loopback only; give --port");
    return Integer.parseInt(local.group(1));
  }

  /** Commands that work as they are printed, with or without GPUs. */
  static List<String> firstSteps(Deployment deployment, boolean root) {
    String bootstrap = deployment.get(Deployment.BOOTSTRAP);
    String prefix = deployment.get(Deployment.PREFIX);
    String pools = String.join(",", deployment.pools());
    String options =
        (bootstrap.endsWith(":" + DEFAULT_PORT) ? "" : " --bootstrap " + bootstrap)
            + (prefix.equals(Deployment.PREFIX.defaultText()) ? "" : " --set prefix=" + prefix)
            + (pools.equals(Deployment.POOLS.defaultText()) ? "" : " --set pools=" + pools);
    long timeoutMs = deployment.get(Deployment.HEARTBEAT_TIMEOUT_MS);
    String interval = timeoutMs < 30_000 ? " --interval " + timeoutMs / 3 + "ms" : "";
    // Any user of this machine can reach the broker, so their jobs must not run as root.
    return List.of(
        "sluice agent" + options + interval + " --gpus 1" + (root ? " --run-as nobody" : ""),
        "sluice submit" + options + " --id hello --directory /tmp --wait -- echo hello",
        "sluice logs" + options + " hello",
        "sluice status" + options);
  }

  private static void explain(Running running, Deployment deployment, PrintWriter out) {
    out.println("Sluice is up. Ctrl-C stops it.");
    out.println("  Kafka       " + running.bootstrap());
    out.println("  Flink REST  " + running.flink());
    if (running.ui() != null) {
      out.println("  Live page   " + running.ui());
    }
    if (running.api() != null) {
      out.println("  API         " + running.api());
    }
    out.println("  Pools       " + String.join(", ", running.pools()));
    out.println("  Data        " + Terminal.plain(running.dir()));
    out.println();
    out.println(
        "In other terminals (--gpus declares a device; without it, the agent finds real ones):");
    firstSteps(deployment, RequestOptions.userName().equals("root"))
        .forEach(line -> out.println("  " + line));
  }
}
