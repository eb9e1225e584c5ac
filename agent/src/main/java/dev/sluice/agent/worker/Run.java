package dev.sluice.agent.worker;

import static dev.sluice.agent.host.Text.quoted;

import dev.sluice.agent.host.Disk;
import dev.sluice.agent.host.NewSession;
import dev.sluice.agent.host.Proc;
import dev.sluice.agent.host.Text;
import dev.sluice.agent.launch.Launcher;
import dev.sluice.agent.launch.Mark;
import dev.sluice.agent.output.Log;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a worker's command, under {@code keeper.sh}. All that is known of it comes from
 * the keeper's files and from {@code /proc}, so any incarnation of the agent can look after it.
 */
public final class Run {
  /** Marks a worker's processes, even those that leave its session and lose their parent. */
  public static final String NAME_VARIABLE = "SLUICE_WORKER";

  static final String SCRIPT = "./keeper.sh";

  private static final byte[] KEEPER =
      Uncheck.get(() -> IOUtils.resourceToByteArray("/dev/sluice/agent/keeper.sh"));
  private static final Pattern EXIT_CODE = Pattern.compile("\\d{1,9}\n");

  private final Path directory;
  private final String name;
  private final boolean thisBoot;
  private final String cgroup;
  private final Family family = new Family();
  private @Nullable Process spawned;

  // Remembered, so that a run is not taken for ended when its files are deleted.
  private Optional<Proc> keeper = Optional.empty();
  private Optional<Proc> leader = Optional.empty();

  public Run(Path directory, String name, String bootId, String cgroup) {
    this.directory = directory;
    this.name = name;
    this.thisBoot = bootId.equals(Proc.BOOT_ID);
    this.cgroup = cgroup;
  }

  /**
   * The command goes in a file, since systemd-run would expand a {@code $} in an argument.
   *
   * @return completes when the keeper has gone
   */
  CompletableFuture<?> start(Launcher.Plan plan, Mark mark, Log log) throws IOException {
    long piece = log.lastPiece();
    Files.createDirectories(directory);
    Files.write(directory.resolve(SCRIPT), KEEPER);
    Files.writeString(directory.resolve("exit"), "-");
    Files.writeString(
        Files.createFile(
            directory.resolve("plan"),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))),
        String.join(
            "\n",
            "set -- " + quoted(plan.command()),
            "log=" + quoted(log.path().toString()),
            "piece=" + piece,
            "held_bytes=" + (log.size() - piece * log.pieceBytes()),
            "piece_bytes=" + log.pieceBytes(),
            "cgroup=" + quoted(cgroup),
            "cleanup=" + quoted(plan.cleanup()),
            "copy=" + quoted(plan.copy()),
            ""));
    List<String> command = new ArrayList<>(NewSession.WORDS);
    command.addAll(plan.pen().words());
    Collections.addAll(command, "/bin/sh", SCRIPT, mark.text());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectInput(Path.of("/dev/null").toFile())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(directory.resolve("errors").toFile());
    builder.environment().put("LC_ALL", "C");
    builder.environment().putAll(plan.hidden());
    spawned = builder.start();
    return spawned.onExit();
  }

  /** Makes sure that it never starts, if it has not. An agent may die in the act of starting it. */
  boolean prevent() throws IOException {
    try {
      Files.createDirectories(directory);
      Files.createFile(directory.resolve("keeper"));
      return thisBoot;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  boolean hasStarted() {
    return leader().isPresent();
  }

  /** Whether the command's own process has ended. Its children may not have. */
  boolean hasExited() {
    return exitCode() != null || (!isKept() && leader().filter(this::isAlive).isEmpty());
  }

  /** Null until the keeper has written all of it, or if the file is damaged. */
  public @Nullable Integer exitCode() {
    String text = Disk.peek(directory.resolve("exit"));
    return EXIT_CODE.matcher(text).matches() ? Integer.valueOf(text.strip()) : null;
  }

  /** Whether the keeper is still there; it goes once all output is in the log. */
  boolean isKept() {
    return spawned != null ? spawned.isAlive() : keeper().filter(this::isAlive).isPresent();
  }

  void dismissKeeper() {
    keeper()
        .filter(this::isAlive)
        .ifPresent(
            found ->
                Proc.all().stream().filter(p -> p.session() == found.pid()).forEach(Proc::kill));
  }

  String keeperErrors() {
    return Disk.peek(directory.resolve("errors")).strip();
  }

  Optional<String> outOfMemory() {
    return cgroup.isEmpty()
        ? Optional.empty()
        : Exits.outOfMemory(Disk.peek(directory.resolve("memory")));
  }

  /** The command's session and cgroup, whatever carries its name, and their descendants. */
  List<Proc> processes(List<Proc> all) {
    Proc first = leader().orElse(null);
    if (first == null || !thisBoot) {
      return List.of();
    }
    boolean idReused =
        all.stream().anyMatch(p -> p.pid() == first.pid() && p.startTicks() != first.startTicks());
    List<String> fenced =
        cgroup.isEmpty() ? List.of() : Text.words(Disk.peek(Path.of(cgroup, "cgroup.procs")));
    long keeperSession = keeper().map(Proc::session).orElse(-1L);
    return family.among(
        all.stream().filter(p -> p.startTicks() >= first.startTicks()).toList(),
        p ->
            ((p.session() == first.pid() || p.pid() == first.pid()) && !idReused)
                || (p.session() != keeperSession && fenced.contains(Long.toString(p.pid())))
                || p.hasVariable(NAME_VARIABLE, name));
  }

  private boolean isAlive(Proc process) {
    return thisBoot && process.isAlive();
  }

  private Optional<Proc> keeper() {
    keeper = keeper.or(() -> Proc.read(directory.resolve("keeper")));
    return keeper;
  }

  private Optional<Proc> leader() {
    leader = leader.or(() -> Proc.read(directory.resolve("leader")));
    return leader;
  }
}
