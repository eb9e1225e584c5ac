package dev.sluice.config;

import static dev.sluice.config.Setting.choice;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A pool's settings. They reach the engine through the journal only, and can change at any time.
 */
public final class Settings {
  /** What to do about a job whose GPUs are measured idle. */
  public enum IdleReclaim {
    OFF,
    ADVISE,
    ACT
  }

  /** What a stop is taken to cost a job that does not say. */
  public enum OnStopDefault {
    RESUME,
    START_OVER,
    NEVER
  }

  private static final Map<String, Setting<?>> ALL = new LinkedHashMap<>();

  public static final Setting<PolicyName> POLICY =
      define("policy", "tiresias", PolicyName::parse, "The queueing policy.");
  public static final Setting<List<Long>> THRESHOLDS_MILLI_MS =
      define(
          "tiresias.thresholds",
          "3600",
          Settings::thresholds,
          "GPU-seconds of service at which a job leaves each queue but the last; ascending.");
  public static final Setting<Double> PROMOTE_FACTOR =
      define(
          "tiresias.promote-factor",
          "8",
          text -> Setting.isOff(text) ? Double.POSITIVE_INFINITY : Setting.number(text, 0.001, 1e6),
          "A demoted job returns to queue 0 once it has waited this many times as long as it ran; or off.");
  public static final Setting<Long> AGEING_MS =
      define(
          "learned.ageing",
          "120h",
          text -> Math.max(1000, Setting.spanOrOff(text)),
          "Under learned, a job's index doubles each time it has waited this long; or off.");
  public static final Setting<Long> MIN_RUN_TIME_MS =
      define(
          "min-run-time", "60s", Spans::parseMs, "How long a job runs before another may stop it.");
  public static final Setting<Long> RESIZE_INTERVAL_MS =
      define(
          "resize-interval",
          "5m",
          Spans::parseMs,
          "How long an elastic job keeps its size, unless a waiting job needs its workers.");
  public static final Setting<Long> RESTART_COST_MS =
      define(
          "restart-cost",
          "60s",
          Spans::parseMs,
          "How long a resumed, moved or resized job is taken to make no progress.");
  public static final Setting<Boolean> PREEMPTION =
      define(
          "preemption",
          "on",
          Setting::flag,
          "Whether running workers may be stopped or moved to make room.");
  public static final Setting<Boolean> PAUSED =
      define(
          "paused",
          "off",
          Setting::flag,
          "A paused pool accepts jobs and lets them end, but starts and displaces nothing.");
  public static final Setting<Boolean> ADVISE_ONLY =
      define(
          "advise-only",
          "off",
          Setting::flag,
          "Write decisions, marked as advice, and no assignments.");

  public static final Setting<Placement.Name> PLACEMENT =
      define(
          "placement",
          "fgd-plus",
          choice(Placement.Name.class, "placement"),
          "How nodes are chosen.");
  public static final Setting<Placement.DeviceChoice> DEVICE_CHOICE =
      define(
          "device-choice",
          "auto",
          choice(Placement.DeviceChoice.class, "device choice"),
          "Which device a share goes on: auto (the placement's own rule), best, worst or random.");
  public static final Setting<Placement.DotMethod> DOT_METHOD =
      define(
          "dot-product.method",
          "merge",
          choice(Placement.DotMethod.class, "method"),
          "How dot-product treats a node's devices: merge, share, divide or extend.");
  public static final Setting<Placement.DotNorm> DOT_NORM =
      define(
          "dot-product.norm",
          "max",
          choice(Placement.DotNorm.class, "normalisation"),
          "What dot-product divides by: node, pod or max.");
  public static final Setting<Placement.FlowCosts> FLOW_COSTS =
      define(
          "flow.costs",
          "packing",
          choice(Placement.FlowCosts.class, "cost model"),
          "The cost model of flow: trivial, load-spreading, locality or packing.");
  public static final Setting<Integer> SEED =
      define(
          "seed",
          "0",
          text -> Setting.count(text, 0, Integer.MAX_VALUE),
          "Seeds random placement.");

  public static final Setting<Integer> MOVE_BUDGET =
      define(
          "budget.moves",
          "2",
          Setting::countOrOff,
          "How many jobs may be on the move at once. 0 forbids moves; off lifts the budget.");
  public static final Setting<Integer> PREEMPTION_BUDGET =
      define(
          "budget.preemptions",
          "256",
          Setting::countOrOff,
          "How many jobs may be stopping at once before further preemptions wait; or off.");
  public static final Setting<Placement.VictimRule> BACKGROUND_COMPACTION =
      define(
          "compaction.background",
          "off",
          choice(Placement.VictimRule.class, "victim rule"),
          "Moves jobs to undo fragmentation while none waits for it: off, frag-one-pod, frag-multi-pod, cos-sim or flow.");
  public static final Setting<Long> COMPACTION_INTERVAL_MS =
      define(
          "compaction.interval",
          "10m",
          text -> Math.max(1000, Spans.parseMs(text)),
          "How often background compaction runs, and how long it counts on its gain lasting.");

  public static final Setting<Long> STARVATION_WAIT_MS =
      define(
          "starvation.wait",
          "24h",
          Setting::spanOrOff,
          "How long a job waits before nodes are set aside for it; or off.");
  public static final Setting<Long> STARVATION_LARGE_WAIT_MS =
      define(
          "starvation.large-wait",
          "1h",
          Setting::spanOrOff,
          "The same, for a job of a whole node or more that has never run and that smaller jobs overtake.");
  public static final Setting<Integer> STARVATION_CLAIMS =
      define(
          "starvation.claims",
          "2",
          text -> Setting.count(text, 1, 64),
          "How many starving jobs may have nodes set aside at once.");
  public static final Setting<Long> STARVATION_RUN_MS =
      define(
          "starvation.run",
          "30m",
          Spans::parseMs,
          "The minimum run time of a job that nodes were set aside for.");
  public static final Setting<Long> USE_HALF_LIFE_MS =
      define(
          "fair-share.half-life",
          "24h",
          text -> Math.max(1000, Spans.parseMs(text)),
          "How quickly a team's past use is forgotten.");
  public static final Setting<Boolean> KNOWN_TEAM =
      define(
          "require.known-team",
          "off",
          Setting::flag,
          "Whether a job is refused if its team has no terms.");
  public static final Setting<Boolean> STOPPABLE_BORROWERS =
      define(
          "require.stoppable-borrowers",
          "off",
          Setting::flag,
          "Whether a job that can never be stopped must stay within its team's guarantee.");
  public static final Setting<IdleReclaim> IDLE_RECLAIM =
      define(
          "idle.reclaim",
          "off",
          choice(IdleReclaim.class, "mode"),
          "What to do about a job whose GPUs are measured idle: off, advise or act.");
  public static final Setting<Long> IDLE_AFTER_MS =
      define("idle.after", "30m", Spans::parseMs, "How long all of a job's GPUs must be idle.");

  public static final Setting<Long> STOP_GRACE_MS =
      define(
          "stop-grace",
          "2m",
          Spans::parseMs,
          "How long a worker has to exit before its stop is forced.");
  public static final Setting<Long> STOP_GRACE_LIMIT_MS =
      define(
          "stop-grace.limit",
          "15m",
          Spans::parseMs,
          "The most that a job may ask for with --stop-grace, if that is more than stop-grace.");
  public static final Setting<OnStopDefault> ON_STOP_DEFAULT =
      define(
          "on-stop.default",
          "resume",
          choice(OnStopDefault.class, "choice"),
          "What a stop is taken to cost a job that does not say: resume, start-over or never.");
  public static final Setting<Long> START_TIMEOUT_MS =
      define(
          "start-timeout",
          "15m",
          Setting::spanOrOff,
          "How long a worker may take to start before its job is requeued; or off.");
  public static final Setting<Long> LOSS_DELAY_MS =
      define(
          "node.loss-delay",
          "15s",
          Spans::parseMs,
          "How long after a node's heartbeat timeout its jobs are requeued. It shows whether other nodes are falling silent too.");
  public static final Setting<Double> MASS_SILENCE =
      define(
          "node.mass-silence",
          "0.34",
          text -> Setting.number(text, 0, 1),
          "While more than this share of the nodes, and at least two, are silent, none is given up. 1 turns that off.");
  public static final Setting<Long> RETIRE_AFTER_MS =
      define(
          "node.retire-after",
          "7d",
          Setting::spanOrOff,
          "How long a lost node is remembered; or off.");
  public static final Setting<Integer> LAUNCH_FAILURES =
      define(
          "node.launch-failures",
          "3",
          Setting::countOrOff,
          "How many different jobs in a row may fail to launch on a node before it is drained; or off.");
  public static final Setting<Integer> JOB_FAILURES =
      define(
          "node.job-failures",
          "3",
          Setting::countOrOff,
          "How many different jobs in a row may fail at once on a node, and then run elsewhere, before it is drained; or off.");
  public static final Setting<Long> QUICK_FAILURE_MS =
      define(
          "node.quick-failure",
          "60s",
          Spans::parseMs,
          "A job that fails within this time fails at once, and one that lasts it runs.");
  public static final Setting<List<Integer>> APPLICATION_XIDS =
      define(
          "xid.application",
          "8,11,13,25,31,32,39-41,43,45,60,68-72,75-77,80,82-86,88,89,94,96-105,126-135,139",
          Settings::xids,
          "XID errors that are the application's fault, and leave the device in service.");
  public static final Setting<List<Integer>> IGNORED_XIDS =
      define(
          "xid.ignored",
          "14,37,38,44,63,66,67,92,93,106-108,121,137,141,152,153,157,160,161",
          Settings::xids,
          "XID errors that need no action. Any in neither list takes its device out.");
  public static final Setting<Integer> CATCH_UP =
      define(
          "seq.catch-up",
          "1000000",
          text -> Setting.count(text, 0, 1_000_000_000),
          "How far ahead of the pool a node may be for the pool to catch up with it, after Kafka was restored from an older copy.");

  public static final Setting<Integer> MOST_JOBS =
      define(
          "jobs.limit",
          "250000",
          text -> Setting.count(text, 1, 10_000_000),
          "How many unfinished jobs a pool holds. More are refused.");
  public static final Setting<Integer> MOST_KINDS =
      define(
          "kinds.limit",
          "5000",
          text -> Setting.count(text, 1, 10_000_000),
          "How many different requests one user may have waiting. More are refused, since they would slow every round.");
  public static final Setting<Integer> MOST_USERS =
      define(
          "users.limit",
          "20000",
          text -> Setting.count(text, 1, 10_000_000),
          "How many users, counted in each of their teams, may have jobs where teams are configured. Ended jobs count until they are forgotten. More are refused.");
  public static final Setting<Long> REMEMBER_MS =
      define(
          "finished.keep-for",
          "24h",
          Spans::parseMs,
          "How long a finished job's id and status are kept.");
  public static final Setting<Integer> REMEMBER_JOBS =
      define(
          "finished.keep-count",
          "20000",
          text -> Setting.count(text, 0, 10_000_000),
          "How many finished jobs are kept at most.");
  public static final Setting<Long> MAX_STEP_MS =
      define(
          "clock.max-step",
          "5s",
          text -> Math.max(1000, Setting.spanOrOff(text)),
          "The most that pool time advances between two journal entries, so that an outage expires nothing; or off.");
  public static final Setting<Long> PACE_MS =
      define(
          "round.pace",
          "5ms",
          Spans::parseMs,
          "The least time between rounds, for every 10,000 nodes and unfinished jobs, and for every 100 different waiting requests past the first 100.");

  public static final Settings DEFAULTS = of(Map.of());

  private final Map<String, String> text;

  /** By each setting's number, since the engine reads them in its inner loops. */
  private final Object[] values;

  private final Map<String, Quota> teams;

  private Settings(Map<String, String> text) {
    this.text = Limits.sorted(text);
    this.values = ALL.values().stream().map(setting -> setting.in(text)).toArray();
    this.teams = Quota.parse(this.text);
  }

  /** Refuses unknown keys and values that make no sense. */
  public static Settings of(Map<String, String> text) {
    Limits.range("the number of settings", text.size(), 0, Limits.SETTINGS);
    text.forEach(
        (key, value) -> {
          Limits.label("a setting's key", key, Limits.JOB_ID_CHARS);
          Limits.label(key, value, Limits.JOB_ID_CHARS);
          if (!isKey(key)) {
            throw Names.unknown("setting", key, ALL.keySet());
          }
        });
    Settings settings = new Settings(text);
    Quota.refuseCycles(settings.teams);
    return settings;
  }

  /**
   * The settings in force: those configured, over those deployed, over the defaults of the release
   * that ran. What this release cannot read was written by another, and is left out.
   */
  public static Settings ofJournal(
      Map<String, String> defaults, Map<String, String> deployed, Map<String, String> configured) {
    Map<String, String> otherDefaults = new TreeMap<>(defaults);
    otherDefaults.entrySet().removeAll(defaults().entrySet());
    Map<String, String> text = new TreeMap<>();
    Stream.of(otherDefaults, deployed, configured)
        .flatMap(layer -> layer.entrySet().stream())
        .filter(each -> isReadable(each.getKey(), each.getValue()))
        .forEachOrdered(each -> text.put(each.getKey(), each.getValue()));
    return new Settings(text);
  }

  private static boolean isReadable(String key, String value) {
    try {
      if (ALL.containsKey(key)) {
        ALL.get(key).parse(value);
        return true;
      }
      return !Quota.parse(Map.of(key, value)).isEmpty();
    } catch (BadInputException e) {
      return false;
    }
  }

  public static boolean isKey(String key) {
    return ALL.containsKey(key) || key.startsWith(Quota.PREFIX);
  }

  /** This release's, by key. */
  public static Map<String, String> defaults() {
    return ALL.values().stream().collect(Collectors.toMap(Setting::key, Setting::defaultText));
  }

  public static List<Setting<?>> all() {
    return List.copyOf(ALL.values());
  }

  @SuppressWarnings("unchecked") // Each value was made by its own setting's parser.
  public <T> T get(Setting<T> setting) {
    return (T) values[setting.number()];
  }

  /**
   * The values that were given, and those of another release's defaults that differ from this
   * one's.
   */
  public Map<String, String> text() {
    return text;
  }

  /** Empty when teams are not in use. */
  public Map<String, Quota> teams() {
    return teams;
  }

  /** The most that a job may ask for. */
  public long longestStopGraceMs() {
    return Math.max(get(STOP_GRACE_MS), get(STOP_GRACE_LIMIT_MS));
  }

  public Placement placement() {
    return new Placement(
        get(PLACEMENT),
        get(DEVICE_CHOICE),
        get(DOT_METHOD),
        get(DOT_NORM),
        get(FLOW_COSTS),
        get(SEED));
  }

  private static <T> Setting<T> define(
      String key, String defaultText, Function<String, T> parser, String description) {
    Setting<T> setting = new Setting<>(key, defaultText, parser, description, ALL.size());
    ALL.put(key, setting);
    return setting;
  }

  private static List<Integer> xids(String text) {
    List<Integer> xids = new ArrayList<>();
    for (String range : Setting.list(text)) {
      String[] ends = range.split("-", 2);
      int first = Setting.count(ends[0], 1, 9999);
      IntStream.rangeClosed(first, Setting.count(ends[ends.length - 1], first, 9999))
          .forEach(xids::add);
    }
    return xids;
  }

  private static List<Long> thresholds(String text) {
    List<Long> milliMs =
        Setting.list(text).stream()
            .map(s -> Math.round(1e6 * Setting.number(s, 0.001, 1e11)))
            .toList();
    Limits.range("the number of thresholds", milliMs.size(), 1, Limits.LIST_ITEMS);
    Limits.check(
        milliMs.stream().sorted().distinct().toList().equals(milliMs), "thresholds must ascend");
    return milliMs;
  }
}
