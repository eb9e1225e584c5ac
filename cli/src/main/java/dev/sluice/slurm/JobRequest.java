package dev.sluice.slurm;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.client.JobArray;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.constraint.Counters;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.schema.After;
import dev.sluice.schema.Condition;
import dev.sluice.schema.Gate;
import dev.sluice.schema.JobSpec;
import dev.sluice.schema.Launch;
import dev.sluice.schema.OnStop;
import dev.sluice.schema.Warning;
import dev.sluice.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** What sbatch and srun ask for, as a job of Sluice's. */
final class JobRequest {
  /** Those that both commands have. */
  static final String OPTIONS =
      """
    -J --job-name=NAME          Need not be unique.
    -p --partition=POOL         Default: the first pool.
    -A --account=TEAM           Default: SLUICE_TEAM.
    -q --qos=NAME               A priority, by its name in SLUICE_QOS.
    -N --nodes=N                Of MIN-MAX, the minimum.
    -n --ntasks=N               They are spread evenly over the nodes.
       --ntasks-per-node=N      Tasks on each node.
       --tasks-per-node=N       The same.
       --ntasks-per-gpu=N       Tasks for each GPU.
    -G --gpus=[TYPE:]N          In all.
       --gres=gpu[:TYPE]:N      On each node.
       --gpus-per-node=[TYPE:]N The same.
       --gpus-per-task=[TYPE:]N Each task sees only its own.
    -c --cpus-per-task=N        Default: 1.
       --cpus-per-gpu=N         In place of that.
       --mem=SIZE               On each node. Default: no limit.
       --mem-per-cpu=SIZE       In place of that.
       --mem-per-gpu=SIZE       In place of that.
    -t --time=TIME              M, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
    -C --constraint=LABELS      Nodes' labels, KEY or KEY=VALUE, joined by & and |.
    -w --nodelist=NODES         Exactly these nodes.
    -x --exclude=NODES          None of these.
       --exclusive              All of each node's CPUs and GPUs.
    -d --dependency=LIST        after, afterany, afterok, afternotok, aftercorr and singleton, joined by commas.
       --kill-on-invalid-dep=yes|no  Cancel it if a dependency cannot be met. Default: no.
    -b --begin=TIME             Not before this time.
    -H --hold                   Not before `scontrol release`.
       --signal=[B:]NAME[@S]    Sent S seconds before the time limit, and before the job gives way.
    -D --chdir=DIR              The working directory.
    -o --output=PATTERN         Takes %j %J %A %a %x %u %N %t %s %n.
    -e --error=PATTERN          Default: with the output.
       --open-mode=append|truncate  Default: truncate.
       --export=ALL|NONE|LIST   The variables to pass on. Default: ALL.
       --comment=TEXT           Kept as a label.
    -M --clusters=NAME          sluice.
    -Q --quiet                  No warnings about the next five.
       --mail-type=TYPE         Has no effect.
       --mail-user=ADDRESS      Has no effect.
       --wckey=KEY              Has no effect.
       --hint=HINT              Has no effect.
       --cpu-bind=TYPE          Has no effect.
    """;

  private static final List<String> WITHOUT_EFFECT =
      List.of("mail-type", "mail-user", "wckey", "hint", "cpu-bind");
  private static final Pattern SIGNAL = Pattern.compile("(B:)?(\\w+)(?:@(\\d{1,5}))?");

  final String pool;
  final String name;
  final Geometry geometry;
  final JobArray array;

  private final Caller caller;
  private final Cluster cluster;
  private final Options.Given given;
  private final NodeChoice choice;

  JobRequest(Caller caller, Cluster cluster, Options.Given given, String defaultName) {
    this.caller = caller;
    this.cluster = cluster;
    this.given = given;
    List<String> pools = cluster.gateway().pools();
    pool = given.text("partition", pools.get(0));
    Limits.check(
        pools.contains(pool),
        "invalid partition specified: " + pool + "; name one of " + String.join(", ", pools));
    name = given.text("job-name", defaultName);
    array =
        given.has("array") ? JobArray.parse(given.text("array", "")) : new JobArray(List.of(), 0);
    Limits.check(
        array.indexes().stream().allMatch(index -> index < JobNumber.MOST_TASKS),
        "Invalid job array specification: an index must be below " + JobNumber.MOST_TASKS);
    choice = new NodeChoice(cluster, pool, given);
    geometry = Geometry.of(given, choice::sizes);
  }

  /**
   * Under the names that the rest of this package uses, and with a word on those that do nothing.
   */
  static Options.Given accepted(Caller caller, String command, Options.Given given) {
    if (!given.has("quiet")) {
      WITHOUT_EFFECT.stream()
          .filter(given::has)
          .forEach(option -> caller.warn(command, "--" + option + " has no effect in Sluice"));
    }
    return given.has("tasks-per-node")
        ? given.overriddenBy(
            new Options.Given(
                Map.of("ntasks-per-node", given.text("tasks-per-node", "")), given.words()))
        : given;
  }

  String team() {
    return given.text("account", caller.variable("SLUICE_TEAM"));
  }

  JobSpec spec(long number, List<String> command, Map<String, String> moreLabels) {
    Map<String, String> labels = new TreeMap<>(moreLabels);
    labels.put(dev.sluice.cluster.Launch.TITLE, name);
    if (given.has("comment")) {
      labels.put("sluice.dev/comment", given.text("comment", ""));
    }
    int nodes = geometry.tasks().size();
    boolean isArray = !array.indexes().isEmpty();
    Map<String, Long> apart =
        nodes == 1
            ? Map.of()
            : Map.of(
                Counters.ONE + number + (isArray ? "-" + dev.sluice.cluster.JobSpec.INDEX : ""),
                1L);
    long limitMs = Clock.limitMs(given.text("time", "0"));
    return JobSpec.newBuilder()
        .setTeam(team())
        .setUser(caller.user())
        .setPriority(priority())
        .setShape(
            Wire.SHAPE.toAvro(
                new Shape(
                    geometry.gpus(),
                    Shape.WHOLE,
                    0,
                    geometry.cpus() * 1000,
                    geometry.memoryMib(),
                    choice.models,
                    Map.of(),
                    choice.terms,
                    List.of(),
                    apart)))
        .setWorkers(nodes)
        .setOnStop(given.has("no-requeue") ? OnStop.NEVER : OnStop.START_OVER)
        .setMovable(false)
        .setTimeLimitMs(limitMs)
        .setWarning(warning(limitMs))
        .setGroup(isArray ? Long.toString(number) : "")
        .setGroupLimit(array.limit())
        .setGate(gate(isArray))
        .setLaunch(
            Launch.newBuilder()
                .setCommand(command)
                .setDirectory("/")
                .setLabels(labels)
                .setRestartOnResize(false)
                .build())
        .build();
  }

  private int priority() {
    Map<String, String> levels = new TreeMap<>(Map.of("normal", "0"));
    for (String pair : StringUtils.split(caller.variable("SLUICE_QOS"), ", ")) {
      Limits.check(pair.matches("[^=]+=-?\\d{1,9}"), "write SLUICE_QOS like high=10,low=-10");
      levels.put(StringUtils.substringBefore(pair, "="), StringUtils.substringAfter(pair, "="));
    }
    String qos = given.text("qos", "normal");
    Limits.check(
        levels.containsKey(qos),
        "Invalid qos specification '"
            + qos
            + "'; SLUICE_QOS, written like high=10,low=-10, has "
            + String.join(", ", levels.keySet()));
    return Integer.parseInt(levels.getOrDefault(qos, ""));
  }

  private @Nullable Warning warning(long limitMs) {
    if (!given.has("signal")) {
      return null;
    }
    Matcher parts = SIGNAL.matcher(given.text("signal", ""));
    Limits.check(
        parts.matches(), "Invalid --signal specification; write it like USR1@90 or B:USR1@90");
    long beforeMs = Math.max(1, NumberUtils.toLong(parts.group(3), 60) * 1000);
    // Slurm, too, lets such a job run for a moment first.
    return new Warning(
        requireNonNullElse(parts.group(1), "") + Scancel.signal(parts.group(2)),
        limitMs > 0 && beforeMs >= limitMs ? limitMs - 30_000 : beforeMs);
  }

  private Gate gate(boolean isArray) {
    String list = given.text("dependency", "");
    Limits.check(
        !list.contains("?"), "Sluice does not support '?' in --dependency; all must be met");
    Limits.check(!list.contains("+"), "Sluice does not support a delay in --dependency");
    List<After> after = new ArrayList<>();
    for (String item : given.list("dependency")) {
      after.addAll(item.equals("singleton") ? namesakes() : dependency(item, isArray));
    }
    String kill = given.text("kill-on-invalid-dep", "no");
    Limits.check(kill.matches("yes|no"), "--kill-on-invalid-dep must be yes or no");
    return new Gate(
        after,
        given.has("begin")
            ? Clock.timeMs("--begin", given.text("begin", ""), System.currentTimeMillis(), true)
            : 0,
        given.has("hold"),
        !after.isEmpty() && kill.equals("no"));
  }

  /** The user's unfinished jobs of the same name. */
  private List<After> namesakes() {
    return cluster.jobs(List.of()).stream()
        .filter(
            job ->
                !job.hasEnded()
                    && job.pool().equals(pool)
                    && job.name().equals(name)
                    && job.user().equals(cluster.user()))
        .map(job -> job.isTask() ? job.group() : job.id())
        .distinct()
        .map(id -> new After(id, Condition.END))
        .toList();
  }

  private static List<After> dependency(String item, boolean isArray) {
    List<String> parts =
        List.of((JobNumber.parse(item).isPresent() ? "afterany:" + item : item).split(":", -1));
    Limits.check(parts.size() > 1, "Job dependency problem: '" + item + "' names no job");
    Condition condition =
        switch (parts.get(0)) {
          case "after" -> Condition.START;
          case "afterany" -> Condition.END;
          case "afterok", "aftercorr" -> Condition.SUCCESS;
          case "afternotok" -> Condition.FAILURE;
          default ->
              throw new BadInputException(
                  "Sluice does not support the dependency '" + parts.get(0) + "'");
        };
    String suffix =
        parts.get(0).equals("aftercorr") && isArray ? "-" + dev.sluice.cluster.JobSpec.INDEX : "";
    List<After> after = new ArrayList<>();
    for (String text : parts.subList(1, parts.size())) {
      String id =
          JobNumber.parse(StringUtils.removeEnd(text, "_*")).map(JobNumber::id).orElse(text);
      Limits.check(!id.isEmpty(), "Job dependency problem: '" + item + "' names no job");
      after.add(new After(id + suffix, condition));
    }
    return after;
  }
}
