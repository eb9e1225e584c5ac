package dev.sluice.slurm;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Settings;
import dev.sluice.options.Terminal;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.OnStop;
import dev.sluice.slurm.SlurmJob.State;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

final class Scontrol {
  private static final String SUBSET =
      "show hostnames|hostlist|job|config, requeue, hold or release";

  private Scontrol() {}

  static int run(Caller caller, List<String> words) {
    Options.Given given =
        new Options("scontrol", SUBSET, "-o --oneliner  One line for each job.").parse(words);
    List<String> said = given.words();
    int verbWords = Math.min(said.size(), !said.isEmpty() && said.get(0).equals("show") ? 2 : 1);
    String verb = String.join(" ", said.subList(0, verbWords)).toLowerCase(Locale.ROOT);
    String rest = String.join(",", said.subList(verbWords, said.size()));
    switch (verb) {
      case "show hostname", "show hostnames" -> {
        String list = rest.isEmpty() ? caller.variable("SLURM_JOB_NODELIST") : rest;
        Limits.check(!list.isEmpty(), "host list is empty");
        Hostlist.expand(list).forEach(caller.out()::println);
      }
      case "show hostlist" -> caller.out().println(Hostlist.compress(Hostlist.expand(rest)));
      case "show config" -> config(caller);
      case "show job", "show jobs", "show jobid" ->
          show(caller, JobNumber.ids(rest), given.has("oneliner"));
      case "requeue", "hold", "release" -> {
        return change(caller, verb, JobNumber.ids(rest));
      }
      default ->
          throw new BadInputException(
              "Sluice does not support `scontrol " + verb + "`; it has " + SUBSET);
    }
    return 0;
  }

  private static int change(Caller caller, String verb, List<String> ids) {
    Limits.check(!ids.isEmpty(), "too few arguments for keyword:" + verb);
    try (Cluster cluster = new Cluster(caller, ids)) {
      List<SlurmJob> jobs = named(cluster, ids);
      if (!verb.equals("requeue")) {
        Limits.check(jobs.stream().anyMatch(job -> !job.hasEnded()), "Job has already finished");
        // Sluice's own hold would stop a running job, which Slurm's does not.
        return cluster.ask(
            "scontrol",
            jobs.stream().filter(job -> job.state() == State.PENDING).toList(),
            job ->
                JobEvent.newBuilder()
                    .setKind(verb.equals("hold") ? JobEventKind.HOLD : JobEventKind.UNHOLD));
      }
      Limits.check(
          jobs.stream().noneMatch(job -> requireNonNull(job.status()).getOnStop() == OnStop.NEVER),
          "Requested operation is presently disabled: the job has --no-requeue");
      return cluster.ask(
          "scontrol",
          jobs.stream().filter(job -> job.state() != State.PENDING).toList(),
          job -> {
            // An attempt that is already being stopped must not stop the next, nor bring back a
            // cancelled job.
            boolean itself = job.id().equals(caller.variable("SLUICE_JOB"));
            return JobEvent.newBuilder()
                .setKind(job.hasEnded() && !itself ? JobEventKind.RETRY : JobEventKind.REQUEUE)
                .setAttempt(itself ? NumberUtils.toLong(caller.variable("SLUICE_ATTEMPT")) : 0);
          });
    }
  }

  private static void show(Caller caller, List<String> ids, boolean oneLine) {
    try (Cluster cluster = new Cluster(caller, ids)) {
      List<SlurmJob> jobs = named(cluster, ids);
      if (jobs.isEmpty()) {
        caller.out().println("No jobs in the system");
      }
      for (SlurmJob job : jobs) {

        caller
            .out()
            .println(
                Stream.concat(facts(job), files(caller, job))
                    .map(Terminal::plain)
                    .collect(joining(oneLine ? " " : "\n   ", "", oneLine ? "" : "\n")));
      }
    }
  }

  private static Stream<String> facts(SlurmJob job) {
    JobStatus status = requireNonNull(job.status());
    String task =
        job.isTask()
            ? " ArrayJobId=%s ArrayTaskId=%s"
                .formatted(job.group(), job.number().orElseThrow().index())
            : "";
    long startMs = job.startMs() > 0 ? job.startMs() : status.getExpectedStartMs();
    long dueMs = job.startMs() > 0 && job.limitMs() > 0 ? job.startMs() + job.limitMs() : 0;
    long endMs = job.hasEnded() ? job.endMs() : dueMs;
    int cpus = job.size() * status.getShape().getCpuMilli() / 1000;
    return Stream.of(
        "JobId=" + job.rawId() + task + " JobName=" + job.name(),
        "UserId=" + job.user(),
        "Priority=" + status.getPriority() + " Account=" + orNull(job.team()),
        "JobState=" + job.queueState() + " Reason=" + job.reason(),
        "Requeue=" + (status.getOnStop() == OnStop.NEVER ? 0 : 1) + " ExitCode=" + job.exit(),
        "RunTime=" + Clock.full(job.elapsedMs()) + " TimeLimit=" + job.limit(Clock::full),
        "SubmitTime=" + Clock.time(job.submitMs(), "Unknown"),
        "StartTime=" + Clock.time(startMs, "Unknown") + " EndTime=" + Clock.time(endMs, "Unknown"),
        "Partition=" + job.pool(),
        "NodeList=" + orNull(Hostlist.compress(job.nodes())),
        "NumNodes=" + job.size() + " NumCPUs=" + cpus,
        "TresPerNode=gres:gpu:" + status.getShape().getGpus());
  }

  private static String orNull(String text) {
    return text.isEmpty() ? "(null)" : text;
  }

  /** Scripts read their own path here. Only a job's user can know it. */
  private static Stream<String> files(Caller caller, SlurmJob job) {
    JobNumber number = job.number().orElse(null);
    Description own = number == null ? null : Spool.find(caller, number.number()).orElse(null);
    if (number == null || own == null || !own.hasScript()) {
      return Stream.empty();
    }
    String node = job.nodes().isEmpty() ? "%N" : job.nodes().get(0);
    return Stream.of(
        "Command=" + orNull(own.script()),
        "WorkDir=" + own.workingDirectory(),
        "StdErr=" + own.file("error", number, caller.user(), node),
        "StdOut=" + own.file("output", number, caller.user(), node));
  }

  private static void config(Caller caller) {
    try (Cluster cluster = Cluster.withoutJobs(caller)) {
      Map<String, String> settings = cluster.settings(cluster.gateway().pools().get(0));
      new TreeMap<>(
              Map.of(
                  "ClusterName",
                  Caller.CLUSTER,
                  "MaxArraySize",
                  JobNumber.MOST_TASKS,
                  "MinJobAge",
                  Settings.REMEMBER_MS.in(settings) / 1000 + " sec",
                  "KillWait",
                  Settings.STOP_GRACE_MS.in(settings) / 1000 + " sec"))
          .forEach(
              (key, value) -> caller.out().println(StringUtils.rightPad(key, 23) + " = " + value));
    }
  }

  private static List<SlurmJob> named(Cluster cluster, List<String> ids) {
    List<SlurmJob> jobs = cluster.jobs(ids);
    Set<String> found =
        jobs.stream().flatMap(job -> Stream.of(job.id(), job.group())).collect(Collectors.toSet());
    ids.forEach(id -> Limits.check(found.contains(id), "Invalid job id specified: " + id));
    return jobs;
  }
}
