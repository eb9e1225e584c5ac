package dev.sluice.slurm;

import static java.util.stream.Collectors.joining;

import dev.sluice.account.JobRecords;
import dev.sluice.account.PastJob;
import dev.sluice.agent.host.Proc;
import dev.sluice.client.HttpGateway;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Settings;
import dev.sluice.history.History;
import dev.sluice.options.Terminal;
import dev.sluice.server.api.RemoteHistory;
import dev.sluice.slurm.SlurmJob.Row;
import dev.sluice.slurm.SlurmJob.State;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.kafka.common.errors.AuthorizationException;

final class Sacct {
  private record Field(String name, int width, Function<Row, Object> value) {}

  private static final String OPTIONS =
      """
    -j --jobs=ID...         Only these jobs, whoever's and whenever.
    -u --user=NAME...       These users' jobs. Default: your own.
    -a --allusers           Everyone's.
    -A --accounts=TEAM...   Only these teams'.
    -s --state=STATE...     Only those that are now in these states.
       --name=NAME...       Only jobs of these names.
    -S --starttime=TIME     Only those that had not ended by then. Default: midnight.
    -E --endtime=TIME       Only those that were submitted by then.
    -o --format=FIELD...    Such as JobID,JobName%30,State.
    -n --noheader           No headings.
    -P --parsable2          Separate the fields with |, and cut none.
    -p --parsable           The same, with a | at the end.
    -X --allocations        No rows for steps, as always.
    -D --duplicates         Also ended jobs that have been run again.
    -M --clusters=NAME      all, or sluice.
    """;

  /** Widths as in Slurm, but for our longer ids. A negative one aligns to the left. */
  private static final List<Field> FIELDS =
      List.of(
          new Field("JobID", -18, Row::id),
          new Field("JobIDRaw", -18, row -> row.job().rawId()),
          new Field("JobName", 10, row -> row.job().name()),
          new Field("Partition", 10, row -> row.job().pool()),
          new Field("Account", 10, row -> row.job().team()),
          new Field("User", 9, row -> row.job().user()),
          new Field("State", 10, row -> state(row.job())),
          new Field("ExitCode", 8, row -> row.job().exit()),
          new Field(
              "NodeList",
              15,
              row ->
                  row.job().nodes().isEmpty()
                      ? "None assigned"
                      : Hostlist.compress(row.job().nodes())),
          new Field("NNodes", 8, row -> row.job().size()),
          new Field("Elapsed", 10, row -> Clock.full(row.job().elapsedMs())),
          new Field("Timelimit", 10, row -> row.job().limit(Clock::full)),
          new Field("Submit", 19, row -> Clock.time(row.job().submitMs(), "Unknown")),
          new Field(
              "Start",
              19,
              row -> Clock.time(row.job().startMs(), row.job().hasEnded() ? "None" : "Unknown")),
          new Field("End", 19, row -> Clock.time(row.job().endMs(), "Unknown")));

  private static final List<String> USUAL =
      List.of("JobID", "JobName", "Partition", "Account", "State", "ExitCode");
  private static final Pattern CANCELLER = Pattern.compile("cancelled by ([^\\s:]+).*");

  private Sacct() {}

  static int run(Caller caller, List<String> words) throws IOException {
    Options.Given given = new Options("sacct", "", OPTIONS).parseAlone(words);
    List<Field> fields =
        (given.has("format") ? given.list("format") : USUAL).stream().map(Sacct::field).toList();
    List<String> ids = JobNumber.ids(given.text("jobs", ""));
    long nowMs = System.currentTimeMillis();
    long fromMs =
        ids.isEmpty() || given.has("starttime")
            ? Clock.timeMs("--starttime", given.text("starttime", "today"), nowMs, false)
            : 0;
    long toMs =
        given.text("endtime", "now").equals("now")
            ? Long.MAX_VALUE
            : Clock.timeMs("--endtime", given.text("endtime", ""), nowMs, false);
    Set<State> states = State.of(given, "state", "all");
    try (Cluster cluster = new Cluster(caller, ids)) {
      boolean onlyOwn = ids.isEmpty() && !given.has("allusers") && !given.has("user");
      boolean needsNodes = fields.stream().anyMatch(field -> field.name.equals("NodeList"));
      List<SlurmJob> jobs =
          withPast(caller, cluster, ids, fromMs, needsNodes, given.has("duplicates")).stream()
              .filter(
                  job ->
                      (!job.hasEnded() || job.endMs() >= fromMs)
                          && job.submitMs() <= toMs
                          && states.contains(job.state())
                          && given.allows("accounts", job.team()))
              .filter(cluster.selection(given, onlyOwn))
              .toList();
      print(
          caller.out(),
          given,
          fields,
          SlurmJob.rows(jobs, fields.stream().noneMatch(field -> field.name.equals("JobIDRaw"))));
    }
    return 0;
  }

  /**
   * The history is read only for what the status topic lacks, since tools ask every few seconds.
   */
  private static List<SlurmJob> withPast(
      Caller caller,
      Cluster cluster,
      List<String> ids,
      long fromMs,
      boolean needsNodes,
      boolean duplicates)
      throws IOException {
    List<SlurmJob> present = cluster.jobs(ids);
    long keptMs =
        cluster.pools().values().stream()
            .flatMap(pool -> pool.summary().stream())
            .mapToLong(pool -> Settings.REMEMBER_MS.in(pool.getSettings()))
            .min()
            .orElse(0);
    long sinceMs =
        Math.max(
            fromMs,
            ids.stream()
                .mapToLong(
                    id ->
                        JobNumber.parse(id)
                            .map(number -> number.timeMs() - Duration.ofHours(1).toMillis())
                            .orElse(0L))
                .min()
                .orElse(0));
    if (!duplicates
        && sinceMs > System.currentTimeMillis() - keptMs
        && !(needsNodes && present.stream().anyMatch(job -> job.hasEnded() && job.startMs() > 0))) {
      return present;
    }
    var filter =
        new PastJob.Filter(
            null, null, null, ids.size() == 1 ? ids.get(0) : null, List.of(), sinceMs, History.END);
    List<PastJob> past;
    try {
      past =
          cluster.gateway() instanceof HttpGateway server
              ? RemoteHistory.ended(server, filter)
              : JobRecords.ended(
                  History.of(caller.deployment(), null, History.END).sinceJobsOpenAt(sinceMs),
                  filter);
    } catch (AuthorizationException e) {
      caller.warn(
          "sacct",
          "you may not read the history, so earlier jobs, and the nodes of ended ones, are missing; ask through SLUICE_SERVER");
      return present;
    }
    Set<String> wanted = Set.copyOf(ids);
    Map<List<Object>, SlurmJob> jobs = new LinkedHashMap<>();
    Stream.concat(
            past.stream()
                .filter(
                    job ->
                        wanted.isEmpty()
                            || wanted.contains(job.id())
                            || wanted.contains(job.group()))
                .map(SlurmJob::of),
            present.stream())
        .forEach(
            job ->
                jobs.merge(
                    List.of(job.pool(), job.id(), duplicates ? job.endMs() : 0L),
                    job,
                    (old, now) -> old.endMs() == now.endMs() ? old : now));
    return jobs.values().stream().sorted(SlurmJob.BY_ID).toList();
  }

  private static void print(
      PrintWriter out, Options.Given given, List<Field> fields, List<Row> rows) {
    boolean parsable = given.has("parsable") || given.has("parsable2");
    Consumer<Function<Field, String>> line =
        cell ->
            out.println(
                parsable
                    ? fields.stream()
                        .map(cell)
                        .collect(joining("|", "", given.has("parsable") ? "|" : ""))
                    : fields.stream()
                        .map(field -> fitted(cell.apply(field), field.width) + " ")
                        .collect(joining()));
    if (!given.has("noheader")) {
      line.accept(
          field -> parsable ? field.name : StringUtils.left(field.name, Math.abs(field.width)));
      if (!parsable) {
        line.accept(field -> "-".repeat(Math.abs(field.width)));
      }
    }
    rows.forEach(row -> line.accept(field -> Terminal.plain(field.value.apply(row).toString())));
  }

  private static String fitted(String text, int width) {
    int room = Math.abs(width);
    String cut = text.length() > room ? text.substring(0, room - 1) + "+" : text;
    return width < 0 ? StringUtils.rightPad(cut, room) : StringUtils.leftPad(cut, room);
  }

  private static Field field(String text) {
    String name = StringUtils.substringBefore(text, "%").strip();
    Field field =
        FIELDS.stream()
            .filter(each -> each.name.equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new BadInputException(
                        "Sluice does not support the field \""
                            + name
                            + "\"; it has "
                            + FIELDS.stream().map(Field::name).collect(joining(", "))));
    int width = NumberUtils.toInt(StringUtils.substringAfter(text, "%"));
    return width == 0 || width < -9999 || width > 9999
        ? field
        : new Field(field.name, width, field.value);
  }

  /**
   * Slurm gives the number of whoever cancelled it, which this machine knows only of its caller.
   */
  private static String state(SlurmJob job) {
    Matcher by = CANCELLER.matcher(job.detail());
    return job.state() == State.CANCELLED && by.matches()
        ? "CANCELLED by "
            + (by.group(1).equals(System.getProperty("user.name")) ? Proc.OWN_UID : by.group(1))
        : job.state().name();
  }
}
