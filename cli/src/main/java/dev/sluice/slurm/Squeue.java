package dev.sluice.slurm;

import dev.sluice.config.Limits;
import dev.sluice.slurm.SlurmJob.Row;
import dev.sluice.slurm.SlurmJob.State;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

final class Squeue {
  private static final String OPTIONS =
      """
    -j --jobs=ID...         Only these jobs.
    -u --user=NAME...       Only these users' jobs.
       --me                 Only your own.
    -A --account=TEAM...    Only these teams'.
    -p --partition=POOL...  Only these pools'.
    -t --states=STATE...    Only in these states, or all. Default: pending, running and completing.
    -n --name=NAME...       Only jobs of these names.
    -r --array              A row for each waiting task of an array.
    -h --noheader           No headings.
    -l --long               Also the time limit.
    -o --format=FORMAT      The fields, such as "%.18i %j %T".
    -M --clusters=NAME      all, or sluice.
    """;

  private static final String USUAL = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
  private static final String LONG = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";

  private Squeue() {}

  static int run(Caller caller, List<String> words) {
    Options.Given given = new Options("squeue", "", OPTIONS).parseAlone(words);
    List<String> ids = JobNumber.ids(given.text("jobs", ""));
    Set<State> states = State.of(given, "states", "PD", "R", "CG");
    try (Cluster cluster = new Cluster(caller, ids)) {
      List<SlurmJob> known = cluster.jobs(ids);
      Limits.check(ids.size() != 1 || !known.isEmpty(), "Invalid job id specified");

      List<SlurmJob> jobs =
          known.stream()
              .filter(cluster.selection(given, given.has("me")))
              .filter(
                  job -> states.contains(job.queueState()) && given.allows("account", job.team()))
              .sorted(
                  Comparator.comparing(SlurmJob::pool)
                      .thenComparing(job -> job.queueState().name()))
              .toList();
      String format =
          given.text(
              "format",
              caller.environment().getOrDefault("SQUEUE_FORMAT", given.has("long") ? LONG : USUAL));
      columns()
          .print(
              format,
              SlurmJob.rows(jobs, !given.has("array")),
              !given.has("noheader"),
              caller.out());
    }
    return 0;
  }

  private static Columns<Row> columns() {
    return new Columns<Row>()
        .with("i", "JOBID", Row::id)
        .with("A", "JOBID", row -> row.job().rawId())
        .with("F", "ARRAY_JOB_ID", row -> row.job().isTask() ? row.job().group() : row.id())
        .with(
            "K",
            "ARRAY_TASK_ID",
            row ->
                row.job().isTask()
                    ? StringUtils.strip(StringUtils.substringAfter(row.id(), "_"), "[]")
                    : "N/A")
        .with("j", "NAME", row -> row.job().name())
        .with("u", "USER", row -> row.job().user())
        .with("a", "ACCOUNT", row -> row.job().team())
        .with("P", "PARTITION", row -> row.job().pool())
        .with("t", "ST", row -> row.job().queueState().code)
        .with("T", "STATE", row -> row.job().queueState())
        .with("M", "TIME", row -> Clock.brief(row.job().elapsedMs()))
        .with("l", "TIME_LIMIT", row -> row.job().limit(Clock::brief))
        .with(
            "L",
            "TIME_LEFT",
            row -> row.job().limit(limitMs -> Clock.brief(limitMs - row.job().elapsedMs())))
        .with("V", "SUBMIT_TIME", row -> Clock.time(row.job().submitMs(), "N/A"))
        .with("D", "NODES", row -> row.job().size())
        .with("N", "NODELIST", row -> Hostlist.compress(row.job().nodes()))
        .with("r", "REASON", row -> row.job().reason())
        .with(
            "R",
            "NODELIST(REASON)",
            row ->
                row.job().nodes().isEmpty()
                    ? "(" + row.job().reason() + ")"
                    : Hostlist.compress(row.job().nodes()));
  }
}
