package dev.sluice.slurm;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.sluice.account.PastJob;
import dev.sluice.client.JobArray;
import dev.sluice.client.PoolState;
import dev.sluice.client.StatusView;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.WorkerStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job, present or past, in Slurm's terms. Times are 0 if they have not come.
 *
 * @param number empty unless its id has the form that these commands give
 * @param reason why it waits, in Slurm's word
 * @param detail the same in Sluice's words, or how it ended
 * @param leaving whether it has ended, and its workers have yet to
 * @param status null if only the history knows it
 */
record SlurmJob(
    String pool,
    String id,
    Optional<JobNumber> number,
    String group,
    String name,
    String user,
    String team,
    State state,
    boolean leaving,
    String reason,
    String detail,
    int exitCode,
    long submitMs,
    long startMs,
    long endMs,
    long elapsedMs,
    long limitMs,
    int size,
    List<String> nodes,
    @Nullable JobStatus status) {
  enum State {
    PENDING("PD"),
    RUNNING("R"),
    COMPLETING("CG"),
    COMPLETED("CD"),
    FAILED("F"),
    CANCELLED("CA"),
    TIMEOUT("TO"),
    NODE_FAIL("NF");

    private static final Set<String> NEVER_SEEN =
        Set.of(
            "S",
            "SUSPENDED",
            "CF",
            "CONFIGURING",
            "PR",
            "PREEMPTED",
            "OOM",
            "OUT_OF_MEMORY",
            "RQ",
            "REQUEUED",
            "BF",
            "BOOT_FAIL",
            "DL",
            "DEADLINE");

    final String code;

    State(String code) {
      this.code = code;
    }

    /** Those that the option lists or, without it, these. */
    static Set<State> of(Options.Given given, String option, String... otherwise) {
      Set<State> states = EnumSet.noneOf(State.class);
      for (String text : given.has(option) ? given.list(option) : List.of(otherwise)) {
        List<State> named =
            Stream.of(values())
                .filter(
                    state ->
                        Stream.of("all", state.name(), state.code).anyMatch(text::equalsIgnoreCase))
                .toList();
        Limits.check(
            !named.isEmpty() || NEVER_SEEN.contains(text.toUpperCase(Locale.ROOT)),
            "Invalid job state specified: " + text);
        states.addAll(named);
      }
      return states;
    }
  }

  /** A line of a table, under the id that it shows. */
  record Row(String id, SlurmJob job) {}

  static final Comparator<SlurmJob> BY_ID =
      Comparator.comparingLong(
              (SlurmJob job) -> job.number().map(JobNumber::number).orElse(Long.MAX_VALUE))
          .thenComparingInt(job -> job.number().map(JobNumber::index).orElse(0))
          .thenComparing(SlurmJob::id);

  static SlurmJob of(String pool, JobStatus job, PoolState view) {
    State state =
        switch (job.getState()) {
          case STARTING, RUNNING -> State.RUNNING;
          case SUCCEEDED, FAILED, CANCELLED, TIMED_OUT ->
              ended(Names.of(job.getState()), job.getExitCode());
          default -> State.PENDING;
        };
    long startMs = state == State.PENDING ? 0 : job.getStartedMs();
    long untilMs =
        job.getEndedMs() > 0
            ? job.getEndedMs()
            : view.isOld(System.currentTimeMillis()) ? view.asOfMs() : System.currentTimeMillis();
    List<String> nodes =
        state == State.PENDING
            ? List.of()
            : job.getWorkers().stream()
                .sorted(Comparator.comparingInt(WorkerStatus::getIndex))
                .map(WorkerStatus::getNode)
                .distinct()
                .toList();
    return new SlurmJob(
        pool,
        job.getId(),
        number(job.getId(), job.getGroup()),
        job.getGroup(),
        job.getTitle().isEmpty() ? job.getId() : job.getTitle(),
        job.getUser(),
        job.getTeam(),
        state,
        StatusView.isFinished(job) && !nodes.isEmpty(),
        state == State.PENDING
            ? reason(job)
            : state == State.FAILED
                ? "NonZeroExitCode"
                : state == State.TIMEOUT ? "TimeLimit" : "None",
        job.getReason(),
        state == State.FAILED ? requireNonNullElse(job.getExitCode(), 0) : 0,
        job.getSubmittedMs(),
        startMs,
        job.getEndedMs(),
        startMs == 0 ? 0 : untilMs - startMs,
        job.getTimeLimitMs(),
        state == State.RUNNING ? nodes.size() : job.getMinWorkers(),
        nodes,
        job);
  }

  static SlurmJob of(PastJob job) {
    State state = ended(job.state(), job.exitCode());
    return new SlurmJob(
        job.pool(),
        job.id(),
        number(job.id(), job.group()),
        job.group(),
        job.title().isEmpty() ? job.id() : job.title(),
        job.user(),
        job.team(),
        state,
        false,
        "None",
        job.reason(),
        state == State.FAILED ? requireNonNullElse(job.exitCode(), 0) : 0,
        job.submittedMs(),
        job.lastStartedMs(),
        job.endedMs(),
        job.lastStartedMs() == 0 ? 0 : job.endedMs() - job.lastStartedMs(),
        job.timeLimitMs(),
        job.workers(),
        job.nodes(),
        null);
  }

  private static Optional<JobNumber> number(String id, String group) {
    return JobNumber.parse(id)
        .filter(
            number ->
                number.id().equals(id)
                    && (!number.isTask() || group.equals(Long.toString(number.number()))));
  }

  String rawId() {
    return number().map(number -> Long.toString(number.raw())).orElse(id);
  }

  boolean isTask() {
    return number().filter(JobNumber::isTask).isPresent();
  }

  boolean hasEnded() {
    return state != State.PENDING && state != State.RUNNING;
  }

  /** As squeue shows it. */
  State queueState() {
    return leaving ? State.COMPLETING : state;
  }

  String limit(LongFunction<String> format) {
    return limitMs == 0 ? "UNLIMITED" : format.apply(limitMs);
  }

  /** The code, and the signal that ended it. */
  String exit() {
    return exitCode > 128 && exitCode <= 128 + 64 ? "0:" + (exitCode - 128) : exitCode + ":0";
  }

  /** If it folds, an array's waiting tasks are one row, such as {@code 21_[2-5%2]}. */
  static List<Row> rows(List<SlurmJob> jobs, boolean folds) {
    List<Row> rows = new ArrayList<>();
    Set<List<Object>> shown = new HashSet<>();
    Predicate<SlurmJob> isFolded = job -> folds && job.isTask() && job.state == State.PENDING;
    Map<String, List<Integer>> waiting =
        jobs.stream()
            .filter(isFolded)
            .collect(
                groupingBy(
                    SlurmJob::group,
                    HashMap::new,
                    mapping(job -> job.number.orElseThrow().index(), toList())));
    for (SlurmJob job : jobs) {
      if (!isFolded.test(job) && shown.add(List.of(job.pool, job.id, job.submitMs))) {
        rows.add(new Row(job.number.map(JobNumber::shown).orElse(job.id), job));
      } else if (isFolded.test(job) && waiting.containsKey(job.group)) {
        int limit = job.status == null ? 0 : job.status.getGroupLimit();
        String indexes = JobArray.format(waiting.remove(job.group));
        rows.add(new Row(job.group + "_[" + indexes + (limit > 0 ? "%" + limit : "") + "]", job));
      }
    }
    return rows;
  }

  private static State ended(String outcome, @Nullable Integer exitCode) {
    return switch (outcome) {
      case "succeeded" -> State.COMPLETED;
      case "cancelled" -> State.CANCELLED;
      case "timed-out" -> State.TIMEOUT;
      default -> exitCode == null ? State.NODE_FAIL : State.FAILED;
    };
  }

  private static String reason(JobStatus job) {
    return switch (job.getCause()) {
      case NONE -> "None";
      case HELD -> "JobHeldUser";
      case DEPENDENCY -> "Dependency";
      case DEPENDENCY_FAILED -> "DependencyNeverSatisfied";
      case BEGIN_TIME, BACK_OFF -> "BeginTime";
      case GROUP_LIMIT -> "JobArrayTaskLimit";
      case TEAM_LIMIT -> "AssocGrpGRES";
      case NEVER_FITS -> "PartitionConfig";
      case PAUSED -> "PartitionDown";
      case RESERVATION -> "ReqNodeNotAvail";
      case BEHIND -> "Priority";
      default -> "Resources";
    };
  }
}
