package dev.sluice.agent.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A Linux process. Its start time tells it from a later one with the same id. */
public record Proc(long pid, long parent, long session, long startTicks, boolean zombie) {
  /**
   * The variable of a process that only carries others' output, and passes signals on by itself.
   */
  public static final String RELAY = "SLUICE_RELAY";

  private static final Path ROOT = Path.of("/proc");
  private static final Pattern UID = Pattern.compile("\nUid:\\s+(\\d{1,10})");

  private static final Pattern CAUGHT = Pattern.compile("\nSigCgt:\\s+(\\p{XDigit}+)");
  private static final Map<String, Integer> SIGNAL_NUMBERS =
      Map.of("HUP", 1, "INT", 2, "QUIT", 3, "USR1", 10, "USR2", 12, "TERM", 15);

  /** Ids and start times mean nothing after this has changed. */
  public static final String BOOT_ID = Disk.peek(ROOT.resolve("sys/kernel/random/boot_id")).strip();

  public static final long OWN_UID = new UnixSystem().getUid();

  /** From {@code /proc/PID/stat}, or a copy of it. Empty if it is absent, unfinished or damaged. */
  public static Optional<Proc> read(Path stat) {
    String line = Disk.peek(stat);
    if (!line.endsWith("\n")) {
      return Optional.empty();
    }
    try {
      return Optional.of(parse(line));
    } catch (NumberFormatException | IndexOutOfBoundsException damaged) {
      return Optional.empty();
    }
  }

  private static Proc parse(String line) {
    // The name, in brackets, may hold anything.
    String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ", 21);
    boolean threadsGone = Long.parseLong(fields[17]) <= 1;
    return new Proc(
        Long.parseLong(line.substring(0, line.indexOf(' '))),
        Long.parseLong(fields[1]),
        Long.parseLong(fields[3]),
        Long.parseLong(fields[19]),
        (fields[0].equals("Z") || fields[0].equals("X")) && threadsGone);
  }

  public static Optional<Proc> of(long pid) {
    return read(ROOT.resolve(pid + "/stat"));
  }

  /** Oldest first, so parents come before their children. Kernel threads may be left out. */
  public static List<Proc> all() {
    String[] names = requireNonNull(new File("/proc").list());
    Set<String> skipped = kernelThreads();
    return Stream.of(names)
        .filter(name -> Character.isDigit(name.charAt(0)) && !skipped.contains(name))
        .flatMap(name -> of(Long.parseLong(name)).stream())
        .sorted(comparingLong(Proc::startTicks).thenComparingLong(Proc::pid))
        .toList();
  }

  /** A node with many cores has thousands. In a container, process 2 is another. */
  private static Set<String> kernelThreads() {
    return Disk.peek(ROOT.resolve("2/stat")).matches("(?s)2 \\(kthreadd\\) . 0 .*")
        ? Set.copyOf(Text.words(Disk.peek(ROOT.resolve("2/task/2/children"))))
        : Set.of();
  }

  public boolean isAlive() {
    return of(pid).filter(now -> now.startTicks == startTicks && !now.zombie).isPresent();
  }

  public boolean isRelay() {
    return variable(RELAY).isPresent();
  }

  public boolean hasVariable(String name, String value) {
    return strings("environ").contains(name + "=" + value);
  }

  /** As it was when the program began. Only root can read those of other accounts. */
  public Optional<String> variable(String name) {
    return strings("environ").stream()
        .filter(each -> each.startsWith(name + "="))
        .map(each -> each.substring(name.length() + 1))
        .findFirst();
  }

  public List<String> arguments() {
    return strings("cmdline");
  }

  /** The account that started it; -1 if it is gone. */
  public long uid() {
    Matcher real = UID.matcher(Disk.peek(ROOT.resolve(pid + "/status")));
    return real.find() ? Long.parseLong(real.group(1)) : -1;
  }

  /** Whether it has a handler for the signal of this name. */
  public boolean handles(String signal) {
    Matcher caught = CAUGHT.matcher(Disk.peek(ROOT.resolve(pid + "/status")));
    Integer number = SIGNAL_NUMBERS.get(signal);
    return number != null
        && caught.find()
        && new BigInteger(caught.group(1), 16).testBit(number - 1);
  }

  /** Where one of its links leads, such as {@code cwd}. */
  public Optional<Path> link(String name) {
    try {
      return Optional.of(Files.readSymbolicLink(ROOT.resolve(pid + "/" + name)));
    } catch (IOException goneOrForbidden) {
      return Optional.empty();
    }
  }

  private List<String> strings(String file) {
    byte[] bytes = Disk.peek(ROOT.resolve(pid + "/" + file)).getBytes(ISO_8859_1);
    return List.of(StringUtils.split(new String(bytes, UTF_8), '\0'));
  }

  public void terminate() {
    ProcessHandle.of(pid).filter(handle -> isAlive()).ifPresent(ProcessHandle::destroy);
  }

  /** Sends the signal of this name, or TERM for none. Java itself can send no other. */
  public static void signal(String name, List<Proc> processes) throws IOException {
    if (name.isEmpty()) {
      processes.forEach(Proc::terminate);
      return;
    }
    List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "kill -s \"$0\" \"$@\"", name));
    processes.stream()
        .filter(Proc::isAlive)
        .forEach(process -> command.add(Long.toString(process.pid)));
    new ProcessBuilder(command)
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit()
        .join();
  }

  public void kill() {
    ProcessHandle.of(pid).filter(handle -> isAlive()).ifPresent(ProcessHandle::destroyForcibly);
  }
}
