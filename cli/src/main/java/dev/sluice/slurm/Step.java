package dev.sluice.slurm;

import static java.util.Objects.requireNonNull;

import dev.sluice.agent.ssh.Child;
import dev.sluice.agent.ssh.Execution;
import dev.sluice.agent.ssh.SshCaller;
import dev.sluice.agent.ssh.Streams;
import dev.sluice.client.Json;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.options.Terminal;
import dev.sluice.visit.Signals;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.ThreadUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Starts a step's tasks, carries their input, output and signals, and ends with the highest of
 * their exit codes.
 */
final class Step {
  private record Running(int rank, String node, Execution execution, List<TaskOutput> streams) {}

  /** Well over the time in which a pool gives a node up. */
  private static final Duration LOSS_PATIENCE = Duration.ofMinutes(5);

  private final Caller caller;
  private final Path attempt;
  private final Options.Given given;
  private final Description job;
  private final Allocation allocation;
  private final StepLayout layout;
  private final Path directory;
  private final List<Running> running = new CopyOnWriteArrayList<>();
  private final Map<Path, OutputStream> files = new HashMap<>();
  private final OutputStream out = new FileOutputStream(FileDescriptor.out);
  private final OutputStream err = new FileOutputStream(FileDescriptor.err);
  private volatile boolean toldToEnd;

  Step(Caller caller, Options.Given given) throws IOException {
    this.caller = caller;
    this.given = given;
    attempt = Path.of(caller.variable(Allocation.VARIABLE));
    job = new Spool(attempt.resolve("../..").normalize()).description();
    allocation = Allocation.in(attempt);
    layout = awaitLayout();
    directory = caller.directory().resolve(given.text("chdir", ""));
  }

  private StepLayout awaitLayout() throws IOException {
    for (boolean said = false; ; said = true) {
      Optional<StepLayout> claimed = StepLayout.claim(attempt, job, allocation.nodes(), given);
      if (claimed.isPresent()) {
        return claimed.get();
      }
      if (!said) {
        caller
            .err()
            .println("srun: waiting for GPUs that other steps have; --overlap would share them");
      }
      ThreadUtils.sleepQuietly(Duration.ofMillis(500));
      Limits.check(Allocation.isIn(attempt), "Unable to create step: the job's script has ended");
    }
  }

  int run() throws IOException {
    List<String> command = new ArrayList<>(given.words());
    Optional<Path> program = program(command.get(0));
    if (program.isEmpty()) {
      caller
          .err()
          .println(
              "srun: error: execve(): "
                  + Terminal.plain(command.get(0))
                  + ": No such file or directory");
      return 2;
    }
    command.set(0, program.get().toString());
    for (String signal : List.of("INT", "TERM", "HUP", "USR1", "USR2")) {
      // A terminal has sent its interrupt to the task itself.
      Signals.handle(
          signal,
          () -> {
            if (!signal.startsWith("USR")) {
              toldToEnd = true;
            }
            if (!given.has("pty") || !signal.equals("INT")) {
              signalAll(signal);
            }
          });
    }
    try {
      start(command);
    } catch (IOException | RuntimeException e) {
      signalAll("KILL");
      throw e;
    }
    if (given.has("pty")) {
      running.stream().skip(1).forEach(task -> IOUtils.closeQuietly(task.execution.input()));
    } else {
      Streams.pass(
          new FileInputStream(FileDescriptor.in),
          running.stream().map(task -> task.execution.input()).toArray(OutputStream[]::new));
    }
    int highest =
        running.stream()
            .map(task -> task.execution.exit().handle((code, lost) -> ended(task, code)))
            .toList()
            .stream()
            .mapToInt(CompletableFuture::join)
            .max()
            .orElseThrow();
    awaitWordOfLostNodes();
    return highest;
  }

  /**
   * The scheduler requeues a job that has lost a node, unless its script has failed or gone on to
   * its end first.
   */
  private void awaitWordOfLostNodes() {
    List<String> lost =
        running.stream()
            .filter(task -> task.execution.exit().isCompletedExceptionally())
            .map(Running::node)
            .toList();
    try {
      call(allocation.members().stream().filter(member -> lost.contains(member.node())).toList());
    } catch (BadInputException gone) {
      long giveUpNanos = System.nanoTime() + LOSS_PATIENCE.toNanos();
      while (!toldToEnd && Allocation.isIn(attempt) && System.nanoTime() - giveUpNanos < 0) {
        ThreadUtils.sleepQuietly(Duration.ofMillis(200));
      }
    }
  }

  private void start(List<String> command) throws IOException {
    List<Allocation.Member> members =
        allocation.members().stream()
            .filter(member -> layout.tasks().get(member.rank()) > 0)
            .toList();
    Map<Integer, SshCaller.Line> lines =
        call(
            members.stream()
                .filter(member -> !member.node().equals(caller.variable("SLUICE_NODE")))
                .toList());
    Limits.check(
        !given.has("pty") || !lines.containsKey(members.get(0).rank()),
        "--pty needs the first task on this node; for another, use `sluice exec --node`");
    var variables = new TaskVariables(caller, given, job, allocation, layout, directory);
    int all = layout.tasks().stream().mapToInt(Integer::intValue).sum();
    for (Allocation.Member member : members) {
      for (int local = 0; local < layout.tasks().get(member.rank()); local++) {
        int rank = running.size();
        int nodeRank = members.indexOf(member);

        var names =
            new FilePattern(
                allocation.job(),
                job.name(),
                caller.user(),
                member.node(),
                nodeRank,
                Integer.toString(layout.id()),
                rank);
        String label =
            given.has("label")
                ? StringUtils.leftPad(Integer.toString(rank), Integer.toString(all - 1).length())
                    + ": "
                : "";
        OutputStream output =
            given.has("pty") ? OutputStream.nullOutputStream() : sink(names, "output", out);
        OutputStream errors =
            sink(names, "error", given.has("output") || given.has("pty") ? output : err);
        var task =
            new StepServer.Task(
                command,
                variables.of(members, nodeRank, rank, local),
                directory.toString(),
                output.equals(errors));
        List<TaskOutput> streams =
            Stream.of(output, errors)
                .map(sink -> new TaskOutput(sink, label, given.has("unbuffered")))
                .toList();
        SshCaller.Line line = lines.get(member.rank());
        running.add(
            new Running(
                rank,
                member.node(),
                line != null
                    ? line.start(Json.write(task), null, streams.get(0), streams.get(1))
                    : new Child(
                        (given.has("pty") && rank == 0
                                ? task.builder().inheritIO()
                                : task.builder())
                            .start(),
                        streams.get(0),
                        streams.get(1)),
                streams));
      }
    }
  }

  /** By rank. They last as long as this process. */
  private Map<Integer, SshCaller.Line> call(List<Allocation.Member> others) {
    if (others.isEmpty()) {
      return Map.of();
    }
    SshCaller ssh = StepServer.caller(requireNonNull(job.key()).pair());
    return others.parallelStream()
        .collect(
            Collectors.toMap(
                Allocation.Member::rank,
                member -> {
                  try {
                    return ssh.call(member.address(), member.port(), StepServer.RUN);
                  } catch (IOException e) {
                    throw new BadInputException(
                        "cannot reach the job on "
                            + member.node()
                            + ": "
                            + ExceptionUtils.getRootCauseMessage(e),
                        e);
                  }
                }));
  }

  private OutputStream sink(FilePattern names, String option, OutputStream otherwise)
      throws IOException {
    if (!given.has(option)) {
      return otherwise;
    }
    Path file = directory.resolve(names.fill(given.text(option, "")));
    OutputStream sink = files.get(file);
    if (sink == null) {
      sink =
          new FileOutputStream(
              FilePattern.prepare(
                  file, FilePattern.appends(given, FilePattern.appends(job.given(), false))),
              true);
      files.put(file, sink);
    }
    return sink;
  }

  /** Java would search its own PATH, and not the script's. */
  private Optional<Path> program(String name) {
    Stream<String> places =
        name.contains("/")
            ? Stream.of("")
            : Stream.concat(Stream.of(caller.variable("PATH").split(":", -1)), Stream.of(""));
    return places
        .map(place -> directory.resolve(place).resolve(name))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  private int ended(Running task, @Nullable Integer code) {
    task.streams.forEach(IOUtils::closeQuietly);
    if (code == null || code != 0) {
      caller
          .err()
          .println(
              "srun: error: "
                  + task.node
                  + ": task "
                  + task.rank
                  + ": "
                  + (code == null
                      ? "the connection to its node was lost"
                      : "Exited with exit code " + code));
      if (code == null || given.has("kill-on-bad-exit")) {
        signalAll("KILL");
      }
    }
    return code == null ? 1 : code;
  }

  private void signalAll(String signal) {
    running.stream()
        .map(Running::execution)
        .filter(task -> !task.exit().isDone())
        .forEach(task -> task.signal(signal));
  }
}
