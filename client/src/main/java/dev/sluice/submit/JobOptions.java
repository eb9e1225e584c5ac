package dev.sluice.submit;

import dev.sluice.client.JobArray;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.config.Spans;
import dev.sluice.schema.JobSpec;
import dev.sluice.schema.OnStop;
import dev.sluice.schema.Role;
import dev.sluice.schema.Topology;
import dev.sluice.schema.Warning;
import dev.sluice.wire.Wire;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that describe a job. Each is also a key of a job file. */
public final class JobOptions {
  @Option(
      names = {"--id", "--name"},
      paramLabel = "ID",
      description =
          "The job's id, or the array's. Default: made from the command. Sending the same job under the same id again is harmless.")
  @Nullable String id;

  @Option(
      names = "--array",
      paramLabel = "INDEXES",
      description =
          "One job, ID-INDEX, for each index, such as 0-499%%50 for 50 at a time. It finds its index in SLUICE_ARRAY_INDEX, and in place of {index} in its arguments.")
  @Nullable String array;

  @Option(names = "--team", paramLabel = "NAME", description = "Default: SLUICE_TEAM.")
  @Nullable String team;

  @Option(names = "--user", paramLabel = "NAME", description = "Default: your user name.")
  @Nullable String user;

  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "Higher goes first, and may displace lower. Default: 0.")
  int priority;

  @Option(names = "--workers", paramLabel = "N", description = "How many workers. Default: 1.")
  int workers = 1;

  @Option(
      names = "--min-workers",
      paramLabel = "N",
      description = "This many start together or not at all. Default: --workers.")
  int minWorkers;

  @Mixin WorkerOptions worker;

  @Option(
      names = "--role",
      paramLabel = "KEY=VALUE,...",
      description =
          "Further workers of a smaller shape, which start with the others, such as name=launcher,gpus=0,cpus=2,workers=1.")
  List<String> roles = new ArrayList<>();

  @Mixin GateOptions gate;

  @Option(
      names = "--service",
      description = "It must keep running: each replica restarts whenever it ends.")
  boolean service;

  @Option(
      names = "--replicas",
      paramLabel = "N",
      description = "Makes it a service of this many replicas, ID-0 and so on. Default: 1.")
  @Nullable Integer replicas;

  @Option(
      names = "--topology",
      paramLabel = "NAME",
      description = "packed (the default), spread, one-node or one-rack.")
  String topology = "packed";

  @Option(
      names = "--prefer",
      paramLabel = "NAME",
      split = ",",
      description = "Nodes or racks that the job would like.")
  List<String> preferred = new ArrayList<>();

  @Option(
      names = "--on-stop",
      paramLabel = "NAME",
      description =
          "What a stop costs the job: resume, start-over, or never, which forbids it. Default: the pool's on-stop.default.")
  @Nullable String onStop;

  @Option(
      names = "--checkpoint-every",
      paramLabel = "SPAN",
      description =
          "It saves its work this often, and gives way to equals only just afterwards. Or have it print the line `@sluice checkpoint`.")
  String checkpointEvery = "0";

  @Option(
      names = "--stop-signal",
      paramLabel = "NAME",
      description =
          "What tells a worker to stop: TERM (the default), INT, HUP, QUIT, USR1 or USR2.")
  String stopSignal = "TERM";

  @Option(
      names = "--stop-grace",
      paramLabel = "SPAN",
      description = "How long a worker then has to exit. Default: the pool's stop-grace.")
  @Nullable String stopGrace;

  @Option(names = "--mix-models", description = "Its GPUs may be of different models.")
  boolean mixModels;

  @Option(
      names = "--movable",
      arity = "1",
      paramLabel = "true|false",
      description = "Whether compaction may move it. Default: true.")
  boolean movable = true;

  @Option(
      names = "--may-displace",
      arity = "1",
      paramLabel = "true|false",
      description = "Whether other jobs may be stopped for it. Default: true.")
  boolean mayDisplace = true;

  @Option(
      names = "--time-limit",
      paramLabel = "SPAN",
      description = "The most that it may run over all attempts, such as 90m. Default: none.")
  String timeLimit = "0";

  @Option(
      names = "--signal",
      paramLabel = "NAME@SPAN",
      description = "Send it a signal so long before its time limit, such as USR1@5m.")
  @Nullable String warning;

  @Option(
      names = "--retries",
      paramLabel = "N",
      description = "How often it runs again after a worker fails. Default: 0.")
  int retries;

  @Option(
      names = "--queue",
      paramLabel = "N",
      description = "The Tiresias queue that it starts in. Default: 0.")
  int queue;

  @Option(
      names = "--speedup",
      paramLabel = "X",
      split = ",",
      description = "Its speed with 1, 2, 3... workers.")
  List<Double> speedup = new ArrayList<>();

  @Option(
      names = "--work",
      paramLabel = "SPAN",
      description = "How long it would take on one worker.")
  String work = "0";

  @Option(names = "--group", paramLabel = "NAME", description = "A group to count it in.")
  String group = "";

  @Option(
      names = "--group-limit",
      paramLabel = "N",
      description = "How many jobs of the group may run at once.")
  int groupLimit;

  @Mixin ProgramOptions surroundings;

  @Mixin BagOptions bag;

  @Parameters(paramLabel = "COMMAND", description = "What each worker runs, after --.")
  List<String> command = new ArrayList<>();

  public List<String> command() {
    return command;
  }

  /** Whether the values make sense together is for the scheduler to say. */
  public Requested requested(Submitter submitter) {
    return requested(submitter, command.isEmpty() ? "" : command.get(0));
  }

  /** For a job that runs this program, whatever its command. */
  public Requested requested(Submitter submitter, String program) {
    JobSpec spec = spec(submitter, program.isEmpty() ? "" : submitter.directory());
    if (array == null && !spec.getService()) {
      return new Requested(id != null ? id : newId(submitter, program), spec, List.of());
    }
    JobArray members = members(spec.getService());
    String name = id != null ? id : group.isEmpty() ? newId(submitter, program) : group;
    Limits.check(
        group.isEmpty() || group.equals(name), "an array's id is its group; give --id or --group");
    spec.setGroup(name);
    spec.setGroupLimit(members.limit() > 0 ? members.limit() : groupLimit);
    return new Requested(name, spec, members.indexes());
  }

  private JobArray members(boolean ofService) {
    if (array != null) {
      Limits.check(!ofService, "a service has --replicas, and cannot be an array");
      return JobArray.parse(array);
    }
    int count = Objects.requireNonNullElse(replicas, 1);
    Limits.range("--replicas", count, 1, Limits.WORKERS_PER_JOB);
    return new JobArray(IntStream.range(0, count).boxed().toList(), 0);
  }

  private static String newId(Submitter submitter, String path) {
    String program =
        StringUtils.substringAfterLast("/" + path, '/').replaceAll("\\..[^.]*$|[^A-Za-z0-9_-]", "");
    String name =
        program.isEmpty() || program.startsWith("-") ? "job" : StringUtils.left(program, 32);
    return name + "-" + submitter.suffixes().get();
  }

  private JobSpec spec(Submitter submitter, String here) {
    return JobSpec.newBuilder()
        .setTeam(team != null ? team : submitter.team())
        .setUser(user != null ? user : submitter.user())
        .setPriority(priority)
        .setShape(Wire.SHAPE.toAvro(worker.shape()))
        .setWorkers(workers)
        .setMinWorkers(minWorkers)
        .setMaxWorkers(worker.maxWorkers)
        .setTopology(choice(Topology.class, "topology", topology))
        .setPreferred(preferred)
        .setOnStop(onStop == null ? OnStop.RESUME : choice(OnStop.class, "--on-stop", onStop))
        .setOnStopUnstated(onStop == null)
        .setCheckpointEveryMs(Spans.parseMs(checkpointEvery))
        .setStopGraceMs(stopGrace == null ? -1 : Spans.parseMs(stopGrace))
        .setMixModels(mixModels)
        .setMovable(movable)
        .setTimeLimitMs(Spans.parseMs(timeLimit))
        .setRetries(retries)
        .setQueue(queue)
        .setSpeedup(speedup)
        .setWorkMs(Spans.parseMs(work))
        .setGroup(group)
        .setGroupLimit(groupLimit)
        .setLaunch(surroundings.launch(command, here, signal(stopSignal)))
        .setBag(bag.bag(worker.feed()))
        .setGate(gate.gate(array != null, submitter.nowMs()))
        .setWarning(warning())
        .setService(service || replicas != null)
        .setMayDisplace(mayDisplace)
        .setRoles(
            roles.stream()
                .map(RoleOptions::parse)
                .map(role -> new Role(role.name(), Wire.SHAPE.toAvro(role.shape()), role.count()))
                .toList())
        .build();
  }

  private @Nullable Warning warning() {
    if (warning == null) {
      return null;
    }
    String[] parts = warning.split("@", -1);
    Limits.check(parts.length == 2, "--signal: write '" + warning + "' like USR1@5m");
    Limits.check(Spans.parseMs(timeLimit) > 0, "--signal needs --time-limit");
    return new Warning(signal(parts[0]), Spans.parseMs(parts[1]));
  }

  /** USR1, also for usr1 and SIGUSR1. */
  public static String signal(String text) {
    return text.toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
  }

  /** Leaves out UNKNOWN, which stands for the symbols of later versions. */
  static <E extends Enum<E>> E choice(Class<E> type, String what, String name) {
    Map<String, E> known = new LinkedHashMap<>();
    EnumSet.allOf(type).forEach(symbol -> known.put(Names.of(symbol), symbol));
    known.remove("unknown");
    return Optional.ofNullable(known.get(name.toLowerCase(Locale.ROOT).replace('_', '-')))
        .orElseThrow(() -> Names.unknown(what, name, known.keySet()));
  }
}
