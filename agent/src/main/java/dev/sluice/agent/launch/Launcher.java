package dev.sluice.agent.launch;

import dev.sluice.agent.device.Layout;
import dev.sluice.agent.host.Proc;
import dev.sluice.agent.host.Text;
import dev.sluice.agent.host.Tool;
import dev.sluice.agent.launch.Accounts.Account;
import dev.sluice.cluster.Heartbeat;
import dev.sluice.config.Limits;
import dev.sluice.schema.Launch;
import dev.sluice.schema.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a task into the argument list that runs it. */
public final class Launcher {
  /**
   * How to start one run.
   *
   * @param wrapped whether the command is a container engine's
   * @param hidden variables for the keeper, which carry what must be in no file or argument
   * @param copy a shell command through which the output passes on its way to the log; empty for
   *     none
   */
  public record Plan(
      List<String> command,
      String cleanup,
      Fence.Pen pen,
      boolean wrapped,
      Map<String, String> hidden,
      String copy) {
    @Override
    public String toString() {
      return command.toString();
    }
  }

  /** In an account's home: the fingerprints of the keys that may enter its jobs. */
  public static final String TRUSTED_KEYS = ".config/sluice/trusted-keys";

  private static final String HIDDEN = "SLUICE_SECRET_";

  /** Hands a container engine the secrets as a file of variables that exists only as a pipe. */
  private static final String WITH_SECRETS_FILE =
      "file=$SLUICE_SECRETS; unset SLUICE_SECRETS; exec \"$@\" 3<<END\n$file\nEND";

  /** Not after a dollar sign, where it would be a variable in the job's own script. */
  private static final Pattern PLACEHOLDER = Pattern.compile("(?<!\\$)\\{([a-z_]+)}");

  private final Accounts accounts;
  private final Wrapper wrapper;
  private final Variables variables;
  private final Secrets secrets;
  private final Fence fence;
  private final Supplier<Layout> devices;

  /** With a wrapper, the fence is not used. */
  public Launcher(
      Accounts accounts,
      Wrapper wrapper,
      Variables variables,
      Secrets secrets,
      Fence fence,
      Supplier<Layout> devices) {
    this.accounts = accounts;
    this.wrapper = wrapper;
    this.variables = variables;
    this.secrets = secrets;
    this.fence = fence;
    this.devices = devices;
  }

  /** What is not enforced. */
  public List<String> warnings() {
    return Stream.of(
            wrapper.isUsed() ? wrapper.warning() : fence.warning(devices.get()),
            variables.warning())
        .flatMap(Optional::stream)
        .toList();
  }

  /** What this node can do that release 0.1.0's could not. */
  public List<String> features() {
    List<String> features =
        new ArrayList<>(List.of(Heartbeat.STOP_SIGNAL, Heartbeat.SIGNALS, Heartbeat.OUTPUT));
    if (!wrapper.isUsed() || wrapper.takes("secrets")) {
      features.add(Heartbeat.SECRETS);
    }
    return features;
  }

  public Optional<Share> share(Task task) {
    return Share.of(task, devices.get());
  }

  /** Finds out at the start what would otherwise fail every worker. */
  public void check() throws IOException {
    Limits.check(!Proc.BOOT_ID.isEmpty(), "the agent needs Linux, with /proc");
    List<String> programs =
        new ArrayList<>(
            List.of("setsid", "setpriv", "getent", "env", "sed", "dd", "stat", "timeout"));
    wrapper.words().stream().limit(1).forEach(programs::add);
    for (String program : programs) {
      Limits.check(
          Tool.exists(program), "the agent needs " + program + ", which is not on its PATH");
    }
    accounts.check(wrapper.isUsed());
  }

  /** Whether the key is the one that the job names, or one that its user trusts. */
  public boolean admits(Task task, String fingerprint) throws JobFault, IOException {
    if (fingerprint.equals(task.getLaunch().getLabels().get(dev.sluice.cluster.Launch.KEY))) {
      return true;
    }
    Account account = accounts.of(task.getTeam(), task.getUser());
    return accounts.believes(task.getUser(), account)
        && accounts.canBecome(account)
        && Secrets.readAs(accounts.become(account), Path.of(account.home(), TRUSTED_KEYS))
            .map(Text::words)
            .orElse(List.of())
            .contains(fingerprint);
  }

  /** How to run a further command as the task's own is run. */
  public Plan planVisit(Task task, Mark mark, List<String> command) throws JobFault, IOException {
    return plan(task, mark, facts(task, mark), command, "");
  }

  public Plan plan(Task task, Mark mark) throws JobFault, IOException {
    List<String> command = task.getLaunch().getCommand();
    require(!command.isEmpty(), "the job has no command");
    Map<String, String> facts = facts(task, mark);
    return plan(
        task,
        mark,
        facts,
        command.stream().map(word -> fill(word, facts)).toList(),
        task.getLaunch().getOutput());
  }

  /** {@code output} is the pattern of a file that gets a copy of the output; empty for none. */
  private Plan plan(
      Task task, Mark mark, Map<String, String> facts, List<String> command, String output)
      throws JobFault, IOException {
    Launch launch = task.getLaunch();
    for (String variable : launch.getEnvironment().keySet()) {
      require(variable.matches("[^=-][^=]*"), "'" + variable + "' cannot name a variable");
    }
    Account account = accounts.of(task.getTeam(), task.getUser());
    // Only a variable: a job's own script may well hold "{owner}".
    facts.put("owner", mark.text());
    if (!task.getRole().isEmpty()) {
      facts.put("role", task.getRole());
    }
    Layout layout = devices.get();
    Fence.Pen pen = wrapper.isUsed() ? Fence.Pen.NONE : fence.around(task, mark.name(), layout);
    boolean confined = pen.confined() || wrapper.takes("devices");
    List<String> environment = variables.of(task, defaults(account), facts, layout, confined);
    String copy = output.isEmpty() ? "" : copy(task, account, fill(output, facts));
    List<String> words = new ArrayList<>();
    if (!copy.isEmpty()) {
      // A job whose output cannot be written fails at once, and not after its work.
      Collections.addAll(
          words, "/bin/sh", "-c", copy + " </dev/null || exit 126; exec \"$@\"", "sh");
    }
    words.addAll(
        wrapper.isUsed()
            ? inContainer(task, account, mark.name(), environment)
            : onNode(task, account, environment));
    words.addAll(command);
    require(words.stream().noneMatch(word -> word.contains("\0")), "the job holds a NUL character");
    return new Plan(
        words,
        fill(wrapper.cleanup(), Map.of("name", mark.name())),
        pen,
        wrapper.isUsed(),
        hide(secrets.of(task, account, accounts)),
        copy);
  }

  private Map<String, String> hide(Map<String, String> values) throws JobFault {
    Map<String, String> hidden = new HashMap<>();
    if (wrapper.isUsed()) {
      require(
          values.values().stream().noneMatch(value -> value.contains("\n")),
          "a container cannot be given a secret of several lines");
      hidden.put(
          "SLUICE_SECRETS",
          values.entrySet().stream()
              .map(each -> each.getKey() + "=" + each.getValue())
              .collect(Collectors.joining("\n")));
    } else {
      values.forEach((name, value) -> hidden.put(HIDDEN + name, value));
    }
    return hidden;
  }

  private String copy(Task task, Account account, String file) throws JobFault {
    List<String> words = asUser(task, account);
    Collections.addAll(words, "--", "tee", "-a", "--", file);
    return Text.quoted(words);
  }

  /** Ends within the options of {@code env}, in the job's directory and with no variables. */
  private List<String> asUser(Task task, Account account) throws JobFault {
    require(
        accounts.canBecome(account), "the agent is not root, so it cannot be " + account.name());
    String home = Files.isDirectory(Path.of(account.home())) ? account.home() : "/";
    String directory = task.getLaunch().getDirectory();
    List<String> words = new ArrayList<>(accounts.become(account));
    Collections.addAll(words, "env", "-i", "-C", directory.isEmpty() ? home : directory);
    return words;
  }

  /** An image has its own PATH, but no entry for the account, without which PyTorch raises. */
  private Map<String, String> defaults(Account account) {
    Map<String, String> defaults = new HashMap<>();
    if (!wrapper.isUsed() || !variables.legacy()) {
      defaults.putAll(
          Map.of("HOME", account.home(), "USER", account.name(), "LOGNAME", account.name()));
    }
    if (!wrapper.isUsed()) {
      defaults.putAll(Map.of("PATH", Tool.PATH, "LANG", "C.UTF-8"));
    }
    return defaults;
  }

  /** The job's variables take effect only once privileges are gone. */
  private List<String> onNode(Task task, Account account, List<String> environment)
      throws JobFault {
    Launch launch = task.getLaunch();
    require(launch.getImage().isEmpty(), "the job has an image, and the node has no --wrapper");
    List<String> words = asUser(task, account);
    if (launch.getSecrets().isEmpty()) {
      words.add("--");
    } else {
      // env itself puts the values in, so that no argument holds one.
      Collections.addAll(
          words,
          "-S",
          launch.getSecrets().stream()
              .map(name -> name + "=${" + HIDDEN + name + "}")
              .collect(Collectors.joining(" ")));
    }
    words.addAll(environment);
    if (launch.getCommand().get(0).contains("=")) {
      // env would take such a program for one more variable.
      Collections.addAll(words, "/usr/bin/nice", "-n", "0", "--");
    }
    return words;
  }

  /** The wrapper itself runs as the agent, and with none of the job's variables. */
  private List<String> inContainer(
      Task task, Account account, String name, List<String> environment) throws JobFault {
    Launch launch = task.getLaunch();
    String image = launch.getImage().isEmpty() ? wrapper.defaultImage() : launch.getImage();
    require(
        !image.isEmpty() || !wrapper.takes("image"),
        "the node runs only containers, and the job has no image");
    require(image.matches("|[\\w/][\\w./:@+#-]*"), "'" + image + "' cannot name an image");
    require(
        launch.getDirectory().matches("|/[^:,]*"),
        "a container's directory must be an absolute path without colons or commas");
    Map<String, String> values = new HashMap<>();
    values.put("name", name);
    values.put("image", image);
    values.put("directory", launch.getDirectory());
    values.put("devices", task.getDevices().isEmpty() ? "none" : Variables.uuids(task));
    values.put("user", account.name());
    values.put("home", account.home());
    values.put("uid", Long.toString(account.uid()));
    values.put("gid", Long.toString(account.gid()));
    values.put("cpus", Double.toString(task.getCpuMilli() / 1000.0));
    values.put("memory_mib", Integer.toString(task.getMemoryMib()));
    values.put("secrets", "/dev/fd/3");
    List<String> words = new ArrayList<>();
    if (wrapper.takes("secrets")) {
      Collections.addAll(words, "/bin/sh", "-c", WITH_SECRETS_FILE, "sh");
    }
    for (String word : wrapper.words()) {
      if (word.contains("{env}")) {
        environment.forEach(each -> words.add(fill(word, Map.of("env", each))));
      } else {
        words.add(fill(word, values));
      }
    }
    return words;
  }

  /** Each is a placeholder, and in capitals after SLUICE_ a variable. */
  private static Map<String, String> facts(Task task, Mark mark) {
    Map<String, String> facts = new TreeMap<>();
    facts.put("job", task.getJob());
    facts.put("worker", mark.name());
    facts.put("attempt", Long.toString(task.getAttempt()));
    facts.put("generation", Long.toString(task.getGeneration()));
    facts.put("rank", Integer.toString(task.getRank()));
    facts.put("world_size", Integer.toString(task.getWorldSize()));
    facts.put("master_addr", task.getMasterAddress());
    facts.put("master_port", Integer.toString(task.getPort()));
    facts.put("peers", String.join(",", task.getPeers()));
    facts.put("gpus", Integer.toString(task.getDevices().size()));
    facts.put("gpu_milli", Integer.toString(task.getMilli()));
    facts.put("gpu_memory_mib", Integer.toString(task.getGpuMemoryMib()));
    return facts;
  }

  private static String fill(String word, Map<String, String> values) {
    return PLACEHOLDER
        .matcher(word)
        .replaceAll(
            found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group())));
  }

  private static void require(boolean condition, String fault) throws JobFault {
    if (!condition) {
      throw new JobFault(fault);
    }
  }
}
