package dev.sluice.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Java processes that a test starts, each with a log in one directory. Closing kills them. */
final class Jvms implements AutoCloseable {
  /** For a process that spends most of its short life starting. */
  static final List<String> SMALL =
      List.of("-Xmx512m", "-Xmn96m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  static final String CLASS_PATH = System.getProperty("java.class.path");

  private final Path directory;
  private final List<String> flags;
  private final Map<String, String> environment;
  private final List<Process> started = new ArrayList<>();

  Jvms(Path directory, List<String> flags, Map<String, String> environment) throws IOException {
    this.directory = Files.createDirectories(directory);
    this.flags = flags;
    this.environment = environment;
  }

  Process start(List<String> words) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Djava.io.tmpdir=" + directory);
    command.addAll(flags);
    command.addAll(words);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(logFile(started.size()).toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    started.add(process);
    return process;
  }

  String log(Process process) throws IOException {
    return Files.readString(logFile(started.indexOf(process)));
  }

  String logs() throws IOException {
    StringBuilder logs = new StringBuilder();
    for (Process process : started) {
      logs.append(log(process));
    }
    return logs.toString();
  }

  /** With SIGKILL. */
  static void kill(Process process) {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    started.forEach(Jvms::kill);
  }

  private Path logFile(int number) {
    return directory.resolve(number + ".log");
  }
}
