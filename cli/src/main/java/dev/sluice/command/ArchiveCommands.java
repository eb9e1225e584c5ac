package dev.sluice.command;

import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.config.Spans;
import dev.sluice.history.Archive;
import dev.sluice.history.Archiver;
import dev.sluice.history.Folder;
import dev.sluice.history.History;
import dev.sluice.history.Restore;
import dev.sluice.history.Trim;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice archive}, {@code backup} and {@code restore}. A backup is an archive. */
final class ArchiveCommands {
  private static final String WHERE = "A directory, or a URI of a file system that Flink has.";
  private static final int JOBS_NAMED = 20;

  private ArchiveCommands() {}

  @Command(
      name = "archive",
      description = {
        "Copies the history up to its last decision into files, and verifies them.",
        "With --trim it then deletes the older part from the topics. History commands read both as one."
      },
      footerHeading = "%nExamples:%n",
      footer = {
        "  sluice archive /mnt/sluice-archive",
        "  sluice archive s3://ops/sluice --trim --keep 7d"
      })
  static final class ArchiveCommand implements Callable<Integer> {
    record Archived(String archive, List<Archiver.Pool> pools, List<Trim.Pool> trimmed) {}

    @Parameters(
        arity = "0..1",
        paramLabel = "DIR",
        description = WHERE + " Default: the setting `archive`.")
    @Nullable String location;

    @Option(
        names = "--trim",
        description = "Delete what is archived from the topics, up to a snapshot.")
    boolean trim;

    @Option(
        names = "--keep",
        paramLabel = "SPAN",
        description =
            "With --trim: leave at least so much. A checkpoint or savepoint that is older can no longer be restored. Default: 1d.")
    @Nullable String keep;

    @Mixin ConfigOptions config;
    @Mixin Output output;

    @Override
    public Integer call() throws IOException {
      Deployment deployment = config.deployment();
      Limits.check(trim || keep == null, "--keep goes with --trim");
      long keepMs = Spans.parseMs(Objects.requireNonNullElse(keep, "1d"));
      String where = Objects.requireNonNullElse(location, deployment.get(Deployment.ARCHIVE));
      Limits.check(!where.isEmpty(), "name a directory, here or in the setting `archive`");
      Archiver archiver = archiver(where, deployment);
      String named = deployment.get(Deployment.ARCHIVE);
      Limits.check(
          !trim
              || named.isEmpty()
              || Folder.at(named, deployment.flink())
                  .location()
                  .equals(archiver.archive().location()),
          "commands read what is trimmed from "
              + named
              + ", as the setting `archive` says; trim into that");
      List<Archiver.Pool> pools = archiver.add(History.of(deployment, null, History.END));
      Limits.check(!pools.isEmpty(), "there is no history to archive");
      List<Trim.Pool> trimmed =
          trim
              ? Trim.into(archiver.archive(), deployment, System.currentTimeMillis() - keepMs)
              : List.of();
      output.print(
          new Archived(archiver.archive().location(), pools, trimmed),
          out -> {
            print(archiver.archive(), pools, out);
            trimmed.forEach(pool -> out.println(describe(pool, keepMs)));
          });
      return Terminal.OK;
    }

    private static String describe(Trim.Pool pool, long keepMs) {
      return pool.entriesDeleted() == 0
          ? "Pool %s: nothing was trimmed, since no later snapshot is %s old."
              .formatted(pool.name(), Spans.format(keepMs))
          : "Pool %s: trimmed %s entries. The journal now begins at offset %s."
              .formatted(pool.name(), pool.entriesDeleted(), pool.journalStart());
    }
  }

  @Command(
      name = "backup",
      description = {
        "Copies all that `restore` needs: the whole history, and the state at its last decision.",
        "It only reads Kafka, while the scheduler runs. Into the same directory, it adds what is new."
      },
      footerHeading = "%nExamples:%n",
      footer = {
        "  sluice backup /mnt/backups/sluice",
        "  sluice backup restorable --of history.avro"
      })
  static final class BackupCommand implements Callable<Integer> {
    record BackedUp(String backup, List<Archiver.Pool> pools) {}

    @Parameters(paramLabel = "DIR", description = WHERE)
    String location;

    @Option(names = "--of", paramLabel = "FILE", description = HistoryOptions.FILE)
    @Nullable Path file;

    @Mixin ConfigOptions config;
    @Mixin Output output;

    @Override
    public Integer call() throws IOException {
      Archiver archiver = archiver(location, config.deployment());
      List<Archiver.Pool> pools =
          archiver.add(HistoryOptions.open(file, config::deployment, null, History.END));
      Limits.check(!pools.isEmpty(), "there is no history to back up");
      output.print(
          new BackedUp(archiver.archive().location(), pools),
          out -> print(archiver.archive(), pools, out));
      return Terminal.OK;
    }
  }

  @Command(
      name = "restore",
      description = {
        "Readies a new, empty Kafka to go on from a backup, which becomes its archive.",
        "No scheduler may run meanwhile. Start it afterwards, without a checkpoint or savepoint."
      },
      footerHeading = "%nExamples:%n",
      footer = {
        "  sluice restore /mnt/backups/sluice --check",
        "  sluice restore /mnt/backups/sluice --pause --config sluice.yaml"
      })
  static final class RestoreCommand implements Callable<Integer> {
    record Restored(
        String backup, boolean restored, List<Restore.Pool> pools, List<String> unknown) {}

    @Parameters(paramLabel = "DIR", description = "What `backup` or `archive` wrote.")
    String location;

    @Option(
        names = "--check",
        description =
            "Only verify every file, and say what a restore would bring. Kafka is not contacted.")
    boolean check;

    @Option(
        names = "--pause",
        description =
            "Leave the pools paused, so that you can cancel jobs that must not run again.")
    boolean pause;

    @Mixin ConfigOptions config;
    @Mixin Output output;

    @Override
    public Integer call() throws IOException {
      Deployment deployment = config.deployment();
      Restore restore = read(location, deployment);
      if (!check) {
        restore.into(deployment, pause);
      }
      List<String> unknown = restore.pools().stream().flatMap(ArchiveCommands::unknown).toList();
      output.print(
          new Restored(restore.location(), !check, restore.pools(), unknown),
          out -> {
            print(restore, out);
            out.println(
                check
                    ? "Every file is sound. Nothing was changed."
                    : "Keep the backup: it is now the archive. Start the scheduler without state"
                        + (pause ? ", and `sluice resume` when you have looked." : "."));
          });
      return Terminal.OK;
    }
  }

  static Restore read(String location, Deployment deployment) throws IOException {
    Limits.check(
        Folder.isUri(location) || !Files.isRegularFile(Path.of(location)),
        location
            + ": is a file, and a backup is a directory. `sluice backup DIR --of FILE` makes one of an export");
    return new Restore(Archive.at(location, deployment.flink()));
  }

  static void print(Restore restore, PrintWriter out) {
    for (Restore.Pool pool : restore.pools()) {
      out.println(
          "Pool %s as of %s: %s nodes, %s running and %s waiting jobs, at seq %s. Seal %s"
              .formatted(
                  pool.name(),
                  Spans.formatTime(pool.timeMs()),
                  pool.nodes(),
                  pool.running().size(),
                  pool.waiting().size(),
                  pool.seq(),
                  pool.seal()));
    }
    out.println("What the backup cannot know:");
    restore.pools().stream()
        .flatMap(ArchiveCommands::unknown)
        .forEach(line -> out.println("  " + Terminal.plain(line)));
  }

  private static Stream<String> unknown(Restore.Pool pool) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "what was submitted, cancelled, configured or drained after "
            + Spans.formatTime(pool.timeMs())
            + ". Send it again. Workers of jobs submitted since are stopped");
    if (!pool.running().isEmpty()) {
      lines.add(
          "whether these still run: "
              + names(pool.running())
              + ". Their workers are adopted if so. One whose end was lost with Kafka runs again");
    }
    if (!pool.waiting().isEmpty()) {
      lines.add(
          "whether these have started since: "
              + names(pool.waiting())
              + ". One that has is stopped, and starts again");
    }
    return lines.stream().map(line -> "Pool " + pool.name() + ": " + line + ".");
  }

  private static String names(List<String> jobs) {
    return String.join(", ", jobs.subList(0, Math.min(JOBS_NAMED, jobs.size())))
        + (jobs.size() > JOBS_NAMED
            ? " and " + (jobs.size() - JOBS_NAMED) + " more (see --json)"
            : "");
  }

  private static Archiver archiver(String location, Deployment deployment) throws IOException {
    return new Archiver(
        Folder.at(location, deployment.flink()), deployment.get(Deployment.ACCEPT_DATA_LOSS));
  }

  private static void print(Archive archive, List<Archiver.Pool> pools, PrintWriter out) {
    out.println("Verified in " + Terminal.plain(archive.location()) + ":");
    for (Archiver.Pool pool : pools) {
      out.println(
          "Pool %s up to %s: journal offset %s and seq %s, with %s new entries. Seal %s"
              .formatted(
                  pool.name(),
                  Spans.formatTime(pool.timeMs()),
                  pool.journalOffset(),
                  pool.seq(),
                  pool.newEntries(),
                  pool.seal()));
    }
  }
}
