package dev.sluice.slurm;

import static java.util.Objects.requireNonNull;

import dev.sluice.agent.host.Disk;
import dev.sluice.agent.host.Proc;
import dev.sluice.agent.host.Text;
import dev.sluice.client.Json;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * One job's private directory, on a file system that the nodes share. The job itself carries only
 * the path, and a digest of the script and the description.
 */
record Spool(Path directory) {
  private static final Duration KEEP = Duration.ofDays(30);

  /** Makes it if need be. */
  static Path root(Caller caller) throws IOException {
    Path root = place(caller);
    Path home = requireNonNull(root.getParent());
    Files.createDirectories(home.getParent());
    Files.createDirectories(home, ownerOnly());
    // Its owner could change what the user's jobs run.
    Limits.check(
        caller.variable("SLUICE_SPOOL").isEmpty()
            || Files.getAttribute(home, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                .equals((int) Proc.OWN_UID),
        home + " is not yours; have it removed, or set another SLUICE_SPOOL");
    return Files.createDirectories(root, ownerOnly());
  }

  /** Empty unless the caller submitted it through these commands. */
  static Optional<Description> find(Caller caller, long number) {
    try {
      return Optional.of(new Spool(place(caller).resolve(Long.toString(number))).description());
    } catch (IOException none) {
      return Optional.empty();
    }
  }

  /**
   * One for each way to a cluster, so that no cluster's jobs are cleared away for being unknown to
   * another.
   */
  private static Path place(Caller caller) {
    String chosen = caller.variable("SLUICE_SPOOL");
    Path home =
        chosen.isEmpty()
            ? Path.of(
                caller.environment().getOrDefault("HOME", System.getProperty("user.home")),
                ".local/state/sluice/slurm")
            : caller.directory().resolve(chosen).resolve(caller.user());
    String server = caller.variable("SLUICE_SERVER");
    Deployment deployment = server.isEmpty() ? caller.deployment() : new Deployment(Map.of());
    return home.resolve(
        Text.digest(
            server, deployment.get(Deployment.BOOTSTRAP), deployment.get(Deployment.PREFIX)));
  }

  /** Empty if the user has a job of this number. */
  static Optional<Spool> claim(Path root, long number) throws IOException {
    try {
      return Optional.of(
          new Spool(Files.createDirectory(root.resolve(Long.toString(number)), ownerOnly())));
    } catch (FileAlreadyExistsException e) {
      return Optional.empty();
    }
  }

  /** Slurm's commands, for the job's PATH. */
  static Path bin(Path root) throws IOException {
    Path bin = root.resolve("bin-" + Text.digest(Links.invocation()));
    if (!Files.exists(bin.resolve(Slurm.COMMANDS.get(Slurm.COMMANDS.size() - 1)))) {
      Links.make(bin);
    }
    return bin;
  }

  /** Once a day, deletes what is left of old jobs that no pool remembers. */
  static void sweep(Path root, Supplier<Set<String>> remembered) throws IOException {
    Path mark = root.resolve("swept");
    long nowMs = System.currentTimeMillis();
    if (mark.toFile().lastModified() > nowMs - Duration.ofDays(1).toMillis()) {
      return;
    }
    Files.writeString(mark, Instant.ofEpochMilli(nowMs).toString());
    List<File> old =
        Stream.of(requireNonNull(root.toFile().listFiles()))
            .filter(
                file ->
                    StringUtils.isNumeric(file.getName())
                        && file.lastModified() < nowMs - KEEP.toMillis())
            .toList();
    Set<String> kept = old.isEmpty() ? Set.of() : remembered.get();
    old.stream().filter(file -> !kept.contains(file.getName())).forEach(FileUtils::deleteQuietly);
  }

  /** Returns the digest. */
  String store(Description description, byte[] script) throws IOException {
    Files.write(script(), script);
    Files.setPosixFilePermissions(script(), PosixFilePermissions.fromString("rwx------"));
    Files.write(directory.resolve("job.json"), Json.MAPPER.writeValueAsBytes(description));
    String umask =
        Disk.peek(Path.of("/proc/self/status"))
            .lines()
            .filter(line -> line.startsWith("Umask:"))
            .map(line -> line.substring(6).strip())
            .findFirst()
            .orElse("022");
    Files.writeString(
        directory.resolve("start"), "umask " + umask + "\n" + Links.invocation() + " \"$@\"\n");
    return digest();
  }

  /** Runs one of {@link Runner}'s two commands. */
  List<String> command(String verb, String digest) {
    return List.of(
        "/bin/sh", directory.resolve("start").toString(), verb, directory.toString(), digest);
  }

  Description description() throws IOException {
    return Json.MAPPER.readValue(
        Files.readAllBytes(directory.resolve("job.json")), Description.class);
  }

  void verify(String digest) throws IOException {
    Limits.check(
        digest().equals(digest),
        "the files in " + directory + " have changed since the job was submitted");
  }

  Path script() {
    return directory.resolve("slurm_script");
  }

  /** Has a directory for each attempt. */
  Path attempts(JobNumber job) throws IOException {
    return Files.createDirectories(directory.resolve("run-" + job.id()));
  }

  void delete() {
    FileUtils.deleteQuietly(directory.toFile());
  }

  private String digest() throws IOException {
    return DigestUtils.sha256Hex(
        ArrayUtils.addAll(
            Files.readAllBytes(directory.resolve("job.json")), Files.readAllBytes(script())));
  }

  private static FileAttribute<?> ownerOnly() {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
  }
}
