package dev.sluice.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.client.JobDetails;
import dev.sluice.client.StatusView;
import dev.sluice.cluster.JobSpec;
import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.options.Terminal;
import dev.sluice.schema.DeviceStatus;
import dev.sluice.schema.JobState;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.NodeState;
import dev.sluice.schema.NodeStatus;
import dev.sluice.schema.PoolStatus;
import dev.sluice.schema.Shape;
import dev.sluice.schema.TeamStatus;
import dev.sluice.submit.JobDescription;
import dev.sluice.submit.Likeness;
import dev.sluice.wire.Wire;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A {@link PoolReport} as text. */
final class StatusTables {
  private static final int NOTE_CHARS = 80;

  private final PrintWriter out;
  private final int limit;

  StatusTables(PrintWriter out, int limit) {
    this.out = out;
    this.limit = limit > 0 ? limit : Integer.MAX_VALUE;
  }

  /** In detail, if a job or group is named. */
  void print(PoolReport report, @Nullable String name) {
    if (name == null) {
      report.state().summary().ifPresent(summary -> pool(report.pool(), summary));
      report.state().warnings(report.nowMs()).forEach(this::line);
      table(
          report.state().summary().map(PoolStatus::getWindows).orElse(List.of()),
          window ->
              List.of(
                  window.getName(),
                  window.getTeam().isEmpty() ? "maintenance" : "team " + window.getTeam(),
                  time(window.getFromMs()),
                  time(window.getUntilMs()),
                  StringUtils.abbreviate(String.join(",", window.getNodes()), NOTE_CHARS)),
          "RESERVATION",
          "FOR",
          "FROM",
          "UNTIL",
          "NODES");
      table(
          report.teams(),
          StatusTables::team,
          "TEAM",
          "GPUS",
          "GUARANTEE",
          "LIMIT",
          "WEIGHT",
          "JOBS",
          "WAITING");
      table(
          report.nodes().stream()
              .sorted(
                  Comparator.comparing(
                      node -> node.getState() == NodeState.READY && note(node).isEmpty()))
              .toList(),
          StatusTables::node,
          "NODE",
          "STATE",
          "MODEL",
          "GPUS",
          "FREE",
          "WORKERS",
          "NOTE");
      jobs(report);
      return;
    }
    if (!report.jobs().isEmpty()) {
      report.state().warnings(report.nowMs()).forEach(this::line);
    }
    report.jobs().stream()
        .filter(job -> job.getId().equals(name))
        .forEach(job -> detail(report, job));
    List<JobStatus> members = report.byGroup().get(name);
    if (members != null) {
      PoolReport.Group group = report.group(name, members);
      line("Group " + name + " in pool " + report.pool() + ": " + counts(group));
      table(
          group.failures(),
          way -> List.of(way.jobs(), Names.of(way.state()), text(way.exitCode()), way.reason()),
          "INDEXES",
          "STATE",
          "EXIT",
          "WHY");
    }
  }

  private void pool(String name, PoolStatus pool) {
    line(
        "Pool "
            + name
            + ": "
            + pool.getNodes()
            + " nodes, "
            + gpus(pool.getFreeMilli())
            + " of "
            + gpus(pool.getTotalMilli())
            + " GPUs free, "
            + pool.getUnfinishedJobs()
            + " unfinished jobs, "
            + pool.getWaitingJobs()
            + " waiting"
            + (pool.getGatedJobs() > 0 ? ", " + pool.getGatedJobs() + " not yet in line" : "")
            + "; policy "
            + pool.getSettings()
                .getOrDefault(Settings.POLICY.key(), Settings.POLICY.defaultText()));
  }

  private static List<?> team(TeamStatus team) {
    return List.of(
        team.getName(),
        gpus(team.getHeldMilli()),
        gpus(team.getGuaranteeMilli()),
        team.getLimitMilli() == null ? "-" : gpus(team.getLimitMilli()),
        team.getWeight(),
        team.getUnfinishedJobs(),
        team.getWaitingJobs());
  }

  private static List<?> node(NodeStatus node) {
    List<DeviceStatus> devices = node.getDevices();
    return List.of(
        node.getName(),
        Names.of(node.getState()),
        devices.stream().map(DeviceStatus::getModel).distinct().collect(joining(",")),
        devices.size(),
        gpus(
            devices.stream()
                .filter(device -> device.getProblem().isEmpty())
                .mapToLong(DeviceStatus::getFreeMilli)
                .sum()),
        node.getWorkers().size(),
        note(node));
  }

  private static String note(NodeStatus node) {
    List<String> notes =
        new ArrayList<>(List.of(node.getReason(), node.getFlapping() ? "flapping" : ""));
    notes.addAll(node.getWarnings());
    for (DeviceStatus device : node.getDevices()) {
      if (!device.getProblem().isEmpty()) {
        notes.add(device.getUuid() + ": " + device.getProblem());
      }
      if (device.getForeignMemoryMib() > 0) {
        notes.add(device.getUuid() + ": " + device.getForeignMemoryMib() + " MiB used by no job");
      }
    }
    return notes.stream().filter(note -> !note.isEmpty()).collect(joining("; "));
  }

  /** Running jobs, then the line, then the latest finished ones. A group is one row. */
  private void jobs(PoolReport report) {
    Map<String, List<JobStatus>> groups = report.byGroup();
    Set<String> shown = new HashSet<>();
    List<JobStatus> rows = new ArrayList<>(report.jobs());
    rows.sort(
        Comparator.comparing(StatusView::isFinished)
            .thenComparing(job -> job.getState() == JobState.WAITING)
            .thenComparing(report.state()::place, Comparator.nullsLast(Comparator.naturalOrder()))
            .thenComparingLong(
                job -> StatusView.isFinished(job) ? -job.getArrival() : job.getArrival()));
    rows.removeIf(job -> !job.getGroup().isEmpty() && !shown.add(job.getGroup()));
    table(
        rows,
        job -> job(report, job, groups.getOrDefault(job.getGroup(), List.of(job))),
        "JOB",
        "STATE",
        "LINE",
        "TEAM",
        "USER",
        "PRIORITY",
        "WORKERS",
        "GPUS EACH",
        "NOTE");
  }

  private static List<?> job(PoolReport report, JobStatus job, List<JobStatus> members) {
    boolean alone = members.size() == 1;
    String note =
        alone
            ? (progress(job) + " " + job.getReason()).strip()
            : counts(report.group(job.getGroup(), members));
    return List.of(
        alone ? job.getId() : job.getGroup(),
        alone ? Names.of(job.getState()) : "group",
        text(report.state().place(job)),
        job.getTeam(),
        job.getUser(),
        job.getPriority(),
        alone ? size(job) : members.stream().mapToInt(JobStatus::getSize).sum(),
        gpus(job.getShape()),
        StringUtils.abbreviate(note, NOTE_CHARS));
  }

  private void detail(PoolReport report, JobStatus job) {
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("Job", job.getId());
    facts.put("Title", job.getTitle());
    facts.put("Pool", report.pool());
    facts.put("State", Names.of(job.getState()));
    facts.put("Reason", job.getReason());
    facts.put("Place in line", text(report.state().place(job)));
    String whyNoStart = report.state().whyNoStart(job);
    facts.put(
        "Expected start",
        whyNoStart.isEmpty() ? time(job.getExpectedStartMs()) : "not known: " + whyNoStart);
    facts.put("Team", job.getTeam());
    facts.put("User", job.getUser());
    facts.put("Group", job.getGroup());
    facts.put("Priority", job.getPriority());
    facts.put("Workers", size(job));
    facts.put("GPUs each", gpus(job.getShape()));
    JobDetails details = requireNonNull(report.details());
    if (details.spec() == null) {
      facts.put("Command", "not shown: " + details.withheld());
    } else {
      JobSpec spec = Wire.JOB_SPEC.fromAvro(details.spec());
      facts.put("Command", JobDescription.typed(spec.launch().command()));
      facts.put("Directory", spec.launch().directory());
      facts.put("Request", Likeness.of(spec).text("team", "directory"));
      facts.put(
          "Waits for",
          spec.gate().after().stream()
              .map(after -> after.job() + " to " + after.condition().verb())
              .collect(joining(", ")));
      facts.put("Not before", time(spec.gate().beginMs()));
    }
    facts.put("Time limit", job.getTimeLimitMs() == 0 ? "" : Spans.format(job.getTimeLimitMs()));
    facts.put("Submitted", time(job.getSubmittedMs()));
    facts.put(
        "In line since",
        job.getEligibleMs() > job.getSubmittedMs() ? time(job.getEligibleMs()) : "");
    facts.put("Started", time(job.getStartedMs()));
    facts.put("Ended", time(job.getEndedMs()));
    facts.put("GPU-hours", String.format(Locale.ROOT, "%.2f", job.getServiceGpuSeconds() / 3600));
    facts.put(
        "Work lost to stops",
        job.getLostGpuSeconds() == 0
            ? ""
            : String.format(Locale.ROOT, "%.2f GPU-hours", job.getLostGpuSeconds() / 3600));
    facts.put("Preemptions", job.getPreemptions());
    facts.put("Failures", job.getFailures());
    facts.put("Progress", progress(job));
    facts.put("Exit code", text(job.getExitCode()));
    facts.put("Log", job.getLog());
    facts.values().removeIf(""::equals);
    TextTable table = new TextTable();
    facts.forEach(table::row);
    table.print(out);
    table(
        details.attempts(),
        run ->
            List.of(
                run.attempt(),
                time(run.startedMs()),
                time(run.endedMs()),
                StringUtils.abbreviate(String.join(",", run.nodes()), NOTE_CHARS),
                run.end()),
        "ATTEMPT",
        "STARTED",
        "ENDED",
        "NODES",
        "HOW");
    table(
        job.getWorkers(),
        w ->
            List.of(
                w.getIndex(),
                w.getAttempt(),
                Names.of(w.getPhase()),
                w.getNode(),
                String.join(",", w.getDevices())),
        "WORKER",
        "ATTEMPT",
        "PHASE",
        "NODE",
        "DEVICES");
  }

  private <T> void table(List<T> items, Function<T, List<?>> cells, String... headings) {
    if (items.isEmpty()) {
      return;
    }
    TextTable table = new TextTable(headings);
    items.stream().limit(limit).forEach(item -> table.row(cells.apply(item).toArray()));
    out.println();
    table.print(out);
    if (items.size() > limit) {
      line("and " + (items.size() - limit) + " more; --limit 0 shows all");
    }
  }

  private void line(String text) {
    out.println(Terminal.plain(text));
  }

  private static String counts(PoolReport.Group group) {
    return group.jobs()
        + " jobs: "
        + group.states().entrySet().stream()
            .map(count -> count.getValue() + " " + Names.of(count.getKey()))
            .collect(joining(", "));
  }

  private static String size(JobStatus job) {
    return job.getSize()
        + " of "
        + job.getMinWorkers()
        + (job.getMaxWorkers() > job.getMinWorkers() ? "-" + job.getMaxWorkers() : "");
  }

  private static String progress(JobStatus job) {
    return job.getItems() == 0
        ? ""
        : job.getItemsDone()
            + " of "
            + job.getItems()
            + " items ("
            + 100 * job.getItemsDone() / job.getItems()
            + "%)";
  }

  private static String gpus(Shape shape) {
    return shape.getGpus() > 0 && shape.getMilli() == 0
        ? shape.getGpuMemoryMib() + " MiB"
        : gpus((long) shape.getGpus() * shape.getMilli());
  }

  private static String gpus(long milli) {
    return BigDecimal.valueOf(milli, 3).stripTrailingZeros().toPlainString();
  }

  private static String time(long ms) {
    return ms == 0 ? "" : Spans.formatTime(ms);
  }

  private static String text(@Nullable Integer number) {
    return number == null ? "" : number.toString();
  }
}
