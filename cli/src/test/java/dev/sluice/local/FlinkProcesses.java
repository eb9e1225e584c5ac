package dev.sluice.local;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * A standalone Flink cluster of separate processes on loopback. Like a stock one, it knows nothing
 * of Sluice, Kafka or Avro, and its servers get no flag that opens the JDK.
 */
final class FlinkProcesses implements AutoCloseable {
  static final Path JOB_JAR =
      Path.of(System.getProperty("sluice.home"), "flink-job/target/sluice-job.jar");

  private static final Pattern NOT_STOCK =
      Pattern.compile(
          "[/\\\\]target[/\\\\]|[/\\\\](sluice-|kafka|flink-connector-kafka|avro|jackson-|picocli|jspecify)[^/\\\\]*\\.jar$");

  private final Path directory;
  private final int restPort = Loopback.freePort();
  private final List<Process> started = new ArrayList<>();

  FlinkProcesses(Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
    Files.writeString(
        directory.resolve("config.yaml"),
        """
        rest.address: 127.0.0.1
        rest.bind-address: 127.0.0.1
        rest.port: %d
        jobmanager.rpc.address: 127.0.0.1
        jobmanager.bind-host: 127.0.0.1
        jobmanager.rpc.port: %d
        taskmanager.host: 127.0.0.1
        taskmanager.bind-host: 127.0.0.1
        taskmanager.numberOfTaskSlots: 1
        taskmanager.cpu.cores: 1
        taskmanager.memory.task.heap.size: 384m
        taskmanager.memory.task.off-heap.size: 0m
        taskmanager.memory.framework.heap.size: 128m
        taskmanager.memory.framework.off-heap.size: 128m
        taskmanager.memory.network.min: 64m
        taskmanager.memory.network.max: 64m
        taskmanager.memory.managed.size: 128m
        taskmanager.memory.jvm-metaspace.size: 256m
        taskmanager.memory.jvm-overhead.min: 192m
        taskmanager.memory.jvm-overhead.max: 192m
        heartbeat.interval: 1s
        pekko.ask.timeout: 60s
        execution.checkpointing.dir: "file://%3$s/checkpoints"
        execution.checkpointing.savepoint-dir: "file://%3$s/savepoints"
        """
            .formatted(restPort, Loopback.freePort(), directory.toAbsolutePath()));
  }

  FlinkRest rest() {
    return new FlinkRest(URI.create("http://" + Loopback.HOST + ":" + restPort));
  }

  Process startJobManager() throws IOException {
    return server("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint");
  }

  /** It has one slot. */
  Process startTaskManager() throws IOException {
    return server("org.apache.flink.runtime.taskexecutor.TaskManagerRunner");
  }

  /** Runs what {@code bin/flink} runs, and returns its output. Fails if it fails. */
  String client(String... arguments) throws IOException, InterruptedException {
    // Flink's client needs this for itself, and has it from the stock configuration.
    List<String> words =
        new ArrayList<>(
            List.of(
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "org.apache.flink.client.cli.CliFrontend"));
    words.addAll(List.of(arguments));
    Path log = nextLog();
    Process client = java(words, log);
    assertThat(client.waitFor(Traffic.PATIENCE.toSeconds(), TimeUnit.SECONDS))
        .as("the client ended")
        .isTrue();
    String output = Files.readString(log);
    assertThat(client.exitValue()).as(output).isZero();
    return output;
  }

  /** All that the processes have logged. */
  String logs() throws IOException {
    StringBuilder logs = new StringBuilder();
    for (int i = 0; i < started.size(); i++) {
      logs.append(Files.readString(directory.resolve(i + ".log")));
    }
    return logs.toString();
  }

  /** With SIGKILL. */
  static void kill(Process process) {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    started.forEach(FlinkProcesses::kill);
  }

  private Process server(String mainClass) throws IOException {
    return java(List.of(mainClass, "--configDir", directory.toString()), nextLog());
  }

  private Path nextLog() {
    return directory.resolve(started.size() + ".log");
  }

  private Process java(List<String> words, Path log) throws IOException {
    String classPath =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .filter(entry -> !NOT_STOCK.matcher(entry).find())
            .collect(joining(File.pathSeparator));
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                classPath));
    command.addAll(words);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("FLINK_CONF_DIR", directory.toString());
    Process process = builder.start();
    started.add(process);
    return process;
  }
}
